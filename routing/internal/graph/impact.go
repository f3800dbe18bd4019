package graph

import (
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
	edges := slices.Clone(o.edges)
	if o.graph.ExactOutput {
		slices.Reverse(edges)
	}
	var actual, ideal [search.MaxNodes]float64
	actual[search.Fixed], ideal[search.Fixed] = 1, 1
	for i, step := range o.forwards() {
		e, in, out := edges[i], snapshot.Float(step.Given), snapshot.Float(step.Sought)
		rate := o.graph.marginal(e, in, out)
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
func (g *Graph) marginal(e *edge, in, out float64) float64 {
	if e.Opaque() {
		points := e.points()
		if g.ExactOutput {
			for i, p := range points {
				points[i].X, points[i].Y = p.Y, p.X
			}
		}
		if rate := curve.Marginal(points); rate > 0 {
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
