package graph

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/routing/internal/fees"
)

// maxFeeSearches bounds the searches for a plan within the limits on fees.
const maxFeeSearches = 16

// Limits bound the fees of a plan, as fractions. The zero value allows any.
type Limits struct {
	// MaxFee is the most that a plan may pay in all.
	MaxFee *float64
	// BarHookFee returns why a hook may not keep so much of one leg, or "".
	BarHookFee func(fee float64) (reason string)
}

// offenders returns the edges to blame for an option's fees, worst first, or nil if those are within the limits.
func (c Chooser) offenders(o *Option) (blamed []*edge) {
	if c.MaxFee == nil && c.BarHookFee == nil {
		return nil
	}
	steps, totals := o.forwards(), map[*edge]float64{}
	for i, e := range o.forwardEdges() {
		fee, known := c.fee(e, steps[i])
		if !known || c.BarHookFee != nil && c.BarHookFee(fee.Hook) != "" {
			return []*edge{e}
		}
		totals[e] = fee.Total()
	}
	if c.MaxFee == nil || o.Fees().Total <= *c.MaxFee+1e-9 {
		return nil
	}
	blamed = slices.SortedStableFunc(slices.Values(o.edges), func(a, b *edge) int { return cmp.Compare(totals[b], totals[a]) })
	return blamed[:min(len(blamed), 3)]
}

func (c Chooser) withinLimits(o *Option) bool { return c.offenders(o) == nil }

// bestWithinLimits is a best-first search: a plan that pays too much is searched
// again without each of the edges to blame.
func (c Chooser) bestWithinLimits(use filter) *Option {
	type branch struct {
		use  filter
		best *Option
	}
	open, searches := []branch{{use, c.best(use)}}, 0
	for {
		open = slices.DeleteFunc(open, func(b branch) bool { return b.best == nil })
		if len(open) == 0 {
			return nil
		}
		slices.SortStableFunc(open, func(a, b branch) int { return cmp.Compare(c.worth(b.best), c.worth(a.best)) })
		top := open[0]
		open = open[1:]
		blamed := c.offenders(top.best)
		if blamed == nil {
			return top.best
		}
		for _, dropped := range blamed {
			switch searches++; {
			case searches < maxFeeSearches:
				without := top.use.and(func(e *edge) bool { return e != dropped })
				open = append(open, branch{without, c.best(without)})
			case searches == maxFeeSearches:
				// Many pools charge too much. Leave them out at once: those above the limit, then all that three hops cannot afford.
				for _, share := range []float64{1, 1.0 / 3} {
					cheap := use.and(c.chargesAtMost(share))
					open = append(open, branch{cheap, c.best(cheap)})
				}
			}
		}
	}
}

// chargesAtMost selects the edges whose fee never passes a share of the limit.
func (c Chooser) chargesAtMost(share float64) filter {
	return func(e *edge) bool {
		all := e.sampledFees()
		if !e.Opaque() {
			all = append(all, fees.Stated(e.Hop))
		}
		return len(all) > 0 && !slices.ContainsFunc(all, func(f fees.Fee) bool {
			return c.MaxFee != nil && f.Total() > *c.MaxFee*share || c.BarHookFee != nil && c.BarHookFee(f.Hook) != ""
		})
	}
}

// PickConfirmed returns the best of some options that keeps to the limits, or else the best.
func (c Chooser) PickConfirmed(options ...*Option) *Option {
	within := slices.DeleteFunc(slices.Clone(options), func(o *Option) bool { return !c.withinLimits(o) })
	if len(within) == 0 && c.LastResort {
		return c.Pick(options...)
	}
	return c.Pick(within...)
}

// OverLimits reports whether allowed pools could fill the trade but for their fees.
func (c Chooser) OverLimits() bool {
	o := c.best(allowed)
	return o != nil && !c.withinLimits(o)
}
