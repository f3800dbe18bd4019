package uniswap_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

const v3, v4 = uniswap.V3, uniswap.V4

func TestThroughTheRouter(t *testing.T) {
	m := newMarket(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *market)
	}{
		{"random plans deliver the quote", randomPlansDeliverTheQuote},
		{"random plans survive small moves", randomPlansSurviveSmallMoves},
		{"a move past the slippage reverts", movePastTheSlippageReverts},
		{"the largest leg absorbs a shortfall", largestLegAbsorbsAShortfall},
		{"partial fills", partialFills},
		{"wrapping", wrapping},
		{"a late trade reverts", lateTradeReverts},
		{"gas", gasOfCommonShapes},
	} {
		t.Run(test.name, func(t *testing.T) {
			own := *m
			own.t = t
			test.run(t, &own)
		})
	}
}

// nextPlan draws exact inputs, exact outputs in v4 alone, and exact outputs of any kind, in turn.
func nextPlan(m *market, r *rand.Rand, i int) uniswap.Plan {
	return m.randomPlan(r, i%4 >= 2, func(l uniswap.Leg) bool { return i%4 != 2 || l.Pool.Protocol == v4 })
}

func randomPlansDeliverTheQuote(t *testing.T, m *market) {
	r, staged := rand.New(rand.NewPCG(4663, 2)), 0
	for i := range 100 {
		plan := nextPlan(m, r, i)
		terms := termsFor(plan, m.wallet, 50, uint16(r.IntN(2)*r.IntN(51)))
		in, out := totals(plan)
		got, err := m.execute(plan, terms)
		require.NoError(t, err, "plan %d", i)
		require.Equal(t, bps(out, int64(terms.FeeBps)).String(), got.fee.String(), "plan %d", i)
		require.Equal(t, out.String(), new(big.Int).Add(got.received, got.fee).String(), "plan %d", i)

		require.Empty(t, got.others, "plan %d", i)
		if plan.Refund(terms) != nil {
			staged++
			require.Negative(t, got.spent.Cmp(new(big.Int).Add(in, bps(in, 10))), "plan %d gets its 50 bps back, less their fees", i)
			continue
		}
		require.Equal(t, in.String(), got.spent.String(), "plan %d", i)
	}
	assert.InDelta(t, 20, staged, 15, "both ways of buying an exact output must be tried")
}

func randomPlansSurviveSmallMoves(t *testing.T, m *market) {
	r := rand.New(rand.NewPCG(4663, 3))
	for i := range 48 {
		plan := nextPlan(m, r, i)
		terms := termsFor(plan, m.wallet, 100, 25)
		for range 2 {
			m.push(plan.Legs[r.IntN(len(plan.Legs))], r.IntN(2) == 0, 2000)
		}
		got, err := m.execute(plan, terms)
		require.NoError(t, err, "plan %d", i)
		require.LessOrEqual(t, got.spent.Cmp(terms.MaxIn), 0, "plan %d", i)
		require.GreaterOrEqual(t, got.received.Cmp(terms.MinOut), 0, "plan %d", i)
		if plan.ExactOutput {
			require.Equal(t, terms.MinOut.String(), got.received.String(), "plan %d", i)
		}
		require.Empty(t, got.others, "plan %d", i)
	}
}

// shapes returns paths that between them use every way of paying and of joining hops.
func shapes(m *market) map[string][]uniswap.Leg {
	stock, coin := m.tokens[2].Address, m.tokens[3].Address
	return map[string][]uniswap.Leg{
		"v4 ETH to token":   {m.leg(v4, 500, eth, usdg)},
		"v4 token to ETH":   {m.leg(v4, 500, usdg, eth)},
		"v4 token to token": {m.leg(v4, 500, usdg, coin)},
		"v3 token to token": {m.leg(v3, 500, usdg, coin)},
		"v4 then v4":        {m.leg(v4, 500, usdg, stock), m.leg(v4, 500, stock, coin)},
		"v3 then v3":        {m.leg(v3, 500, usdg, stock), m.leg(v3, 500, stock, coin)},
		"v3 then v4":        {m.leg(v3, 500, usdg, stock), m.leg(v4, 500, stock, coin)},
		"v4 then v3":        {m.leg(v4, 500, usdg, stock), m.leg(v3, 500, stock, coin)},
		"v4, ETH, v4":       {m.leg(v4, 500, usdg, eth), m.leg(v4, 500, eth, coin)},
		"v4, wrap, v4":      {m.leg(v4, 500, usdg, eth), m.leg(v4, 500, weth, coin)},
		"three v3 hops":     {m.leg(v3, 500, weth, usdg), m.leg(v3, 3000, usdg, stock), m.leg(v3, 500, stock, coin)},
	}
}

func (m *market) plan(exactOut bool, legs []uniswap.Leg) uniswap.Plan {
	fixed := legs[0].CurrencyIn()
	if exactOut {
		fixed = legs[len(legs)-1].CurrencyOut()
	}
	return m.path(exactOut, m.token(fixed).Worth(100), slices.Clone(legs)...)
}

func movePastTheSlippageReverts(t *testing.T, m *market) {
	for name, legs := range shapes(m) {
		snapshot := must(m.Snapshot(t.Context()))(t)
		plans := []uniswap.Plan{m.plan(false, legs), m.plan(true, legs)}
		m.push(legs[len(legs)-1], true, 100_000)
		for _, plan := range plans {
			_, err := m.execute(plan, termsFor(plan, m.wallet, 10, 0))
			assert.ErrorIs(t, err, devnet.ErrReverted, name)
			_, err = m.execute(plan, termsFor(plan, m.wallet, 1000, 0))
			assert.NoError(t, err, name)
		}
		require.NoError(t, m.Revert(t.Context(), snapshot))
	}
}

func largestLegAbsorbsAShortfall(t *testing.T, m *market) {
	coin := m.tokens[3].Address
	first := m.quote(m.leg(v4, 500, usdg, eth), false, big.NewInt(3000e6))
	tiny := bps(first.AmountOut, 1)
	plan := uniswap.Plan{TokenIn: usdg, TokenOut: coin, Legs: []uniswap.Leg{
		first,
		m.quote(m.leg(v3, 500, weth, coin), false, new(big.Int).Sub(first.AmountOut, tiny)),
		m.quote(m.leg(v4, 500, eth, coin), false, tiny),
	}}
	m.push(first, true, 20_000)
	require.Negative(t, m.quote(first, false, first.AmountIn).AmountOut.Cmp(plan.Legs[1].AmountIn), "the shortfall must exceed the small leg")
	got, err := m.execute(plan, termsFor(plan, m.wallet, 100, 0))
	require.NoError(t, err)
	assert.Empty(t, got.others)
}

func partialFills(t *testing.T, m *market) {
	thin := must(m.NewToken(t.Context(), devnet.Token{Symbol: "THIN", Decimals: 6}))(t)
	m.tokens = append(slices.Clone(m.tokens), thin)
	half := devnet.Position{TickLower: -200, TickUpper: 200, Liquidity: big.NewInt(5e9)} // about $50 a side
	for _, protocol := range []uniswap.Protocol{v3, v4} {
		pool := must(m.NewPool(t.Context(), devnet.PoolSpec{Protocol: protocol, A: m.token(usdg), B: thin, Fee: 10000, Positions: []devnet.Position{half}}))(t)
		// The quote is from before most of the liquidity left.
		last := uniswap.Leg{Pool: pool, ZeroForOne: pool.Key.Currency0 == usdg, AmountIn: big.NewInt(100e6), AmountOut: big.NewInt(98e6)}
		for _, first := range [][]uniswap.Leg{nil, {m.leg(v4, 500, eth, usdg)}, {m.leg(v3, 500, weth, usdg)}} {
			snapshot := must(m.Snapshot(t.Context()))(t)
			plan := uniswap.Plan{TokenIn: usdg}
			if first != nil {
				plan = m.path(true, last.AmountIn, first...)
			}
			plan.TokenOut, plan.Legs, plan.ExactOutput = thin.Address, append(plan.Legs, last), true
			_, err := m.execute(plan, termsFor(plan, m.wallet, 100, 0))
			require.ErrorIs(t, err, devnet.ErrReverted, "an exact output is all or nothing")

			plan.ExactOutput = false
			got, err := m.execute(plan, termsFor(plan, m.wallet, 9000, 0))
			require.NoError(t, err)
			unsold := got.others[usdg]
			if first == nil {
				unsold = new(big.Int).Sub(last.AmountIn, got.spent)
			}
			assert.InDelta(t, 49e6, unsold.Int64(), 1e6, "the unsold half comes back")
			assert.InDelta(t, 50e6, got.received.Int64(), 1e6)
			require.NoError(t, m.Revert(t.Context(), snapshot))
		}
	}
}

func wrapping(t *testing.T, m *market) {
	for _, pair := range [][2]common.Address{{eth, weth}, {weth, eth}} {
		for _, exactOut := range []bool{false, true} {
			terms := termsFor(uniswap.Plan{}, m.wallet, 0, 50)
			terms.MaxIn, terms.MinOut = big.NewInt(20_000), big.NewInt(9951)
			got, err := m.execute(uniswap.Plan{TokenIn: pair[0], TokenOut: pair[1], ExactOutput: exactOut}, terms)
			require.NoError(t, err)
			want := map[bool][]int64{false: {20_000, 19_900, 100}, true: {10_001, 9951, 50}}[exactOut]
			assert.Equal(t, want, []int64{got.spent.Int64(), got.received.Int64(), got.fee.Int64()})
		}
	}
}

func lateTradeReverts(t *testing.T, m *market) {
	plan := m.plan(false, shapes(m)["v4 ETH to token"])
	terms := termsFor(plan, m.wallet, 50, 0)
	terms.Deadline = must(m.Head(t.Context()))(t).Time - 1
	_, err := m.execute(plan, terms)
	assert.ErrorIs(t, err, devnet.ErrReverted)
}

// gasOfCommonShapes logs what each shape costs, and holds the encoder to its savings.
func gasOfCommonShapes(t *testing.T, m *market) {
	gas := map[string]uint64{}
	for name, legs := range shapes(m) {
		for suffix, exactOut := range map[string]bool{"": false, ", exact output": true} {
			plan := m.plan(exactOut, legs)
			got := must(m.execute(plan, termsFor(plan, m.wallet, 50, 0)))(t)
			gas[name+suffix] = got.gas
			if in, _ := totals(plan); !exactOut || plan.RunsBackward(weth) {
				assert.Equal(t, in.String(), got.spent.String(), name)
			}
		}
	}
	t.Log(gas)
	assert.Less(t, gas["v4 then v4"], gas["v3 then v4"], "v4 hops pass credit, not tokens")
	assert.Less(t, gas["v4, ETH, v4"], gas["v4, wrap, v4"])
}
