package nodeprobe

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// poolProbe measures one pool.
type poolProbe struct {
	*prober
	key              uniswap.PoolKey
	price, liquidity *big.Int
}

// measure costs four calls for an honest pool that trades.
func (p *poolProbe) measure(ctx context.Context) (Report, error) {
	closed := Report{Outcome: Inconclusive, Detail: "no swap went through in either direction"}
	if p.price.Sign() == 0 {
		return closed, nil
	}
	first := &run{setting: p.settings.bare, trials: p.firstTrials()}
	if err := p.send(ctx, first); err != nil {
		return Report{}, err
	}
	bare := worthRepeating(first.samples)
	if len(bare) == 0 {
		return closed, nil
	}
	paid, err := p.transact(ctx, bare)
	if err != nil {
		return Report{}, err
	}
	everything := append([]*run{first}, paid...)
	if !anyOf(everything, sample.bought) {
		return p.tryHookData(ctx, bare, closed)
	}

	found := judge(bare, paid...)
	if !found.bad() && p.features.StateOverrides {
		if found.blocked, err = p.oneSided(ctx, paid); err != nil {
			return Report{}, err
		}
	}
	report := p.report(found, paid)
	if p.features.StateOverrides {
		if report.TakeBps, report.DynamicFeeBps, err = p.take(ctx, everything); err != nil {
			return Report{}, err
		}
	}
	if found.bad() {
		if report.Causes, err = p.explain(ctx, bare); err != nil {
			return Report{}, err
		}
		if len(report.Causes) > 0 {
			report.Detail += "; it depends on: " + strings.Join(report.Causes, ", ")
		}
	}
	return report, nil
}

// transact repeats the trials as transactions. A swap that fails only for a
// tight gas limit is no fault, since eth_estimateGas would have asked for more.
func (p *poolProbe) transact(ctx context.Context, bare []sample) ([]*run, error) {
	tight, dear := repeat(bare, p.settings.paid, tightGas), repeat(bare, p.settings.dear, ampleGas)
	if err := p.send(ctx, tight, dear); err != nil {
		return nil, err
	}
	var starved []int
	for i, s := range tight.samples {
		if s.Gas < roomyGas && (s.There.Status == reverted || s.Back.Status == reverted) {
			starved = append(starved, i)
		}
	}
	if len(starved) > 0 {
		ample := repeat(bare, p.settings.paid, ampleGas)
		if err := p.send(ctx, ample); err != nil {
			return nil, err
		}
		for _, i := range starved {
			tight.samples[i] = ample.samples[i]
		}
	}
	return []*run{tight, dear}, nil
}

// oneSided catches a hook that lets a sell through only straight after a buy,
// to fool round trips. It returns the purchase whose opposite the hook refuses
// at every size, although the pool alone would fill it.
func (p *poolProbe) oneSided(ctx context.Context, paid []*run) (*trial, error) {
	for _, zeroForOne := range []bool{true, false} {
		if anyOf(paid, func(s sample) bool { return s.ZeroForOne == zeroForOne && s.There.Status == done }) {
			continue
		}
		alone := p.referenceRun()
		for _, s := range paid[0].samples {
			if s.ZeroForOne == zeroForOne && s.There.Status == reverted {
				alone.trials = append(alone.trials, trial{ZeroForOne: zeroForOne, Amount: s.Amount, Limit: s.Limit})
			}
		}
		if err := p.send(ctx, alone); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(alone.samples, sample.bought) {
			return &trial{ZeroForOne: !zeroForOne}, nil
		}
	}
	return nil, nil
}

func (p *poolProbe) report(found findings, paid []*run) Report {
	report := Report{Outcome: Clean, Pools: 1, NeedsHookData: new(false)}
	for _, r := range paid {
		for _, s := range r.samples {
			if s.filled() {
				report.SwapGas = max(report.SwapGas, s.There.Gas)
			}
		}
	}
	switch {
	case found.bad():
		report.Outcome, report.Detail = Failed, p.describe(found)
	case found.unfinished || !found.roundTrip:
		report.Outcome, report.Detail = Inconclusive, "its swaps use too much gas for the probe to finish"
		return report
	}
	report.GapBps = &found.gapBps
	if found.roundTrip || found.blocked != nil {
		report.SellBlocked = new(found.blocked != nil)
	}
	return report
}

func (p *poolProbe) describe(found findings) string {
	var parts []string
	if found.gapBps > 0 {
		sold, _ := p.currencies(found.gapAt)
		parts = append(parts, fmt.Sprintf("selling %s (%s in its smallest unit) gave %d bps less in a transaction than in a bare call", sold, found.gapAt.Amount, found.gapBps))
	}
	if found.blocked != nil {
		_, bought := p.currencies(*found.blocked)
		parts = append(parts, fmt.Sprintf("%s could be bought in a transaction but not sold", bought))
	}
	return strings.Join(parts, ", and ")
}

func (p *poolProbe) currencies(t trial) (sold, bought string) {
	name := func(currency common.Address) string {
		if currency == (common.Address{}) {
			return "ETH"
		}
		return text.Hex(currency)
	}
	if t.ZeroForOne {
		return name(p.key.Currency0), name(p.key.Currency1)
	}
	return name(p.key.Currency1), name(p.key.Currency0)
}

// explain changes one input at a time, and names those that make matters worse.
func (p *poolProbe) explain(ctx context.Context, bare []sample) ([]string, error) {
	var runs []*run
	for _, single := range p.settings.singles {
		gas := allGas
		if single.name == causeGasLimit {
			gas = tightGas
		}
		runs = append(runs, repeat(bare, single, gas))
	}
	if len(runs) == 0 {
		return nil, nil
	}
	if err := p.send(ctx, runs...); err != nil {
		return nil, err
	}
	blockedAnyway := sellBlock(bare) != nil
	var causes []string
	for _, r := range runs {
		implied := r.name == causeHighGasPrice && slices.Contains(causes, causeGasPrice)
		if found := judge(bare, r); !implied && (found.gapBps > 0 || found.blocked != nil && !blockedAnyway) {
			causes = append(causes, r.name)
		}
	}
	return causes, nil
}

// tryHookData tells a closed pool from one that wants data, by offering the most
// usual kind: the trader's address. One that wants a signature still looks closed.
func (p *poolProbe) tryHookData(ctx context.Context, bare []sample, closed Report) (Report, error) {
	withData := p.settings.paid
	withData.hookData = common.LeftPadBytes(withData.env.From[:], common.HashLength)
	r := repeat(bare, withData, ampleGas)
	if err := p.send(ctx, r); err != nil {
		return Report{}, err
	}
	if slices.ContainsFunc(r.samples, sample.bought) {
		closed.NeedsHookData, closed.Detail = new(true), "it swaps only with hookData, which Hookline does not send"
	}
	return closed, nil
}
