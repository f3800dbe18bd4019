package uniswap_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/holiman/uint256"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
	"github.com/hookline/hookline/uniswap/internal/swapmath"
)

// randomBits returns a positive number whose length, not whose value, is evenly spread.
func randomBits(r *rand.Rand, from, to int) *uint256.Int {
	v := &uint256.Int{r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64() | 1<<63}
	return v.Rsh(v, uint(256-from-r.IntN(to-from+1)))
}

// randomPool lays positions around a tick, with gaps between them, near enough to
// be crossed and far enough apart to span bitmap words.
func randomPool(r *rand.Rand, protocol uniswap.Protocol, tick int32) devnet.PoolSpec {
	tier := r.IntN(4)
	spec := devnet.PoolSpec{Protocol: protocol, Fee: []uint32{100, 500, 3000, 10000}[tier], TickSpacing: []int32{1, 10, 60, 200}[tier]}
	if protocol == uniswap.V4 {
		spec.Fee = []uint32{0, 87, 460, 3000, 900_000, 999_000}[r.IntN(6)]
		spec.TickSpacing = []int32{1, 9, 60, 200, 2000, 32767}[r.IntN(6)]
	}
	spacing := spec.TickSpacing
	if r.IntN(4) == 0 {
		tick = tick / spacing * spacing // exactly on a tick that may be initialised
	}
	price := swapmath.SqrtPriceAt(tick)
	if tick%spacing != 0 {
		price.AddUint64(&price, r.Uint64N(100_000))
	}
	spec.SqrtPriceX96 = price.ToBig()

	edge := uniswap.MaxTick / spacing
	for range 3 + r.IntN(6) {
		reach := []int32{4, 40, 700}[r.IntN(3)]
		lower := min(max(tick/spacing+r.Int32N(2*reach)-reach, -edge), edge-1)
		upper := min(lower+1+r.Int32N(reach), edge)
		// Each token of liquidity holds up to √P or 1/√P tokens, and v4 counts in int128.
		skew := int(float64(max(-lower, upper)*spacing) * math.Log2(1.0001) / 2)
		liquidity := randomBits(r, 10, min(100, 118-skew))
		spec.Positions = append(spec.Positions, devnet.Position{TickLower: lower * spacing, TickUpper: upper * spacing, Liquidity: liquidity.ToBig()})
	}
	return spec
}

// telling returns amounts that end at each initialised tick, one wei to either side, and anywhere.
func telling(r *rand.Rand, s *uniswap.State, zeroForOne, exactOut bool) (amounts []*uint256.Int) {
	amounts = append(amounts, uint256.NewInt(1))
	for _, tick := range s.Ticks {
		near := *s
		near.KnownFrom, near.KnownTo = min(tick.Index, s.Tick), max(tick.Index, s.Tick)
		fill, err := near.ExactIn(zeroForOne, new(uint256.Int).SetAllOne())
		edge := map[bool]*uint256.Int{false: &fill.In, true: &fill.Out}[exactOut]
		if err != nil || edge.LtUint64(2) || tick.Index <= s.Tick != zeroForOne {
			continue
		}
		nudged := new(uint256.Int).AddUint64(edge, r.Uint64N(2)*2)
		amounts = append(amounts, edge, nudged.SubUint64(nudged, 1), randomBits(r, 1, edge.BitLen()), randomBits(r, edge.BitLen(), edge.BitLen()))
	}
	return amounts
}

func TestMathMatchesTheQuotersToTheWei(t *testing.T) {
	c, r := localChain(t), rand.New(rand.NewPCG(4663, 1))
	var specs []devnet.PoolSpec
	for i, decimals := range [][2]uint8{{18, 18}, {18, 6}, {6, 18}, {0, 24}, {24, 0}, {0, 0}, {8, 9}, {24, 24}, {2, 18}, {18, 18}, {18, 18}, {18, 18}, {18, 18}} {
		a, err := c.NewToken(t.Context(), devnet.Token{Symbol: "A", Decimals: decimals[0]})
		require.NoError(t, err)
		b, err := c.NewToken(t.Context(), devnet.Token{Symbol: "B", Decimals: decimals[1]})
		require.NoError(t, err)
		tick := int32((float64(decimals[1])-float64(decimals[0]))*math.Log(10)/math.Log(1.0001)) + r.Int32N(20_000) - 10_000
		if i >= 9 {
			tick = []int32{uniswap.MinTick + 5, uniswap.MaxTick - 5, -800_000, 800_000}[i-9]
		}
		for _, protocol := range []uniswap.Protocol{uniswap.V3, uniswap.V4} {
			spec := randomPool(r, protocol, tick)
			spec.A, spec.B = a, b
			specs = append(specs, spec)
		}
	}
	pools, err := c.NewPools(t.Context(), specs...)
	require.NoError(t, err)

	seen := map[string]int{}
	for i, pool := range pools {
		switch i % 4 {
		case 0:
			require.NoError(t, c.SetProtocolFee(t.Context(), pool, 4, 10))
		case 1:
			require.NoError(t, c.SetProtocolFee(t.Context(), pool, r.Uint32N(1000), r.Uint32N(1000)))
		}
		state := readState(t, c, pool, specs[i].Positions)
		for way := range 4 {
			leg, exactOut := uniswap.Leg{Pool: pool, ZeroForOne: way&1 == 0}, way&2 == 0
			curve := state.Curve(leg.ZeroForOne)
			for _, amount := range telling(r, state, leg.ZeroForOne, exactOut) {
				seen[pool.Protocol.String()+" "+compareWithQuoter(t, c, state, curve, leg, exactOut, amount)]++
			}
		}
	}
	t.Log(seen)
	for _, kind := range []string{"within a range", "across ticks", "short"} {
		assert.Greater(t, min(seen["v3 "+kind], seen["v4 "+kind]), 20, kind)
	}
}

func compareWithQuoter(t *testing.T, c *devnet.Chain, state *uniswap.State, curve *uniswap.Curve, leg uniswap.Leg, exactOut bool, amount *uint256.Int) (kind string) {
	name := fmt.Sprintf("%s %+v, zeroForOne %t, exactOut %t, amount %s", leg.Pool.Protocol, leg.Pool.Key, leg.ZeroForOne, exactOut, amount)
	direct, remembered := state.ExactIn, curve.ExactIn
	if exactOut {
		direct, remembered = state.ExactOut, curve.ExactOut
	}
	fill, err := direct(leg.ZeroForOne, amount)
	again, errAgain := remembered(amount)
	require.Equal(t, fill, again, name)
	require.Equal(t, err, errAgain, name)
	if fill.Stop == uniswap.NoLiquidity && state.TickSpacing < 60 {
		return "too far" // the chain would read thousands of empty words
	}

	quoter, data := quoterCall(c.Profile, leg, exactOut, amount.ToBig())
	answer, chainErr := c.Eth.CallContract(t.Context(), ethereum.CallMsg{To: &quoter, Data: data}, nil)
	short := fill.Stop == uniswap.NoLiquidity
	// Of all partial fills, the quoters report only a v3 exact input that sells something.
	if err != nil || short && (exactOut || leg.Pool.Protocol == uniswap.V4 || fill.In.IsZero()) {
		require.Error(t, chainErr, name)
		return "short"
	}
	require.NoError(t, chainErr, name)
	require.Equal(t, word(answer, 0).String(), map[bool]string{false: fill.Out.Dec(), true: fill.In.Dec()}[exactOut], name)
	if leg.Pool.Protocol == uniswap.V3 {
		require.Equal(t, word(answer, 1).String(), fill.SqrtPriceX96.Dec(), name)
	}
	switch {
	case short:
		return "short"
	case fill.TicksCrossed > 0:
		return "across ticks"
	}
	return "within a range"
}

// staircase is a pool at price 1 with this many nested positions, ten ticks apart.
func staircase(steps int32) *uniswap.State {
	var positions []devnet.Position
	for i := range steps {
		positions = append(positions, devnet.Position{TickLower: -10 * (i + 1), TickUpper: 10 * (i + 1), Liquidity: big.NewInt(1e18)})
	}
	s := &uniswap.State{
		Protocol: uniswap.V4, SqrtPriceX96: swapmath.SqrtPriceAt(0), TickSpacing: 10, LPFee: 500,
		Ticks: ticksOf(positions), KnownFrom: uniswap.MinTick, KnownTo: uniswap.MaxTick,
	}
	s.Liquidity.Mul(uint256.NewInt(1e18), uint256.NewInt(uint64(steps)))
	return s
}

func TestSwapStopsAtTheEndOfTheKnownTicks(t *testing.T) {
	whole, part := staircase(10), staircase(10)
	part.KnownFrom, part.KnownTo, part.Ticks = -30, 35, part.Ticks[7:13]
	for _, zeroForOne := range []bool{true, false} {
		short, err := part.ExactIn(zeroForOne, uint256.NewInt(1e18))
		require.NoError(t, err)
		assert.Equal(t, uniswap.UnknownTicks, short.Stop)
		assert.Equal(t, 3, short.TicksCrossed)

		less := new(uint256.Int).SubUint64(&short.In, 1)
		want, err := whole.ExactIn(zeroForOne, less)
		require.NoError(t, err)
		got, err := part.ExactIn(zeroForOne, less)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, uniswap.Filled, got.Stop)
	}
}

func TestImpossibleStatesAreErrors(t *testing.T) {
	for want, spoil := range map[string]func(*uniswap.State){
		"unknown protocol":  func(s *uniswap.State) { s.Protocol = 0 },
		"no valid price":    func(s *uniswap.State) { s.SqrtPriceX96.Clear() },
		"tick spacing 0":    func(s *uniswap.State) { s.TickSpacing = 0 },
		"whole input":       func(s *uniswap.State) { s.LPFee = 1_000_000 },
		"out of range":      func(s *uniswap.State) { s.Tick = uniswap.MaxTick + 1 },
		"contradict its":    func(s *uniswap.State) { s.Liquidity.SetUint64(1) },
		"ticks contradict ": func(s *uniswap.State) { s.Tick = 25 },
	} {
		s := staircase(3)
		spoil(s)
		_, err := s.ExactIn(true, uint256.NewInt(1e18))
		assert.ErrorContains(t, err, want)
	}
}

func TestSwapMathDoesNotAllocate(t *testing.T) {
	s, amount := staircase(50), uint256.NewInt(5e17)
	curve := s.Curve(true)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		sold, _ := s.ExactIn(true, amount)
		bought, _ := curve.ExactOut(&sold.Out)
		if sold.TicksCrossed == 0 || bought.In.Gt(amount) {
			t.Fail()
		}
	}))
}

func BenchmarkExactIn(b *testing.B) {
	s := staircase(50)
	for _, size := range []uint64{1e15, 5e17} {
		amount, curve := uint256.NewInt(size), s.Curve(false)
		fill, err := curve.ExactIn(amount)
		require.NoError(b, err)
		b.Run(fmt.Sprintf("state/%d ticks", fill.TicksCrossed), func(b *testing.B) {
			for b.Loop() {
				_, _ = s.ExactIn(false, amount)
			}
		})
		b.Run(fmt.Sprintf("curve/%d ticks", fill.TicksCrossed), func(b *testing.B) {
			for b.Loop() {
				_, _ = curve.ExactIn(amount)
			}
		})
	}
}
