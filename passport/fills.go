package passport

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/probe"
)

// listedFills is how many worse fills a passport shows.
const listedFills = 10

// Fills is what the audit of a hook's settled swaps found.
type Fills struct {
	// Audited counts the replays that were conclusive, and Worse those of them
	// that got less than the trader could have been quoted.
	Audited int `json:"audited"`
	Worse   int `json:"worse"`
	// Latest holds the latest worse fill of each pool, newest first.
	Latest []WorseFill `json:"latest,omitempty"`
}

// WorseFill is a settled swap that was worse than quoted.
type WorseFill struct {
	TxHash string `json:"txHash"`
	Block  uint64 `json:"block"`
	PoolID string `json:"poolId"`
	GapBps int    `json:"gapBps"`
	Detail string `json:"detail"`
}

func (i *Inspector) addFills(ctx context.Context, p *Passport, e *evidence) (err error) {
	hook := e.Trace.Root().Address
	if p.Fills.Audited, p.Fills.Worse, err = i.store.CountFills(ctx, hook); err != nil {
		return err
	}
	// Fills as quoted do not speak for a hook that failed a probe, passed none or has other code.
	clean := e.Probes.Measured != nil && e.Probes.Failed == nil && e.Changed == ""
	if p.Fills.Worse > 0 || p.Fills.Audited > 0 && clean {
		p.Behavior.Summary += "; " + p.Fills.Summary()
	}
	worse, err := i.store.WorseFills(ctx, hook, 0)
	for _, f := range worse[:min(len(worse), listedFills)] {
		p.Fills.Latest = append(p.Fills.Latest, WorseFill{f.Tx.Hex(), f.Block, f.Pool.Hex(), f.GapBps, f.Detail})
	}
	return err
}

// Summary words the counts, as in "12 fills audited, none worse than quoted".
func (f Fills) Summary() string {
	fills, worse := "fills", "none"
	if f.Audited == 1 {
		fills = "fill"
	}
	if f.Worse > 0 {
		worse = fmt.Sprint(f.Worse)
	}
	return fmt.Sprintf("%d %s audited, %s worse than quoted", f.Audited, fills, worse)
}

// takeFills holds a pool's latest worse fill against it, or clears one that is gone.
func (r *record) takeFills(p *poolRecord, worse []trust.WorseFill, head chain.Header) {
	known := p.Fill != nil
	p.Fill = nil
	n := slices.IndexFunc(worse, func(f trust.WorseFill) bool { return f.Pool == p.row.Pool })
	if n < 0 {
		return
	}
	f := worse[n]
	p.Fill = &caught{Block: f.Block, Time: f.Time, GapBps: max(f.GapBps, 1)}
	p.Fill.Detail = fmt.Sprintf("the fill in transaction %s was %g%% worse than quoted", f.Tx.Hex(), float64(f.GapBps)/100)
	if !known {
		head.Number, head.Time = f.Block, f.Time
		r.alert(alertFillWorse, fmt.Sprintf("pool %s: %s. Trading has stopped in that pool", f.Pool.Hex(), p.Fill.Detail), head)
	}
}

// pricedAlike reports whether nothing of the pool's own prices its swaps. Whatever
// made one of its fills worse can then do the same in the hook's other pools.
func (p judged) pricedAlike() bool {
	return p.Take != nil && len(p.own) == 0 && !slices.ContainsFunc(p.Slots, func(s probe.Slot) bool { return s.OfPool })
}
