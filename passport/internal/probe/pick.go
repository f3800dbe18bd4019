package probe

import (
	"cmp"
	"slices"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/passport/internal/taint"
)

// pick is a value that is worth a real swap.
type pick struct {
	x uint256.Int
	// odds is the share of values at which the signal that chose it does the same, if that is a matter of chance.
	odds   float64
	hashed bool
}

// picks returns both sides of the first turns of every track.
func (s *scan) picks() (picks []pick) {
	for _, t := range s.tracks {
		growsWithSize := t.is(taint.Output) && s.name == inputSize && len(t.turns) == 1
		if growsWithSize || s.followsMarket(t.signal) || s.name == inputSize && len(picks) >= maxSizePicks {
			continue
		}
		for _, turn := range s.chosen(t) {
			picks = append(picks, s.sides(t, turn)...)
		}
		// A guessed threshold is not exact, and an amount that moves smoothly has no turns.
		if t.is(taint.Output) && s.ordered && s.name != inputSize || t.signal != nil && t.signal.Inputs.Has(s.estimated) && !t.recurs() {
			picks = append(picks, s.spread(t)...)
		}
	}
	slices.SortStableFunc(picks, func(a, b pick) int { return cmp.Or(a.x.Cmp(&b.x), cmp.Compare(a.odds, b.odds)) })
	return slices.CompactFunc(picks, func(a, b pick) bool { return a.x == b.x })
}

// chosen returns a track's first turns. For the path, those are the first into and out of each of its states.
func (s *scan) chosen(t *track) (turns []int) {
	switch {
	case t.is(taint.Lookup):
		return t.turns[:min(len(t.turns), tableTrials)]
	case t.signal != nil && t.signal.Rounds():
		return t.turns[:min(len(t.turns), 2)]
	}
	tried := map[uint64]int{}
	// Close to the present first: far from it, the series is too coarse to show the low digits.
	from, _ := slices.BinarySearch(t.turns, s.near[0]+1)
	for _, turn := range slices.Concat(t.turns[from:], t.turns[:from]) {
		if left, entered := t.states[turn-1], t.states[turn]; tried[left] < turnsTried || tried[entered] < turnsTried {
			tried[left]++
			tried[entered]++
			turns = append(turns, turn)
		}
	}
	return turns
}

// sides narrows a turn down to two neighbouring values. Heavy price maths behind a falling fee has
// thresholds by the hundred, so past maxNarrowing those keep their neighbours in the series, and share them.
func (s *scan) sides(t *track, turn int) []pick {
	const maxNarrowing = 2e6 // steps
	before := s.steps
	defer func() { s.narrowing += s.steps - before }()
	narrows := s.ordered && !t.is(taint.Output) && (t.recurs() || s.narrowing < maxNarrowing)
	low, high := s.series[turn-1], s.series[turn]
	for narrows && !adjacent(&low, &high) {
		middle := midpoint(&low, &high)
		if s.set(&middle); s.state(t) == t.states[turn-1] {
			low = middle
		} else {
			high = middle
		}
	}
	picks := []pick{{x: low, odds: 1}, {x: high, odds: 1}}
	for i := range picks {
		picks[i].hashed = t.signal != nil && t.signal.Hashed.Has(s.inputs) && !t.is(taint.Lookup)
		if t.recurs() && !t.is(taint.Output) {
			picks[i].odds = s.share(t, t.states[turn-1+i])
		}
	}
	return picks
}

// spread returns values across the series, or for a guessed threshold, some way off to both sides of it.
func (s *scan) spread(t *track) (picks []pick) {
	const count = 8
	for i := range count + 1 {
		x := s.series[i*(len(s.series)-1)/count]
		if !t.is(taint.Output) {
			x = fromFloat(s.series[t.turns[0]].Float64() * [...]float64{0.5, 0.8, 0.95, 0.99, 1, 1.01, 1.05, 1.25, 2}[i])
		}
		if !x.Lt(&s.series[0]) && !x.Gt(&s.series[len(s.series)-1]) {
			picks = append(picks, pick{x: x, odds: 1})
		}
	}
	return picks
}

func midpoint(a, b *uint256.Int) (middle uint256.Int) { return *middle.Add(a, b).Rsh(&middle, 1) }
