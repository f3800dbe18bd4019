package curve

import (
	"math/big"
	"testing"

	"github.com/holiman/uint256"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/uniswap"
)

// gapped has a price of 1, liquidity out to tick ±100, none from there to ±300, and more out to ±900.
func gapped() *uniswap.State {
	s := &uniswap.State{
		Protocol: uniswap.V4, TickSpacing: 10, LPFee: 3000, ProtocolFee: 500,
		Liquidity: *uint256.NewInt(1e18), KnownFrom: uniswap.MinTick, KnownTo: uniswap.MaxTick,
	}
	s.SqrtPriceX96.Lsh(uint256.NewInt(1), 96)
	for _, t := range [][2]int64{{-900, 4e18}, {-300, -4e18}, {-100, 1e18}, {100, -1e18}, {300, 2e18}, {900, -2e18}} {
		s.Ticks = append(s.Ticks, uniswap.Tick{Index: int32(t[0]), LiquidityNet: uniswap.Int128{Hi: t[1] >> 63, Lo: uint64(t[1])}})
	}
	return s
}

func amount(x float64) *uint256.Int {
	i, _ := big.NewFloat(x).Int(nil)
	return uint256.MustFromBig(i)
}

func TestACurveFollowsTheExactMath(t *testing.T) {
	s := gapped()
	for _, zeroForOne := range []bool{true, false} {
		c := FromState(s, zeroForOne)
		inverse := c.Inverse()
		for _, share := range []float64{1e-6, 0.01, 0.07, 0.5, 1} {
			sold, err := s.ExactIn(zeroForOne, amount(share*c.Limit()))
			require.NoError(t, err)
			require.Equal(t, uniswap.Filled, sold.Stop)
			assert.InEpsilon(t, sold.Out.Float64(), c.At(share*c.Limit()), 1e-9)
			assert.InDelta(t, sold.TicksCrossed*tickGas, c.Gas(share*c.Limit()), 0)

			bought, err := s.ExactOut(zeroForOne, amount(share*inverse.Limit()))
			require.NoError(t, err)
			require.Equal(t, uniswap.Filled, bought.Stop)
			assert.InEpsilon(t, bought.In.Float64(), inverse.At(share*inverse.Limit()), 1e-9)
		}
		over, err := s.ExactIn(zeroForOne, amount(c.Limit()*1.000001))
		require.NoError(t, err)
		assert.Equal(t, uniswap.NoLiquidity, over.Stop)

		half := c.Limit() / 2
		assert.InEpsilon(t, half, c.Until(c.Rate(half)), 1e-9)
		assert.Zero(t, c.Gas(c.Cheaper(half)))
	}
}

func TestSamplesTakeTheShapeOfThePoolWhereItFits(t *testing.T) {
	shape := FromState(gapped(), true)
	for name, truth := range map[string]func(float64) float64{
		"a fee on the output":     func(x float64) float64 { return 0.99 * shape.At(x) },
		"a fixed price":           func(x float64) float64 { return 7 * x },
		"a curve of the hook own": func(x float64) float64 { return 1e17 * x / (1e17 + x) },
	} {
		var points []Point
		for _, share := range []float64{0.5, 0.001, 0.02, 0.9} {
			points = append(points, Point{X: share * shape.Limit(), Y: truth(share * shape.Limit())})
		}
		c := FromSamples(points, shape)
		assert.InEpsilon(t, 0.9*shape.Limit(), c.Limit(), 1e-12, name)
		for _, share := range []float64{0.01, 0.05, 0.3, 0.7} {
			assert.InEpsilon(t, truth(share*shape.Limit()), c.At(share*shape.Limit()), 1e-9, name)
		}
	}
	assert.Zero(t, FromSamples(nil, shape).Limit())
}
