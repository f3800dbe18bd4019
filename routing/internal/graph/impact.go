package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

const (
	// maxTake is how far a hook's output may be from its pool's for the pool's ticks to explain it.
	maxTake = 0.05
	// bargain is how much better than the market a pool's rate must be to count as mispriced.
	bargain = 1.005
)

// Impact returns how much worse the option is than the same legs would be at each pool's
// marginal rate before the trade. Those rates are net of fees, so fees cancel out.
//
// A mispriced pool is measured against the market instead. Otherwise a dollar of liquidity at an
// absurd price would show as a huge impact on a trade that it only improves. Value gives the
// market's price of an asset, or zero.
func (o *Option) Impact(value func(asset common.Address) float64) (impact float64, known bool) {
	edges := o.forwardEdges()
	var actual, ideal [search.MaxNodes]float64
	actual[search.Fixed], ideal[search.Fixed] = 1, 1
	for i, step := range o.forwards() {
		e, in, out := edges[i], snapshot.Float(step.Given), snapshot.Float(step.Sought)
		rate := o.graph.marginal(e, step)
		if rate == 0 {
			return 0, false
		}
		if sold, bought := value(e.In()), value(e.Out()); sold > 0 && bought > 0 && rate > sold/bought*bargain {
			rate = max(sold/bought*curve.Kept(&e.State, e.ZeroForOne), out/in)
		}
		actual[step.To] += out
		ideal[step.To] += in * rate * ideal[step.From] / actual[step.From]
	}
	return max(1-actual[search.Sought]/ideal[search.Sought], 0), true
}

// marginal returns the output per input, net of fees, of a tiny swap in a leg's pool, or zero if that is unknown.
func (g *Graph) marginal(e *edge, step snapshot.Step) float64 {
	in, out := snapshot.Float(step.Given), snapshot.Float(step.Sought)
	// All that a leg falls short of its pool's price is then fee or impact, so neither can hide.
	if start, _ := e.start(step); start > 0 {
		fee, _ := g.fee(e, step)
		return start * (1 - fee.Total())
	}
	if e.Opaque() {
		if rate := curve.Marginal(e.points(false)); rate > 0 {
			return rate
		}
	}
	own := curve.FromState(&e.State, e.ZeroForOne)
	switch {
	case own.Limit() == 0:
		return 0
	case !e.Opaque():
		return own.Rate(0)
	}
	// The samples are too coarse, but a hook that takes only a little leaves its pool's impact.
	if share := out / own.At(min(in, own.Limit())); math.Abs(share-1) < maxTake {
		return share * own.Rate(0)
	}
	return 0
}

// start is [fees.Meter.Start] for a step that has run in a hooked pool.
func (e *edge) start(step snapshot.Step) (price, lead float64) {
	if e.probe == nil || step.Fill == nil {
		return 0, 1
	}
	return e.measure().Start(*step.Fill)
}

// Mid is a leg's price before the trade, fees apart: its output per unit of input.
type Mid struct {
	In, Out common.Address // assets
	Price   float64
	// Shift is the fraction by which the hook's own swaps then worsen it.
	Shift float64
}

// Mids returns the prices of the legs, where known, the largest share of the trade first.
func (o *Option) Mids() (mids []Mid) {
	steps, edges := o.forwards(), o.forwardEdges()
	shares, order := inputShares(steps), make([]int, len(steps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
	for _, i := range order {
		fee, known := o.graph.fee(edges[i], steps[i])
		if rate := o.graph.marginal(edges[i], steps[i]); known && rate > 0 && fee.Total() < 1 {
			_, lead := edges[i].start(steps[i])
			lead = min(lead, 1)
			mids = append(mids, Mid{edges[i].In(), edges[i].Out(), rate / (1 - fee.Total()) / lead, 1 - lead})
		}
	}
	return mids
}
