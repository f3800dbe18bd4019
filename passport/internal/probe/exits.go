package probe

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/taint"
)

// clock holds the inputs by which a hook knows that time has passed.
const clock = taint.Time | taint.Number | taint.Height

// waits are the delays after which a refused swap is tried again. A week is the longest launch window.
var waits = []uint64{minute, 10 * minute, hour, 4 * hour, 8 * hour, 12 * hour, 18 * hour, day, 2 * day, 3 * day, 4 * day, week}

// checkExits finds out whether what is bought can be sold, and when a closed side opens.
func (p *prober) checkExits(ctx context.Context) error {
	if slices.ContainsFunc(p.findings, func(f finding) bool { return f.struck.refused() }) {
		return nil // the refusals have their explanation
	}
	for index := range p.sides {
		side, check := &p.sides[index], p.checkLasting
		switch sold := slices.ContainsFunc(side.exits, (*sample).priced); {
		case !sold:
			check = p.checkClosed
		case slices.ContainsFunc(side.exits, (*sample).refused):
			check = p.checkSizes
		}
		if err := check(ctx, index); err != nil {
			return err
		}
	}
	return nil
}

// checkClosed is for a side on which nothing could be sold back.
func (p *prober) checkClosed(ctx context.Context, index int) error {
	side := &p.sides[index]
	open := slices.ContainsFunc(slices.Concat(side.trades[0], side.trades[1], side.sized), (*sample).priced)
	refusal := typical(side.exits)
	if refusal == nil && !open {
		refusal = typical(side.trades[0])
	}
	if !refusal.refused() {
		return nil
	}
	wait, err := p.waitFor(ctx, refusal)
	switch {
	case err != nil:
		return err
	case wait > 0 && open:
		side.limit.Cooldown = refusal.seconds + wait
	case wait > 0:
		side.limit.OpensAt = p.state.Block.Time + refusal.seconds + wait
	case len(side.exits) > 0:
		p.closed(refusal, "%s could be bought but not sold")
	}
	return nil
}

// waitFor returns after how many seconds a refused swap goes through, or 0 if it does not.
func (p *prober) waitFor(ctx context.Context, refusal *sample) (uint64, error) {
	if refusal.trace == nil || !refusal.trace.Inputs().Has(clock) {
		return 0, nil
	}
	passes := func(wait uint64) (bool, error) {
		s, err := p.try(ctx, p.later(refusal.trial, wait))
		return s.priced(), err
	}
	var early uint64
	for _, late := range waits {
		if ok, err := passes(late); err != nil {
			return 0, err
		} else if ok {
			return least(early, late, passes)
		}
		early = late
	}
	return 0, nil
}

// least returns the lowest value above low that passes, given that high does.
func least(low, high uint64, passes func(uint64) (bool, error)) (uint64, error) {
	for high-low > 1 {
		middle := low + (high-low)/2
		ok, err := passes(middle)
		if err != nil {
			return 0, err
		}
		if ok {
			high = middle
		} else {
			low = middle
		}
	}
	return high, nil
}

// checkSizes tells a limit on the size of a sale from sells that the size of the purchase opens or closes.
func (p *prober) checkSizes(ctx context.Context, index int) error {
	exits := p.sides[index].exits
	for i := 1; i < len(exits); i++ {
		small, large := exits[i-1], exits[i]
		if !small.after.precise() || !oneRefused(small, large) {
			continue
		}
		s, err := p.try(ctx, small.with(func(t *trial) { t.after = large.after }))
		if err != nil {
			return err
		}
		if small.refused() == s.refused() {
			continue // the amount sold decides
		}
		refusal, words := s, "%s could not be sold after a large purchase"
		if small.refused() {
			refusal, words = small, "%s could be bought but not sold, until a large purchase opens the sells"
		}
		wait, err := p.waitFor(ctx, refusal)
		if wait > 0 {
			p.sides[index].limit.Cooldown = refusal.seconds + wait
		} else if err == nil {
			p.closed(refusal, words)
		}
		return err
	}
	return p.checkLasting(ctx, index)
}

// checkLasting catches sells that close soon after a purchase and stay closed, while purchases go on.
func (p *prober) checkLasting(ctx context.Context, index int) error {
	exit := typical(p.sides[index].exits)
	if !exit.priced() || !exit.trace.Inputs().Has(clock) || p.buys(index) {
		return nil
	}
	var refusal *sample
	for _, wait := range []uint64{day, 3*day + 7*hour, week + 15*hour, 30 * day} {
		sale, err := p.try(ctx, p.later(exit.trial, wait))
		if err != nil || !sale.refused() {
			return err
		}
		purchase, err := p.try(ctx, p.later(exit.after.trial, wait))
		if err != nil || !purchase.priced() {
			return err
		}
		refusal = sale
	}
	p.closed(refusal, "%s could be sold just after a purchase, but not a day or a month later")
	return nil
}

func (p *prober) closed(refusal *sample, words string) {
	if !p.buys(refusal.side) {
		p.findings = append(p.findings, finding{step: step{struck: point{sample: refusal}}, words: fmt.Sprintf(words, p.name(p.currency(refusal.side)))})
	}
}

// lookAhead finds what the costliest trades will cost in a week, when a launch is over and any weekly schedule is as it is now.
func (p *prober) lookAhead(ctx context.Context) (err error) {
	for _, fee := range []*span{&p.seen.take, &p.seen.lpFee} {
		if s := fee.costliest; s != nil && s.measured && fee.now > 0 && p.reads(clock) {
			if fee.forecast, err = p.try(ctx, p.later(s.trial, week)); err != nil {
				return err
			}
		}
	}
	return p.tryHookData(ctx)
}

// reads reports whether any trial's course depended on one of the inputs.
func (p *prober) reads(inputs taint.Inputs) bool {
	for _, seen := range p.explored {
		if seen.Has(inputs) {
			return true
		}
	}
	return false
}

// tryHookData tells a closed pool from one that wants data, by offering the most
// usual kind: the trader's address. One that wants a signature still looks closed.
func (p *prober) tryHookData(ctx context.Context) error {
	if slices.ContainsFunc(slices.Concat(p.sides[0].all(), p.sides[1].all()), (*sample).priced) {
		return nil
	}
	for _, side := range p.sides {
		if refusal := typical(side.trades[0]); refusal != nil {
			s, err := p.run(ctx, refusal.with(func(t *trial) { t.quoter = true }), untraced)
			if err != nil || !s.refused() {
				return err
			}
			if s, err = p.run(ctx, s.with(func(t *trial) { t.hookData = []common.Hash{common.BytesToHash(t.wallet[:])} }), untraced); err != nil {
				return err
			}
			p.needsHookData = p.needsHookData || s.priced()
		}
	}
	return nil
}

// oneRefused reports whether the hook priced one of two swaps and refused the other.
func oneRefused(a, b *sample) bool { return a.refused() && b.priced() || a.priced() && b.refused() }
