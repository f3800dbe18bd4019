package routing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

func TestDiscoverFindsPoolsCreatedOrTradedLately(t *testing.T) {
	m := newMarket(t, fakechain.Official())
	require.NoError(t, m.Mine(t.Context(), 1))
	start, err := m.Head(t.Context())
	require.NoError(t, err)
	created := m.pools(
		devnet.PoolSpec{A: m.tokens["AAPL"], B: m.tokens["TSLA"], Fee: 500},
		devnet.PoolSpec{A: m.tokens["AAPL"], B: m.tokens["TSLA"], Fee: 500, Protocol: uniswap.V3},
	)
	// The PositionManager knows the key of the first, and only an old log has that of the second.
	listed, unlisted := m.Pools["ETH/USDG v4 500"], m.Pools["ETH/HOOKED fee"]
	for _, p := range []uniswap.Pool{listed, listed, unlisted} {
		_, err := m.Swap(t.Context(), p, true, m.tokens["ETH"].Worth(10))
		require.NoError(t, err)
	}
	head, err := m.Head(t.Context())
	require.NoError(t, err)

	m.listed = nil
	req := m.sell("USDG", "HOOKED", 100)
	_, err = m.Quote(t.Context(), req)
	require.ErrorIs(t, err, routing.ErrNoRoute)

	require.NoError(t, m.Discover(t.Context(), head.Number.Uint64()-start.Number.Uint64()))
	swaps := map[uniswap.Pool]int64{}
	for _, p := range m.ExtraPools() {
		swaps[p.Pool] = p.Swaps
		assert.Equal(t, routing.SourceScan, p.Source)
	}
	assert.Equal(t, map[uniswap.Pool]int64{listed: 2, unlisted: 1, created[0]: 0, created[1]: 0}, swaps)
	m.execute(m.quote(req))
}

func TestExtraPoolsServeWithoutAnIndex(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	m.Router = routing.New(m.client, m.Profile, nil)
	missing := m.Pools["ETH/USDG v4 500"]
	missing.Key.Fee++
	m.AddPools(routing.ExtraPool{Pool: missing, Swaps: 9}, routing.ExtraPool{Pool: m.Pools["ETH/USDG v4 500"]}, routing.ExtraPool{Pool: missing})
	assert.Len(t, m.ExtraPools(), 2)
	m.execute(m.quote(m.sell("ETH", "USDG", 100)))
}
