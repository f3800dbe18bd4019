package routing_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// launch is the terms of a pool between ETH and a new token, on a hook of its own.
type launch struct {
	buyBps, sellBps, lpFee, refuses int
	quotaUSD, dumpsUSD              float64
	dumpsLast, dumpsAlways          bool
	storesFee, oncePerBlock         bool
	// gap leaves so many ticks without liquidity between the price and what a purchase gets.
	gap int32
	// justInTimeUSD is what the hook offers each purchase within 1% of the price.
	justInTimeUSD float64
	// evenUSD gives the pool so much on each side, over the full range.
	evenUSD float64
}

func (m *market) launch(name string, l launch) uniswap.Pool {
	ctx, eth := m.t.Context(), m.tokens["ETH"]
	artifact, err := devnet.Compile(ctx, "testdata/Launchpad.sol:LaunchpadHook")
	require.NoError(m.t, err)
	hook, err := m.Deploy(ctx, m.HookAddress(uniswap.BeforeSwap|uniswap.AfterSwap|uniswap.AfterSwapReturnDelta), artifact)
	require.NoError(m.t, err)
	token := m.token(name, devnet.Token{Decimals: 18, USD: 2})
	require.NoError(m.t, m.Mint(ctx, token.Address, hook, token.Worth(1e6)))
	require.NoError(m.t, m.Transact(ctx, hook, "set(uint256,uint256,uint256,uint256,uint256,uint256,bool,bool)",
		l.buyBps, l.sellBps, l.lpFee, eth.Worth(l.quotaUSD), l.refuses, token.Worth(l.dumpsUSD), l.dumpsLast, l.dumpsAlways))
	require.NoError(m.t, m.Transact(ctx, hook, "setManner(bool,bool)", l.storesFee, l.oncePerBlock))
	spec := devnet.PoolSpec{A: eth, B: token, Fee: 3000, TickSpacing: 60, Hook: hook, DepthUSD: 1e6}
	if l.lpFee > 0 {
		spec.Fee = uniswap.DynamicFee
	}
	if l.justInTimeUSD > 0 {
		root := math.Sqrt(float(token.Worth(1)) / float(eth.Worth(1)))
		liquidity, _ := big.NewFloat(float(token.Worth(l.justInTimeUSD)) / (root * 0.005)).Int(nil)
		require.NoError(m.t, m.Transact(ctx, hook, "setJustInTime(int256)", liquidity))
		spec.TickSpacing = 1
	}
	if l.evenUSD > 0 {
		liquidity, _ := big.NewFloat(math.Sqrt(float(token.Worth(l.evenUSD)) * float(eth.Worth(l.evenUSD)))).Int(nil)
		spec.DepthUSD, spec.Positions = 0, []devnet.Position{devnet.FullRange(spec.TickSpacing, liquidity)}
	}
	if l.gap > 0 {
		tick := int32(math.Log(float(token.Worth(1))/float(eth.Worth(1))) / math.Log(1.0001))
		spec.Positions[0].TickUpper = (tick - l.gap) / 60 * 60
	}
	return m.pools(spec)[0]
}

// assertFees checks fees in basis points. A hook that adds its fee to an exact output's input keeps a little less of the sum.
func assertFees(t *testing.T, q *routing.Quote, lp, hook float64, name string) {
	require.NotNil(t, q.Fees, name)
	assert.InDelta(t, lp, q.Fees.LP*1e4, 0.5, name)
	if got := q.Fees.Hook * 1e4; !q.Plan.ExactOutput || got < hook/(1+hook/1e4)-0.5 || got > hook+0.5 {
		assert.InDelta(t, hook, got, 0.5, name)
	}
	assert.InDelta(t, 1-(1-q.Fees.LP)*(1-q.Fees.Hook), q.Fees.Total, 2e-6, name)
}

func TestFeesAreMeasuredHoweverTheyAreTaken(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	direct := func(req routing.Request) *routing.Quote {
		req.Via = func(common.Address, bool) bool { return false }
		return m.quote(req)
	}
	for name, want := range map[string][2]float64{
		"v4 3000": {30, 0}, "fee": {5, 25}, "input-fee": {5, 50}, "dynamic": {4, 0}, "oz-dynamic-fee": {15, 0}, "custom-curve": {0, 30},
	} {
		m.only(name)
		for _, req := range []routing.Request{m.sell("ETH", "ZOO", 5), m.sell("ZOO", "ETH", 100e3), m.buy("ETH", "ZOO", 500)} {
			assertFees(t, direct(req), want[0], want[1], fmt.Sprint(name, req.Amount))
		}
	}
	m.only("size")
	large := direct(m.sell("ETH", "ZOO", 100e3))
	assertFees(t, large, 5, 800, "a fee on large swaps")
	assertFees(t, direct(m.sell("ETH", "ZOO", 10)), 5, 0, "which small ones do not pay")
	assert.Less(t, *large.Impact, 0.06, "and which is no impact")

	for name, l := range map[string]launch{
		"ANTI-SNIPE":    {buyBps: 7900, sellBps: 100},
		"DYNAMIC":       {buyBps: 105, sellBps: 105, lpFee: 10_000},
		"DUMPS-FIRST":   {buyBps: 20, sellBps: 20, dumpsUSD: 30e3},
		"DUMPS-LAST":    {buyBps: 20, sellBps: 20, dumpsUSD: 30e3, dumpsLast: true},
		"DYNAMIC-DUMPS": {buyBps: 20, sellBps: 20, lpFee: 10_000, dumpsUSD: 30e3},
	} {
		m.launch(name, l)
		lp := float64(max(l.lpFee, 3000)) / 100
		assertFees(t, direct(m.sell("ETH", name, 200)), lp, float64(l.buyBps), name+" bought")
		assertFees(t, direct(m.buy("ETH", name, 200)), lp, float64(l.buyBps), name+" bought exactly")
		assertFees(t, direct(m.sell(name, "ETH", 2000)), lp, float64(l.sellBps), name+" sold")
	}

	m.listed = append(m.listed[:0:0], m.Pools["ETH/USDG v4 3000"], m.Pools["ETH/HOOKED fee"])
	q := m.quote(m.sell("HOOKED", "USDG", 100))
	assertFees(t, q, 1e4*(1-0.997*0.997*0.9995), 25, "two hops, one with a protocol fee")
	assert.InDeltaSlice(t, []float64{0.0025, 0}, q.Fees.HookByLeg, 1e-9)
}

func TestAHooksOwnSwapsAndLiquidityAreNoFeeAndHideNone(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for name, c := range map[string]struct {
		launch
		sells                              bool
		usd, lpBps, hookBps, impact, shift float64
	}{
		"ONCE-FIRST":    {launch: launch{sellBps: 20, dumpsUSD: 30e3}, sells: true, usd: 200, hookBps: 20, shift: 0.11},
		"ONCE-FOR-BUYS": {launch: launch{buyBps: 20, dumpsUSD: 30e3}, usd: 200, hookBps: 20},
		"ALWAYS-LAST":   {launch: launch{sellBps: 800, dumpsUSD: 50e3, dumpsLast: true, dumpsAlways: true}, sells: true, usd: 200, hookBps: 800},
		"ALWAYS-BACK":   {launch: launch{buyBps: 20, dumpsUSD: 50e3, dumpsLast: true, dumpsAlways: true}, usd: 200, hookBps: 20},
		"ALWAYS-FIRST":  {launch: launch{dumpsUSD: 30e3, dumpsAlways: true}, sells: true, usd: 200, hookBps: 1097},
		"STORED-FEE":    {launch: launch{sellBps: 20, lpFee: 10_000, storesFee: true}, sells: true, usd: 200, lpBps: 100, hookBps: 20},
		"STORED-DUMPS":  {launch: launch{sellBps: 20, lpFee: 10_000, storesFee: true, dumpsUSD: 5e3}, sells: true, usd: 200, lpBps: 150, hookBps: 20, shift: 0.0194},
		"GAP":           {launch: launch{buyBps: 20, gap: 2000}, usd: 200, hookBps: 20},
		"GAP-ONCE":      {launch: launch{buyBps: 20, gap: 2000, oncePerBlock: true}, usd: 200, hookBps: 20},
		"JIT":           {launch: launch{buyBps: 20, justInTimeUSD: 1e5}, usd: 200, hookBps: 20},
		"JIT-RUNS-OUT":  {launch: launch{buyBps: 300, justInTimeUSD: 1000}, usd: 1060, hookBps: 300, impact: 0.008},
	} {
		if c.evenUSD = 500e3; c.justInTimeUSD > 0 {
			c.evenUSD = 1000
		}
		m.launch(name, c.launch)
		req := m.sell("ETH", name, c.usd)
		if c.sells {
			req = m.sell(name, "ETH", c.usd)
		}
		req.Via = func(common.Address, bool) bool { return false }
		q := m.quote(req)
		require.NotNil(t, q.Fees, name)
		assert.InDelta(t, c.hookBps, q.Fees.Hook*1e4, 1+c.hookBps/200, name)
		assert.InDelta(t, cmp.Or(c.lpBps, 30), q.Fees.LP*1e4, 0.01, name)
		assert.InDelta(t, c.impact, *q.Impact, 0.002, name)
		assert.InDelta(t, c.shift, q.HookShift, 0.002, name)
		m.execute(q)
	}
}

func TestTheSearchFindsTheBestRouteWithinTheFeeLimit(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	via, coin, usdg := m.token("VIA", devnet.Token{Decimals: 18, IsStock: true}), m.token("COIN", devnet.Token{Decimals: 18}), m.tokens["USDG"]
	cheapVia, cheapCoin := via, coin
	cheapVia.USD, cheapCoin.USD = 0.9, 0.7
	m.listed = nil
	pools := m.pools(
		devnet.PoolSpec{A: usdg, B: cheapCoin, Fee: 100_000, TickSpacing: 60, DepthUSD: 1e7},
		devnet.PoolSpec{A: usdg, B: cheapVia, Fee: 25_000, TickSpacing: 60, DepthUSD: 1e7},
		devnet.PoolSpec{A: usdg, B: via, Fee: 500, DepthUSD: 1e7},
		devnet.PoolSpec{A: via, B: coin, Fee: 30_000, TickSpacing: 60, DepthUSD: 1e7},
	)
	req := m.sell("USDG", "COIN", 100)
	for limit, first := range map[float64]uniswap.Pool{0.1: pools[0], 0.06: pools[1], 0.05: pools[2]} {
		req.MaxFee = &limit
		assert.Equal(t, first, m.quote(req).Plan.Legs[0].Pool, limit)
	}
	req.MaxFee = new(0.03)
	_, err := m.Quote(t.Context(), req)
	require.ErrorContains(t, err, "more than the limit on fees")
	req.LastResort = true
	assert.InDelta(t, 0.1, m.quote(req).Fees.Total, 0)
}

func TestARefusedLaunchStillChecksAStrangersPool(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for name, c := range map[string]struct {
		launch
		barred, checks bool
	}{
		"ANTI-SNIPE": {launch{buyBps: 7900, evenUSD: 500e3, gap: 1}, false, true},
		"UNTRUSTED":  {launch{buyBps: 100, evenUSD: 5e3, gap: 1}, true, true},
		"BOTH":       {launch{buyBps: 7900, evenUSD: 5e3, gap: 1, refuses: 1}, true, true},
		"UNBACKED":   {launch{evenUSD: 10, justInTimeUSD: 1e5}, true, false},
	} {
		m.launch(name, c.launch)
		bait := m.tokens[name]
		bait.USD *= 50
		pool := m.pools(devnet.PoolSpec{A: m.tokens["ETH"], B: bait, Fee: 3000, DepthUSD: 1e5})[0]
		for _, req := range []routing.Request{m.sell("ETH", name, 100), m.buy("ETH", name, 2)} {
			req.MaxFee = new(0.05)
			req.Bar = func(p uniswap.Pool) string { return map[bool]string{true: "new"}[c.barred && p.Hooked()] }
			q := m.quote(req)
			require.Equal(t, pool, q.Plan.Legs[len(q.Plan.Legs)-1].Pool, name)
			assert.Equal(t, c.checks, q.ReferenceOut.Checked, name)
			assert.Equal(t, c.checks, q.ReferenceOut.USD*1e18 < 2/0.2, "%s: no more than the launch asks, fee included", name)
		}
	}
}

func TestPoolsThatRefuseSomeSwaps(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for name, req := range map[string]func(in, out string, usd float64) routing.Request{"NAMES-OUTPUT": m.sell, "NAMES-INPUT": m.buy} {
		deep := m.launch(name, launch{buyBps: 100, refuses: map[string]int{"NAMES-OUTPUT": 1, "NAMES-INPUT": 2}[name]})
		m.pools(devnet.PoolSpec{A: m.tokens["ETH"], B: m.tokens[name], Fee: 3000, DepthUSD: 400})
		for _, in := range []string{"ETH", "USDG"} {
			ask := req(in, name, 100)
			ask.Slippage = 0.005
			var q *routing.Quote
			assert.Equal(t, 3, m.traffic(func() { q = m.quote(ask) }).RoundTrips)
			require.NotEqual(t, ask.ExactOutput, q.Plan.ExactOutput, name)
			assert.Contains(t, hooksOf(q), deep.Key.Hooks)
			if ask.ExactOutput {
				assert.InDelta(t, 1.005, float(q.AmountOut)/float(ask.Amount), 0.002)
			} else {
				assert.InDelta(t, 0.995, float(q.AmountIn)/float(ask.Amount), 0.002)
			}
			m.execute(q)
		}
	}

	quota := m.launch("QUOTA", launch{quotaUSD: 300})
	_, err := m.Quote(t.Context(), m.sell("ETH", "QUOTA", 1000))
	require.ErrorIs(t, err, routing.ErrTooLarge)
	m.pools(devnet.PoolSpec{A: m.tokens["ETH"], B: m.tokens["QUOTA"], Fee: 30_000, TickSpacing: 60, DepthUSD: 1e6})
	q := m.quote(m.sell("ETH", "QUOTA", 1000))
	assert.Contains(t, hooksOf(q), quota.Key.Hooks, "it takes what its quota allows")
	m.execute(q)
}

func TestAHighFeeDoesNotUnpriceADeepPool(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	token := m.token("T", devnet.Token{Decimals: 18, USD: 2})
	m.pools(devnet.PoolSpec{A: token, B: m.tokens["USDG"], Fee: 220_000, TickSpacing: 60, DepthUSD: 1e6})
	m.launch("HOOK", launch{buyBps: 5000, sellBps: 5000})
	for _, name := range []string{"T", "HOOK"} {
		usd, _ := m.price(name, nil)
		assert.InEpsilon(t, 2, usd, 0.01, name)
	}
	m.pools(devnet.PoolSpec{A: token, B: m.tokens["USDG"], Fee: 3000, Premium: 0.1, DepthUSD: 1e5})
	usd, _ := m.price("T", nil)
	assert.InEpsilon(t, 2.2, usd, 0.01, "but it yields to a pool that arbitrage holds")
}

func TestOtherPoolsCheckAPriceOnlyIfTheyAreDeep(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	coin := m.token("COIN", devnet.Token{Decimals: 6})
	m.pools(devnet.PoolSpec{A: coin, B: m.tokens["USDG"], Fee: 3000, DepthUSD: 1e6})
	cheap, req := coin, m.sell("USDG", "COIN", 100)
	cheap.USD = 0.5
	listed := len(m.listed)
	for _, c := range []struct {
		fee     uint32
		depth   float64
		checked bool
		usd     float64
	}{{100, 200, false, 1}, {500, 20e3, false, 1}, {600_000, 1e6, true, 1}, {200_000, 1e6, true, 0.625}, {3000, 1e6, true, 0.5}} {
		m.listed = m.listed[:listed:listed]
		pool := m.pools(devnet.PoolSpec{A: cheap, B: m.tokens["NVDA"], Fee: c.fee, TickSpacing: 60, DepthUSD: c.depth})[0]
		req.Via = func(token common.Address, _ bool) bool { return token != m.tokens["NVDA"].Address }
		q := m.quote(req)
		assert.Equal(t, []bool{c.checked, c.checked}, []bool{q.ReferenceOut.Checked, q.PriceChecked}, pool)
		assert.InEpsilon(t, c.usd, q.ReferenceOut.USD*1e6, 0.01)
	}
}
