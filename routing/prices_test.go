package routing_test

import (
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

func (m *market) price(name string, bar func(uniswap.Pool) string) (usd float64, p routing.Price) {
	prices, err := m.Prices(m.t.Context(), []common.Address{m.tokens[name].Address}, bar)
	require.NoError(m.t, err)
	return prices[0].USD * math.Pow10(int(m.tokens[name].Decimals)), prices[0]
}

func TestThirtyPricesTakeTwoRoundTrips(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	names := []string{"ETH", "WETH", "USDG", "NVDA", "AAPL", "TSLA", "MEME", "HOOKED", "PROXIED", "ZOO"}
	var specs []devnet.PoolSpec
	for i := range 20 {
		name := fmt.Sprint("T", i)
		specs = append(specs, devnet.PoolSpec{
			A: m.token(name, devnet.Token{Decimals: uint8(4 + i), USD: float64(i + 1)}), B: m.tokens[names[i%10]],
			Fee: 3000, DepthUSD: 1e5, Hook: []common.Address{{}, m.Hooks["fee"].Address, m.Hooks["input-fee"].Address}[i%3],
		})
		names = append(names, name)
	}
	m.pools(specs...)
	var tokens []common.Address
	for _, name := range names {
		tokens = append(tokens, m.tokens[name].Address)
	}

	counts := m.traffic(func() {
		prices, err := m.Prices(t.Context(), tokens, nil)
		require.NoError(t, err)
		for i, p := range prices {
			token := m.tokens[names[i]]
			assert.Equal(t, token.Address, p.Token)
			assert.InEpsilon(t, token.USD, p.USD*math.Pow10(int(token.Decimals)), 0.01, names[i])
			assert.LessOrEqual(t, len(p.Hops), 3)
		}
	})
	assert.Equal(t, 2, counts.RoundTrips)
}

func TestADustPoolSetsNoPrice(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	token, usdg := m.token("T", devnet.Token{Decimals: 6}), m.tokens["USDG"]
	// A range two ticks wide shows a hundred times the liquidity of the real market, for a few dollars.
	narrow := func(fee uint32, tick int32) devnet.PoolSpec {
		root, _ := big.NewFloat(math.Pow(1.0001, float64(tick)/2) * 0x1p96).Int(nil)
		return devnet.PoolSpec{A: token, B: usdg, Fee: fee, TickSpacing: 1, SqrtPriceX96: root,
			Positions: []devnet.Position{{TickLower: tick - 1, TickUpper: tick + 1, Liquidity: big.NewInt(1e11)}}}
	}
	m.pools(
		narrow(1, 40_000), narrow(2, -40_000),
		devnet.PoolSpec{A: token, B: usdg, Fee: 3, Premium: -0.999, DepthUSD: 5},
		devnet.PoolSpec{A: token, B: usdg, Fee: 4, Premium: -0.999, DepthUSD: 5, Hook: m.Hooks["plain"].Address},
		devnet.PoolSpec{A: token, B: usdg, Fee: 900_000, Premium: 5, DepthUSD: 1e6},
	)
	usd, price := m.price("T", nil)
	assert.Zero(t, usd)
	assert.Empty(t, price.Hops)

	m.pools(devnet.PoolSpec{A: token, B: usdg, Fee: 3000, Positions: []devnet.Position{devnet.FullRange(60, big.NewInt(1e9))}})
	usd, _ = m.price("T", nil)
	assert.InEpsilon(t, 1, usd, 1e-9)
}

func TestHooksSetPricesOnlyInTheOpen(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	usd, price := m.price("HOOKED", nil)
	assert.InEpsilon(t, 0.5, usd, 0.01)
	assert.Equal(t, m.Hooks["fee"].Address, price.Hops[0].Pool.Key.Hooks)

	usd, _ = m.price("HOOKED", barAll)
	assert.Zero(t, usd)
	usd, _ = m.price("HONEY", nil)
	assert.Zero(t, usd, "what cannot be sold has no price")

	m.pools(devnet.PoolSpec{A: m.tokens["MEME"], B: m.tokens["USDG"], Hook: m.Hooks["plain"].Address, Premium: -0.99, DepthUSD: 1e7})
	usd, _ = m.price("MEME", nil)
	assert.InEpsilon(t, 0.002, usd, 0.01, "a solid market without hooks wins")

	m.only("custom-curve")
	usd, _ = m.price("ZOO", nil)
	assert.InEpsilon(t, 2, usd, 0.002)
}
