package probe

import (
	"context"

	"github.com/hookline/hookline/passport/internal/taint"
)

// carried holds the inputs on which one swap may draw a lot for the next.
const carried = clock | taint.BlockHash | taint.Random | taint.Coinbase | taint.Wallet | taint.Sender

// maxPairWork is the CPU, as gas, after which no further pair is begun. Running out is no
// doubt, or each hook with heavy maths and a memory would be left without a verdict.
const maxPairWork = 2e8

// explorePairs catches a hook that draws or counts in one swap, and strikes in the next.
// It runs nothing for a hook whose swaps leave no draw and no count behind.
func (p *prober) explorePairs(ctx context.Context) error {
	before := p.work
	defer func() { p.work = before }()
	for index := range p.sides {
		first := typical(p.sides[index].trades[0])
		if len(p.findings) > 0 || !first.paid() || first.after != nil || first.trace.Full() {
			continue
		}
		if !(first.trace.Stored | p.marking).Has(carried) && len(first.trace.Tallies()) == 0 {
			continue
		}
		again, back := first.trial, p.newTrial(1-index, false, scaled(first.fill.Out, 0.5))
		for _, t := range []trial{again, back} {
			if p.work >= min(before+maxPairWork, maxWork) {
				return nil
			}
			t.opener = opener{index, first.amount}
			if err := p.explorePair(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *prober) explorePair(ctx context.Context, t trial) error {
	s, err := p.try(ctx, t)
	if err != nil || s.trace == nil || s.opened.trace == nil || s.trace.Full() {
		return err
	}
	l := lead{sample: s, odds: 1, inputs: p.marking}
	// The opener's own decisions have been explored, under its own side.
	for _, signal := range s.trace.Signals[len(s.opened.trace.Signals):] {
		l.inputs |= signal.Inputs & s.opened.trace.Stored &^ p.explored[explored{site: signal.Site, side: t.side}]
	}
	for i := range dimensions {
		if d := &dimensions[i]; (l.inputs & carried).Has(d.inputs) && len(p.findings) == 0 {
			if err := p.vary(ctx, l, d); err != nil {
				return err
			}
		}
	}
	tallies := s.opened.trace.Tallies()
	for _, tally := range tallies[:min(len(tallies), maxCounters)] {
		if len(p.findings) > 0 {
			break
		}
		if err := p.tryCounter(ctx, l, tally); err != nil {
			return err
		}
	}
	return nil
}
