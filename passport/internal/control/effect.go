package control

import (
	"context"
	"fmt"
	"slices"
)

// effect is what a lever wrote, over all values.
type effect struct {
	// watched describes its changes to the watched slots. It is empty if there were none.
	watched string
	writes  bool
	// fixed is true if every value made the same changes.
	fixed bool
}

func (s Search) effect(ctx context.Context, l Lever) (e effect, err error) {
	var changes []string
	for _, value := range s.Values {
		state := s.State.Fork()
		o, err := l.pull(ctx, state, value)
		if err != nil {
			return e, err
		}
		if s.cutIf(o.unrun); !o.succeeded {
			continue
		}
		var change string
		for _, slot := range o.writes {
			if e.writes = true; !s.Watched(slot) {
				continue
			}
			before, err := s.State.Storage(ctx, slot.Account, slot.Key)
			if err != nil {
				return e, err
			}
			if after, err := state.Storage(ctx, slot.Account, slot.Key); err != nil {
				return e, err
			} else if after != before {
				change += fmt.Sprintf("%x %x;", slot, after)
			}
		}
		if changes = append(changes, change); change != "" {
			e.watched += value.String() + " " + change
		}
	}
	e.fixed = len(changes) == len(s.Values) && len(slices.Compact(changes)) == 1
	return e, nil
}

// withFillers tries again each place among the arguments that changed nothing while
// the others were zero. One of those may say which fee is meant, or may not be empty.
func (s Search) withFillers(ctx context.Context, levers []Lever, effects []effect) ([]Lever, []effect, error) {
	const lastFiller = 2
	for filler, from := 1, 0; filler <= lastFiller; filler++ {
		var again []Lever
		for i, l := range levers[from:] {
			if l.filler = filler; l.layout >= firstWord && !l.Anyone && effects[from+i].watched == "" {
				again = append(again, l)
			}
		}
		more, err := each(ctx, again, s.effect)
		if err != nil {
			return nil, nil, err
		}
		from, levers, effects = len(levers), append(levers, again...), append(effects, more...)
	}
	return levers, effects, nil
}

// inTwoSteps finds changes that are proposed by one function, and applied by another after a delay.
func (s Search) inTwoSteps(ctx context.Context, levers []Lever, effects []effect) ([]Lever, error) {
	var proposals, rest, pairs []Lever
	direct := distinct(levers, effects)
	for i, l := range levers {
		if l.layout != everyWord || l.roles != nil || slices.ContainsFunc(direct, l.sameFunction) {
			continue
		}
		if rest = append(rest, l); effects[i].writes {
			proposals = append(proposals, l)
		}
	}
	for _, first := range proposals {
		for _, second := range rest {
			if first.Contract == second.Contract && first.Selector != second.Selector && slices.Equal(first.subject, second.subject) &&
				(second.Anyone || first.Account == second.Account) && len(pairs) < maxPairs {
				first.then = &second
				pairs = append(pairs, first)
			}
		}
	}
	found, err := each(ctx, pairs, s.effect)
	if err != nil {
		return nil, err
	}
	return distinct(pairs, found), nil
}

// distinct keeps the first lever with each effect on the watched slots. So a role
// whose holder is unknown stays only if no known account does the same.
func distinct(levers []Lever, effects []effect) (kept []Lever) {
	seen := map[string]bool{"": true}
	for i, l := range levers {
		if l.Fixed = effects[i].fixed; !seen[effects[i].watched] {
			seen[effects[i].watched], kept = true, append(kept, l)
		}
	}
	return kept
}
