package store_test

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func TestCandidatesStandOutAmongThousandsOfDeadPools(t *testing.T) {
	busy, quietButDeep, justInTime := v4(eth, usdg, 1, eth), v4(weth, usdg, 2, eth), v4(eth, usdg, 3, hookA)
	logs := []any{created(busy, 1), created(quietButDeep, 1), created(justInTime, 1), created(v3Pool, 1), swap(busy, 2, "1", "-1", 1)}
	surveys := []ingest.Survey{
		{PoolID: busy.ID(), Liquidity: 1e12, Tick: -200_000}, {PoolID: quietButDeep.ID(), Liquidity: 1e16, Tick: -200_010},
	}
	for i := range uint32(6000) {
		junk := v4(eth, usdg, 100+i, eth)
		survey := ingest.Survey{Liquidity: 1e3, Tick: -200_000}
		switch {
		case i < 10:
			survey = ingest.Survey{Liquidity: 1e20, Tick: 500_000}
		case i < 100:
			junk.Key.Fee, survey.Liquidity = 900_000+i, 1e20
		}
		survey.PoolID = junk.ID()
		logs, surveys = append(logs, created(junk, 10+uint64(i))), append(surveys, survey)
	}
	x := newIndex(t)
	x.advance(0, 7000, logs...)
	require.NoError(t, x.SaveSurveys(t.Context(), surveys))

	pools, err := x.PairPools(t.Context(), weth, usdg, 2)
	require.NoError(t, err)
	var got []uniswap.Pool
	for _, pool := range pools {
		got = append(got, pool.Pool)
	}
	assert.ElementsMatch(t, []uniswap.Pool{busy, quietButDeep, justInTime, v3Pool, v4(eth, usdg, 6099, eth)}, got)

	pools, total, err := x.Pools(t.Context(), store.PoolFilter{Token: &eth, Limit: 3})
	require.NoError(t, err)
	assert.Equal(t, 6002, total)
	require.Len(t, pools, 3)
	assert.Equal(t, store.Pool{Pool: busy, CreatedBlock: 1, Swaps: 1, RecentSwaps: 1, Liquidity: 1e12}, pools[0])

	pools, total, err = x.Pools(t.Context(), store.PoolFilter{Token: &usdg, Hook: &hookA, Limit: 3})
	require.NoError(t, err)
	assert.Equal(t, 1, total)
	assert.Equal(t, justInTime, pools[0].Pool)

	pool, found, err := x.Pool(t.Context(), v3Pool.ID())
	require.NoError(t, err)
	assert.True(t, found)
	assert.Equal(t, v3Pool, pool.Pool)
}

func TestPartnersAndTokenSearch(t *testing.T) {
	withStock := v4(meme, stock, 1, eth)
	x := newIndex(t)
	x.advance(0, 10, created(v4(meme, otherMeme, 1, eth), 1), created(v4(meme, weth, 1, eth), 1), created(withStock, 1), swap(withStock, 2, "1", "-1", 1))
	due, err := x.TokensDue(t.Context(), 10)
	require.NoError(t, err)
	assert.ElementsMatch(t, []common.Address{usdg, weth, meme, stock}, due, "hubs and busy tokens first")
	require.NoError(t, x.SaveTokens(t.Context(), 10, []store.Token{
		{Address: stock, Symbol: "NVDA", Name: "NVIDIA • Robinhood Token", IsStock: true}, {Address: meme, Symbol: "nvda", Name: "100% real"},
	}, []common.Address{otherMeme}))

	partners, err := x.Partners(t.Context(), meme, 10)
	require.NoError(t, err)
	assert.Equal(t, []store.Partner{{Token: stock, Hub: true, RecentSwaps: 1}, {Token: eth, Hub: true}, {Token: otherMeme}}, partners)

	for query, want := range map[string][]common.Address{
		"Nvda": {stock, meme}, "nvidia": {stock}, "nvidia • robinhood token": {stock}, "vda": {stock}, "robin": nil, "dia": nil,
		"100%": {meme}, "%": nil, meme.Hex(): {meme},
	} {
		tokens, err := x.FindTokens(t.Context(), query, 10)
		require.NoError(t, err)
		var got []common.Address
		for _, token := range tokens {
			got = append(got, token.Address)
		}
		assert.Equal(t, want, got, query)
	}
	_, found, err := x.Token(t.Context(), otherMeme)
	require.NoError(t, err)
	assert.False(t, found)
}
