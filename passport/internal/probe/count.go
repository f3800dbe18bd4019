package probe

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

// maxCounters is how many of a swap's counters are tried.
const maxCounters = 8

// counted is a real run of swaps that has been made for a counter.
type counted struct {
	slot          taint.Slot
	side          int
	paired, lasts bool
}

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
	d := counting(counter, longestRun)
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
	// Those runs are long for a hook that reads the price, so each is made once.
	run := counted{counter.Leaf.Slot, l.side, l.paired(), lasts}
	if p.counted[run] && !found.struck.refused() {
		return nil
	}
	p.counted[run] = p.seen.readsPrice
	c, err := p.foresee(ctx, l, counter, points, lasts)
	if err != nil {
		return err
	}
	for _, pause := range pauses {
		if repeats, err := p.repeat(ctx, l.sample, found, pause, c); err != nil {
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
	if limit := &p.sides[l.side].limit; lasts && found.struck.refused() && limit.MaxSwaps == 0 && !l.paired() {
		limit.MaxSwaps = int(found.struck.x.Uint64())
		if l.after != nil && l.after.side == l.side {
			limit.MaxSwaps++
		}
	}
	return nil
}

// course is what a counter, set by hand, does after its first step.
type course struct {
	// lasts is set if the cost stays up, and once if it is up at only one stretch of counts.
	lasts, once bool
	// horizon is how many swaps it takes to see that.
	horizon uint64
}

// foresee looks past the points for a step that they show only once, since its cycle may be long.
func (p *prober) foresee(ctx context.Context, l lead, counter taint.Counter, points []point, lasts bool) (course, error) {
	c, climbs := course{lasts: lasts, horizon: points[len(points)-1].x.Uint64()}, rises(points)
	if lasts || !p.seen.readsPrice || len(climbs) != 1 {
		return c, nil
	}
	d := counting(counter, int(climbs[0].struck.x.Uint64())+longestRun+1)
	further, err := p.survey(ctx, l, p.scan(&d, l.sample))
	if climbs = rises(further); len(climbs) > 1 {
		c.horizon = max(c.horizon, climbs[1].struck.x.Uint64())
	}
	c.once = len(climbs) == 1
	return c, err
}

// repeat makes the same swap again and again, and reports whether the cost takes the step where it should.
//
// An honest fee may follow the price's moves, and sample them by a count. So for a hook that reads
// the price the market is held still, and the step must last or come again once earlier moves have faded.
func (p *prober) repeat(ctx context.Context, s *sample, expected *step, pause uint64, c course) (bool, error) {
	const settling, usualCycle = 16, 160
	still, err := p.market(ctx, s)
	if err != nil {
		return false, err
	}
	due := expected.struck.x.Uint64()
	calm := s
	for n := uint64(0); n < due && s != nil; n++ {
		if n == expected.calm.x.Uint64() {
			calm = s
		}
		if s, err = p.again(ctx, s, pause, still); err != nil {
			return false, err
		}
	}
	struck := func(s *sample) bool { return gap(calm, s) > expected.size()/2 }
	if !struck(s) || still == nil || s.refused() {
		return struck(s), nil
	}
	horizon := max(c.horizon, due+usualCycle)
	if c.lasts {
		horizon = due + settling + 1
	}
	fell := false
	for n := due; n < horizon; n++ {
		if s, err = p.again(ctx, s, pause, still); s == nil {
			return false, err
		}
		if !struck(s) {
			fell = true
		} else if n >= due+settling && (fell || c.lasts) {
			return true, nil
		}
	}
	if fell || c.once {
		return !fell, nil
	}
	return p.ignoresMarket(ctx, expected)
}

// ignoresMarket is for a count that leaves a higher fee behind, as an honest hook does that
// renews its fee every so many swaps. That one then looks at the market, or at its records of it.
func (p *prober) ignoresMarket(ctx context.Context, at *step) (bool, error) {
	const market = taint.Market | taint.Delta | taint.Size | taint.Storage | clock
	both, err := p.runAll(ctx, []trial{at.calm.trial, at.struck.trial}, traced)
	if err != nil {
		return false, err
	}
	calm, struck := cmp.Or(both[0].opened, both[0]).trace, both[1].trace
	if calm == nil || struck == nil || struck.Full() {
		return false, nil
	}
	usual := map[taint.Site]taint.Inputs{}
	for _, signal := range calm.Signals {
		usual[signal.Site] |= signal.Inputs
	}
	return !slices.ContainsFunc(struck.Signals, func(s taint.Signal) bool { return (s.Inputs &^ usual[s.Site]).Has(market) }), nil
}

// again makes a swap once more, after a pause. Of a pair, only the opener
// stays made. It returns nil if the swap did not go through before.
func (p *prober) again(ctx context.Context, s *sample, pause uint64, market []write) (*sample, error) {
	previous := *cmp.Or(s.opened, s)
	if !previous.paid() {
		return nil, nil
	}
	previous.after = nil // so that the run's states can be freed
	next, err := p.run(ctx, p.later(s.trial, pause).with(func(t *trial) { t.after, t.ownAfter, t.writes, t.market = &previous, true, nil, market }), untraced)
	if err != nil {
		return nil, err
	}
	p.work += next.work()
	p.seen.add(next)
	return next, nil
}

// market returns the writes that put the pool's price and liquidity back to what they were
// for a swap, if the hook looks at them.
func (p *prober) market(ctx context.Context, s *sample) (writes []write, err error) {
	const liquidityOffset = 3
	if !p.seen.readsPrice {
		return nil, nil
	}
	state, price := p.state, swap.PoolSlot(p.Key)
	if s.after != nil {
		state = s.after.state
	}
	for _, key := range []common.Hash{price, common.BigToHash(new(big.Int).Add(price.Big(), big.NewInt(liquidityOffset)))} {
		w := write{slot: taint.Slot{Account: p.contracts.PoolManager.Address, Key: key}}
		if w.value, err = state.Storage(ctx, w.slot.Account, key); err != nil {
			return nil, err
		}
		writes = append(writes, w)
	}
	return writes, nil
}
