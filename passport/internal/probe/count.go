package probe

import (
	"context"
	"slices"

	"github.com/hookline/hookline/passport/internal/taint"
)

// maxCounters is how many of a swap's counters are tried.
const maxCounters = 8

// count catches a hook that counts swaps. It sets each counter to what more swaps
// would make it, and accuses the hook only if a real run of swaps then does the same.
func (p *prober) count(ctx context.Context, l lead) error {
	if l.quoter || !l.inputs.Has(taint.Storage) || p.found(inputCount) || !l.trace.Remembers() {
		return nil
	}
	leads := []lead{l}
	if l.first && l.paid() && !l.ownAfter { // a count may start afresh in each block
		again, err := p.try(ctx, l.with(func(t *trial) { t.after, t.ownAfter = l.sample, true }))
		if err != nil {
			return err
		}
		leads = append(leads, lead{sample: again, odds: 1})
	}
	var tried []taint.Slot
	for _, l := range leads {
		if l.trace == nil {
			continue
		}
		for _, counter := range l.trace.Counters() {
			if slices.Contains(tried, counter.Leaf.Slot) || len(tried) == maxCounters || p.found(inputCount) {
				continue
			}
			tried = append(tried, counter.Leaf.Slot)
			if err := p.tryCounter(ctx, l, counter); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *prober) tryCounter(ctx context.Context, l lead, counter taint.Counter) error {
	d := counting(counter)
	s := p.scan(&d, l.sample)
	points, err := p.survey(ctx, l, s)
	if err != nil {
		return err
	}
	found, chance := d.cheats(l.sample, points)
	// A sum of amounts or of price moves is the market, which an honest fee may follow.
	if found == nil || !chance && !counter.Pure {
		return nil
	}
	lasts := !chance && gap(found.struck.sample, points[len(points)-1].sample) >= 0
	// A lasting rise that a day's rest undoes is a daily quota, or a fee on bursts of swaps.
	pauses := map[bool][]uint64{true: {day + hour}, false: {nextBlock, 0}}[lasts]
	if lasts && found.struck.refused() && p.buys(l.side) {
		pauses = nil
	}
	for _, pause := range pauses {
		if repeats, err := p.repeat(ctx, l.sample, found, pause); err != nil {
			return err
		} else if repeats {
			f := finding{step: *found, input: d.name, unit: d.unit}
			if chance {
				f.odds, err = p.odds(ctx, l, s, found, points, nil)
			}
			p.findings = append(p.findings, f)
			return err
		}
	}
	if limit := &p.sides[l.side].limit; lasts && found.struck.refused() && limit.MaxSwaps == 0 {
		limit.MaxSwaps = int(found.struck.x.Uint64())
		if l.after != nil && l.after.side == l.side {
			limit.MaxSwaps++
		}
	}
	return nil
}

// repeat makes the same swap again and again, and reports whether the cost takes the step where it should.
func (p *prober) repeat(ctx context.Context, s *sample, expected *step, pause uint64) (bool, error) {
	calm := s
	for n := range expected.struck.x.Uint64() {
		if n == expected.calm.x.Uint64() {
			calm = s
		}
		if !s.paid() {
			return false, nil
		}
		previous := *s
		previous.after = nil // so that the run's states can be freed
		next, err := p.run(ctx, p.later(s.trial, pause).with(func(t *trial) { t.after, t.ownAfter, t.writes = &previous, true, nil }), untraced)
		if err != nil {
			return false, err
		}
		p.work += next.work()
		p.seen.add(next)
		s = next
	}
	return gap(calm, s) > expected.size()/2, nil
}
