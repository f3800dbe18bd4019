package routing_test

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

func TestHooksAreQuotedAsATransactionMeetsThem(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for _, name := range []string{
		"fee", "input-fee", "dynamic", "custom-curve", "oz-hook-fee", "oz-dynamic-fee",
		"gas-price", "origin", "gas-left", "router-sender", "size",
	} {
		t.Run(name, func(t *testing.T) {
			m.t = t
			m.only(name)
			for _, req := range []routing.Request{m.sell("ETH", "ZOO", 20e3), m.buy("ZOO", "ETH", 500)} {
				req.Via = func(common.Address, bool) bool { return false }
				q := m.quote(req)
				assert.Nil(t, q.BestUnhooked)
				m.execute(q)
			}
		})
	}
}

func TestABrokenPoolCostsOnlyItself(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	req := m.sell("ZOO", "ETH", 50e3)
	m.only("plain", "v4 3000")
	want := m.quote(req)

	broken := []string{"gas-burner", "huge-revert", "closed", "hook-data", "sell-block", "sell-gas"}
	m.only(append(broken, "plain", "v4 3000")...)
	counts := m.traffic(func() { assert.Equal(t, want.Plan, m.quote(req).Plan) })
	assert.Equal(t, 3, counts.RoundTrips)

	m.only(broken...)
	_, err := m.Quote(t.Context(), req)
	assert.ErrorIs(t, err, routing.ErrNoRoute)
}

func TestTheWholeZooAtOnce(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	req := m.sell("USDG", "ZOO", 300e3)
	req.Bar = func(p uniswap.Pool) string {
		if p.Key.Hooks == m.Hooks["one-in-ten"].Address {
			return "its price depends on the block"
		}
		return ""
	}
	q := m.quote(req)
	assert.Greater(t, len(hooksOf(q)), 5)
	m.execute(q)
}

func TestHookedPoolsWithNoLiquidityAndNoMeaningfulPriceChain(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	hook := m.ownHook("WalletHook", uniswap.BeforeSwap|uniswap.BeforeSwapReturnDelta)
	a, b := m.token("A", devnet.Token{Decimals: 6}), m.token("B", devnet.Token{Decimals: 6})
	usdg := m.tokens["USDG"]
	for _, token := range []devnet.Token{a, b, usdg} {
		require.NoError(t, m.Mint(t.Context(), token.Address, hook, token.Worth(1e6)))
	}
	m.pools(devnet.PoolSpec{A: a, B: b, Hook: hook, Premium: 1e6}, devnet.PoolSpec{A: b, B: usdg, Hook: hook, Premium: 1e6})
	// The second hop takes from the PoolManager what the first has just paid in.
	require.NoError(t, m.Mint(t.Context(), b.Address, m.Profile.Contracts.PoolManager.Address, b.Worth(1e4)))

	req := m.sell("A", "USDG", 1000)
	req.ExtraVia = []common.Address{b.Address}
	var q *routing.Quote
	assert.Equal(t, 3, m.traffic(func() { q = m.quote(req) }).RoundTrips)
	assert.Equal(t, req.Amount, q.AmountOut)
	assert.InEpsilon(t, 1e-6, q.PriceIn.USD, 1e-6)
	assert.InDelta(t, 0, *q.Impact, 1e-6)
	m.execute(q)
}

func TestAHookThatStraysFromItsSamplesLosesToAStandIn(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	token, hook := m.token("T", devnet.Token{Decimals: 6}), m.ownHook("RoundHook", uniswap.BeforeSwap)
	m.pools(
		devnet.PoolSpec{A: token, B: m.tokens["USDG"], Fee: uniswap.DynamicFee, Hook: hook, DepthUSD: 1e6},
		devnet.PoolSpec{A: token, B: m.tokens["USDG"], Fee: 100, DepthUSD: 3e6},
	)
	req := m.sell("T", "USDG", 1)
	req.Amount.SetUint64(1 << 36)
	q := m.quote(req)
	assert.Len(t, q.Plan.Legs, 1, "the samples favour a split, whose parts are not round")
	m.execute(q)
}

func TestPoolsThatShareAHooksStateAreQuotedExactly(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	hook := m.ownHook("CountingHook", uniswap.BeforeSwap)
	a, b := m.token("A", devnet.Token{Decimals: 18}), m.token("B", devnet.Token{Decimals: 18})
	spec := func(t devnet.Token, spacing int32, depth float64) devnet.PoolSpec {
		return devnet.PoolSpec{A: t, B: m.tokens["USDG"], Fee: uniswap.DynamicFee, TickSpacing: spacing, Hook: hook, DepthUSD: depth}
	}
	m.pools(spec(a, 60, 2e6), spec(a, 10, 1e6), spec(b, 60, 1e6))
	for _, req := range []routing.Request{m.sell("A", "USDG", 50e3), m.sell("A", "B", 50e3), m.buy("A", "B", 50e3)} {
		m.execute(m.quote(req))
	}

	// The first plan uses the hook twice and fails. The next is still a split.
	m.pools(devnet.PoolSpec{A: a, B: m.tokens["USDG"], Fee: 100, DepthUSD: 1e6})
	q := m.quote(m.sell("A", "USDG", 50e3))
	assert.Len(t, q.Plan.Legs, 2)
	m.execute(q)
}
