package graph

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

const (
	// minSampled is the amount below which rounding hides what samples say about a marginal rate.
	minSampled = 1000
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
		if e.Opaque() && (min(in, out) < minSampled || len(e.points()) < 2) {
			return 0, false
		}
		rate := e.curve.Rate(0)
		if o.graph.ExactOutput {
			rate = 1 / rate
		}
		if sold, bought := value(e.In()), value(e.Out()); sold > 0 && bought > 0 && rate > sold/bought*bargain {
			rate = max(sold/bought*curve.Kept(&e.State, e.ZeroForOne), out/in)
		}
		actual[step.To] += out
		ideal[step.To] += in * rate * ideal[step.From] / actual[step.From]
	}
	return max(1-actual[search.Sought]/ideal[search.Sought], 0), true
}
