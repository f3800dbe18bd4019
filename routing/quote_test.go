package routing_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

func TestTheQuoteIsTheExecution(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for _, trade := range []struct {
		in, out string
		usd     float64
		legs    int // at least
	}{
		{"ETH", "USDG", 10, 1}, {"ETH", "USDG", 1e6, 6}, {"USDG", "WETH", 200e3, 4}, {"NVDA", "TSLA", 50e3, 2},
		{"ETH", "MEME", 5000, 2}, {"MEME", "AAPL", 1000, 3}, {"HOOKED", "PROXIED", 2000, 2}, {"USDG", "HOOKED", 30e3, 2},
		{"ETH", "WETH", 100, 0}, {"WETH", "ETH", 100, 0},
	} {
		for _, req := range []routing.Request{m.sell(trade.in, trade.out, trade.usd), m.buy(trade.in, trade.out, trade.usd)} {
			t.Run(fmt.Sprint(trade, req.ExactOutput), func(t *testing.T) {
				m.t = t
				q := m.quote(req)
				assert.GreaterOrEqual(t, len(q.Plan.Legs), trade.legs)
				assert.Equal(t, req.ExactOutput, q.Plan.RunsBackward(m.Tokens["WETH"].Address))
				assert.InEpsilon(t, trade.usd, float(q.AmountIn)*q.PriceIn.USD, 0.1)
				assert.InEpsilon(t, trade.usd, float(q.AmountOut)*q.PriceOut.USD, 0.1)
				require.NotNil(t, q.Impact)
				m.execute(q)
			})
		}
	}
}

func TestLimitedEndpointsGiveTheSameQuote(t *testing.T) {
	var want *routing.Quote
	for _, faults := range []fakechain.Faults{{}, {NoOverrides: true, MaxBatch: 1}, {IgnoreOverrides: true}} {
		t.Run("", func(t *testing.T) {
			m := newMarket(t, faults)
			req := m.sell("HOOKED", "NVDA", 20e3)
			req.From = common.HexToAddress("0xb0b") // who has no ETH for gas
			q := m.quote(req)
			if want == nil {
				want = q
			}
			assert.InEpsilon(t, float(want.AmountOut), float(q.AmountOut), 1e-6)
			m.execute(q)

			outcome, err := m.Simulate(t.Context(), m.swap(q))
			require.NoError(t, err)
			assert.True(t, outcome.OK, outcome.Reason)
		})
	}
}

func TestAQuoteTakesThreeRoundTrips(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for _, req := range []routing.Request{m.sell("ETH", "USDG", 1e6), m.buy("MEME", "HOOKED", 100), m.sell("ETH", "ZOO", 5000)} {
		counts := m.traffic(func() { m.quote(req) })
		assert.Equal(t, 3, counts.RoundTrips)
		assert.LessOrEqual(t, counts.Calls, 8)
	}
}

func TestASmallTradeTakesOnePool(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	m.listed = []uniswap.Pool{m.Pools["ETH/USDG v4 500"], m.Pools["ETH/USDG v4 460"], m.Pools["WETH/USDG v3 500"]}
	assert.Len(t, m.quote(m.sell("ETH", "USDG", 10)).Plan.Legs, 1)
	assert.Len(t, m.quote(m.sell("ETH", "USDG", 500e3)).Plan.Legs, 3)
}

func TestALargeTradeReadsPastTheNearTicks(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for _, protocol := range []uniswap.Protocol{uniswap.V3, uniswap.V4} {
		name := "DENSE" + protocol.String()
		spec := devnet.PoolSpec{Protocol: protocol, A: m.token(name, devnet.Token{Decimals: 6}), B: m.tokens["USDG"], Fee: 100, TickSpacing: 1}
		for width := int32(1); width <= 40; width++ {
			spec.Positions = append(spec.Positions, devnet.Position{TickLower: -3 * width, TickUpper: 3 * width, Liquidity: big.NewInt(1e12)})
		}
		m.pools(spec) // which holds $123,000 of each
		for _, req := range []routing.Request{m.sell(name, "USDG", 115e3), m.buy("USDG", name, 115e3)} {
			m.execute(m.quote(req))
		}
		for _, req := range []routing.Request{m.sell(name, "USDG", 130e3), m.buy("USDG", name, 130e3)} {
			_, err := m.Quote(t.Context(), req)
			assert.ErrorIs(t, err, routing.ErrTooLarge)
		}
	}
}

func TestAnExactOutputThatCannotRunBackwardsStillTrades(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	m.listed = []uniswap.Pool{m.Pools["TSLA/WETH v3 3000"], m.Pools["ETH/USDG v4 500"]}
	q := m.quote(m.buy("USDG", "TSLA", 1000))
	assert.False(t, q.Plan.RunsBackward(m.Tokens["WETH"].Address))
	m.execute(q)
}

func TestImpactLeavesFeesOut(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	// Selling x into a constant-product pool with reserve r has an impact of x/(r+x), x being net of fees.
	full := []devnet.Position{devnet.FullRange(60, big.NewInt(100_000e6))}
	for name, hook := range map[string]common.Address{"BARE": {}, "TAKER": m.Hooks["fee"].Address, "FILLER": m.Hooks["input-fee"].Address} {
		m.pools(devnet.PoolSpec{A: m.token(name, devnet.Token{Decimals: 6}), B: m.tokens["USDG"], Fee: 10_000, TickSpacing: 60, Hook: hook, Positions: full})
		assert.InDelta(t, 4950.0/104_950, *m.quote(m.sell(name, "USDG", 5000)).Impact, 3e-4, name)
		assert.InDelta(t, 0.05, *m.quote(m.buy(name, "USDG", 5000)).Impact, 3e-4, name)
		assert.InDelta(t, 0, *m.quote(m.sell(name, "USDG", 1)).Impact, 3e-4, name)
	}

	coarse := devnet.PoolSpec{A: m.token("WHOLE", devnet.Token{}), B: m.tokens["USDG"], Fee: 10_000, TickSpacing: 60, Hook: m.Hooks["fee"].Address}
	coarse.Positions = []devnet.Position{devnet.FullRange(60, big.NewInt(100e6))}
	m.pools(coarse)
	assert.InDelta(t, 4950.0/104_950, *m.quote(m.sell("WHOLE", "USDG", 5000)).Impact, 1e-3, "a token with no decimals")

	m.only("custom-curve")
	req := m.sell("ETH", "ZOO", 1)
	req.Amount.SetUint64(100)
	assert.Nil(t, m.quote(req).Impact, "a hundred wei tell nothing about a hook's own curve")
}

func TestABargainInADustPoolIsNoImpact(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for _, usd := range []float64{1, 5, 100} {
		for _, req := range []routing.Request{m.sell("USDG", "ETH", usd), m.sell("USDG", "NVDA", usd), m.buy("USDG", "ETH", usd)} {
			q := m.quote(req)
			assert.Greater(t, float(q.AmountOut)*q.PriceOut.USD, 1.01*float(q.AmountIn)*q.PriceIn.USD, "the $1 pool is on the route")
			assert.Less(t, *q.Impact, 1e-3)
		}
	}
}

func TestBarredHooksAreLeftOutAndCosted(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	young := m.Hooks["young"].Address
	req := m.sell("USDG", "TSLA", 1000)
	free := m.quote(req)
	require.Contains(t, hooksOf(free), young)
	assert.Zero(t, free.Forgone.Sign())
	assert.Negative(t, free.BestUnhooked.Cmp(free.AmountOut))

	req.Bar = barAll
	barred := m.quote(req)
	assert.Empty(t, hooksOf(barred))
	assert.Contains(t, barred.Excluded, routing.Exclusion{Pool: m.Pools["TSLA/USDG young"], Reason: "not pinned"})
	assert.Equal(t, free.BestUnhooked, barred.AmountOut)
	assert.InEpsilon(t, float(free.AmountOut)-float(barred.AmountOut), float(barred.Forgone), 0.01)

	req.Bar = nil
	survey, err := m.Survey(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, free.Block, survey.Block())
	assert.Contains(t, survey.Hooked(), m.Pools["TSLA/USDG young"])
	require.NoError(t, survey.Sample(t.Context()))
	late, err := survey.Quote(t.Context(), routing.Findings{Bar: barAll})
	require.NoError(t, err)
	assert.Equal(t, barred.Plan, late.Plan)
}

func TestIntermediatesAreLimited(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	m.pools(devnet.PoolSpec{A: m.token("FAR", devnet.Token{Decimals: 18}), B: m.tokens["HOSTILE"], Fee: 3000, DepthUSD: 1e5})
	req := m.sell("USDG", "FAR", 100)
	_, err := m.Quote(t.Context(), req)
	require.ErrorIs(t, err, routing.ErrNoRoute)

	req.ExtraVia = []common.Address{m.tokens["HOSTILE"].Address}
	m.execute(m.quote(req))

	req = m.sell("USDG", "MEME", 100)
	req.Via = func(token common.Address, _ bool) bool { return token != m.tokens["NVDA"].Address }
	_, err = m.Quote(t.Context(), req)
	require.ErrorIs(t, err, routing.ErrNoRoute)
}

func TestATokenThatTaxesIsRefusedByNameOrAvoided(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	inV3 := m.token("TAX3", devnet.Token{Decimals: 18, TaxBps: 100})
	m.pools(devnet.PoolSpec{A: m.tokens["TAX"], B: m.tokens["USDG"], Fee: 100, DepthUSD: 1e5, Premium: 0.03})
	for name, req := range map[string]routing.Request{"buy": m.sell("ETH", "TAX", 100), "sell": m.buy("TAX", "USDG", 100)} {
		_, err := m.Quote(t.Context(), req)
		require.ErrorIs(t, err, routing.ErrTransferTax, name)
		assert.ErrorContains(t, err, text.Hex(m.tokens["TAX"].Address)+" arrives 5% off")
	}

	req := m.sell("ETH", "USDG", 100)
	req.ExtraVia = []common.Address{m.tokens["TAX"].Address}
	q := m.quote(req)
	for _, leg := range q.Plan.Legs {
		assert.NotEqual(t, m.tokens["TAX"].Address, leg.CurrencyOut())
	}

	m.pools(devnet.PoolSpec{Protocol: uniswap.V3, A: inV3, B: m.tokens["USDG"], Fee: 3000, DepthUSD: 1e5})
	_, err := m.Quote(t.Context(), m.sell("USDG", "TAX3", 100))
	assert.ErrorIs(t, err, routing.ErrTransferTax)
}

func TestQuoteErrorsNameTheCause(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	with := func(req routing.Request, change func(*routing.Request)) routing.Request {
		change(&req)
		return req
	}
	usual := m.sell("ETH", "USDG", 10)
	for want, req := range map[string]routing.Request{
		"above zero":                      with(usual, func(r *routing.Request) { r.Amount = new(big.Int) }),
		"above 2^127-1":                   with(usual, func(r *routing.Request) { r.Amount = new(big.Int).Lsh(r.Amount, 200) }),
		"are the same":                    m.sell("USDG", "USDG", 10),
		"too small":                       with(usual, func(r *routing.Request) { r.Amount = big.NewInt(1000) }),
		"no working pools":                with(usual, func(r *routing.Request) { r.TokenOut = common.HexToAddress("0xdead") }),
		"every sample swap fails in pool": m.sell("HONEY", "USDG", 10),
		"cannot fill the whole amount":    m.buy("USDG", "MEME", 1e9),
		"no route without hook " + text.Hex(m.Hooks["fee"].Address) + ": not pinned": with(
			m.sell("ETH", "HOOKED", 10), func(r *routing.Request) { r.Bar = barAll }),
	} {
		_, err := m.Quote(t.Context(), req)
		assert.ErrorContains(t, err, want)
	}
}
