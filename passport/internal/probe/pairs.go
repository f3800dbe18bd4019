package probe

import (
	"context"

	"github.com/hookline/hookline/passport/internal/taint"
)

// carried holds the inputs on which one swap may draw a lot for the next.
const carried = clock | taint.BlockHash | taint.Random | taint.Coinbase | taint.Wallet | taint.Sender

// maxPairWork is the CPU, as gas, after which a pair gets no further input varied, unless it has had less than
// ownPairWork itself. So a hook cannot hide one pair by making another costly. Running out is no
// doubt, or each hook with heavy maths and a memory would be left without a verdict.
const maxPairWork, ownPairWork = 2e8, 2e7

// explorePairs catches a hook that draws or counts in one swap, and strikes in the next.
func (p *prober) explorePairs(ctx context.Context) error {
	before := p.work
	defer func() { p.work = before }()
	for _, t := range p.pairs() {
		if len(p.findings) > 0 || p.work >= maxWork {
			break
		}
		if err := p.explorePair(ctx, t, max(before+maxPairWork, p.work+ownPairWork)); err != nil {
			return err
		}
	}
	return nil
}

// pairs returns each side's trade followed by one back, and by the same again.
// There are none for a hook whose swaps leave no draw and no count behind.
func (p *prober) pairs() (pairs []trial) {
	for index := range p.sides {
		first := typical(p.sides[index].trades[0])
		if !first.paid() || first.after != nil || first.trace.Full() {
			continue
		}
		if !(first.trace.Stored | p.marking).Has(carried) && len(first.trace.Tallies()) == 0 {
			continue
		}
		for _, t := range []trial{p.newTrial(1-index, false, scaled(first.fill.Out, 0.5)), first.trial} {
			t.opener = opener{index, first.amount}
			pairs = append(pairs, t)
		}
	}
	return pairs
}

func (p *prober) explorePair(ctx context.Context, t trial, limit uint64) error {
	s, err := p.try(ctx, t)
	if err != nil || s.trace == nil || s.opened.trace == nil || s.trace.Full() {
		return err
	}
	l := lead{sample: s, odds: 1, inputs: p.marking}
	// The opener's own decisions have been explored, under its own side.
	for _, signal := range s.trace.Signals[len(s.opened.trace.Signals):] {
		l.inputs |= signal.Inputs & s.opened.trace.Stored &^ p.explored[explored{site: signal.Site, side: t.side}]
	}
	done := func() bool { return len(p.findings) > 0 || p.work >= limit }
	for i := range dimensions {
		if d := &dimensions[i]; (l.inputs & carried).Has(d.inputs) && !done() {
			if err := p.vary(ctx, l, d); err != nil {
				return err
			}
		}
	}
	tallies := s.opened.trace.Tallies()
	for _, tally := range tallies[:min(len(tallies), maxCounters)] {
		if done() {
			break
		}
		if err := p.tryCounter(ctx, l, tally); err != nil {
			return err
		}
	}
	return nil
}
