package search

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/routing/internal/curve"
)

const a, b, c = 2, 3, 4

// pool is a constant-product pool with this price and input reserve, which takes at most limit.
func pool(from, to int, price, reserve, limit float64) Edge {
	var points []curve.Point
	for _, x := range []float64{limit / 1e4, limit / 2, limit} {
		points = append(points, curve.Point{X: x, Y: price * x / (1 + x/reserve)})
	}
	return Edge{From: from, To: to, Gas: 1, Curve: curve.FromSamples(points, nil)}
}

func loads(p Problem, f Flow) []float64 {
	loads := make([]float64, len(p.Edges))
	for _, leg := range f.Legs {
		loads[leg.Edge] = leg.Load / p.Amount
	}
	return loads
}

func TestEqualPricesSplitByDepth(t *testing.T) {
	p := Problem{Amount: 1e12, Edges: []Edge{
		pool(Fixed, Sought, 1, 1e13, 1e13), pool(Fixed, Sought, 1, 3e13, 1e13), pool(Fixed, Sought, 1, 6e13, 1e13),
	}}
	assert.InDeltaSlice(t, []float64{0.1, 0.3, 0.6}, loads(p, Best(p)), 1e-3)

	for i := range p.Edges {
		p.Edges[i].Curve = p.Edges[i].Curve.Inverse()
	}
	p.ExactOutput = true
	f := Best(p)
	assert.InDeltaSlice(t, []float64{0.1, 0.3, 0.6}, loads(p, f), 1e-3)
	assert.InEpsilon(t, 1e12/0.99, f.Result, 1e-5)
}

func TestALegMustPayForItsGas(t *testing.T) {
	// Alone, a pool loses 1e9; the two together lose half of that.
	p := Problem{Amount: 1e12, Edges: []Edge{pool(Fixed, Sought, 1, 1e15, 1e13), pool(Fixed, Sought, 1, 1e15, 1e13)}}
	p.GasCost = 4.9e8
	assert.Len(t, Best(p).Legs, 2)
	p.GasCost = 5.1e8
	assert.Len(t, Best(p).Legs, 1)
}

func TestPathsThatShareAPoolShareItsDepth(t *testing.T) {
	p := Problem{Amount: 1e12, Edges: []Edge{
		pool(Fixed, a, 1, 1e13, 1e13), pool(a, Sought, 1, 1e20, 1e13), pool(a, Sought, 1, 1e20, 1e13),
		pool(Fixed, Sought, 1, 1e13, 1e13),
	}}
	assert.InDelta(t, 0.5, loads(p, Best(p))[3], 1e-3)
}

func TestAFullPoolLeavesTheRestToOthers(t *testing.T) {
	p := Problem{Amount: 1e12, Edges: []Edge{pool(Fixed, Sought, 2, 1e15, 3e11), pool(Fixed, Sought, 1, 1e15, 7.001e11)}}
	assert.InDeltaSlice(t, []float64{0.3, 0.7}, loads(p, Best(p)), 1e-5)

	p.Amount *= 1.01
	assert.False(t, Best(p).Found())
	assert.True(t, Connected(p))
}

func TestNoPlanHasACycleOrAFourthHop(t *testing.T) {
	// Every link between intermediates offers a profit.
	p := Problem{Amount: 1e12}
	for _, from := range []int{a, b, c} {
		p.Edges = append(p.Edges, pool(Fixed, from, 1, 1e13, 1e13), pool(from, Sought, 1, 1e13, 1e13))
		for _, to := range []int{a, b, c} {
			if from != to {
				p.Edges = append(p.Edges, pool(from, to, 1.2, 1e12, 1e13))
			}
		}
	}
	f := Best(p)
	require.Greater(t, f.Result, 0.94e12)
	var depth [MaxNodes]int
	var sold [MaxNodes]bool
	for _, leg := range f.Legs {
		e := p.Edges[leg.Edge]
		assert.False(t, sold[e.To])
		sold[e.From], depth[e.To] = true, max(depth[e.To], depth[e.From]+1)
	}
	assert.Equal(t, 3, depth[Sought])
}

func TestAPlanHasAtMostMaxLegs(t *testing.T) {
	p := Problem{Amount: 1e12}
	for range 50 {
		p.Edges = append(p.Edges, pool(Fixed, Sought, 1, 1e12, 1e13))
	}
	assert.Len(t, Best(p).Legs, MaxLegs)
}
