package explorer_test

import (
	"net/url"
	"path/filepath"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func TestSearchAmongNamesakes(t *testing.T) {
	t.Parallel()
	profile, path := chain.Robinhood(), filepath.Join(t.TempDir(), "index.db")
	index, err := store.Open(t.Context(), path, profile)
	require.NoError(t, err)
	defer index.Close()

	batch := &ingest.Batch{Range: store.Range{From: profile.StartBlock, To: profile.StartBlock}, Streams: []store.Stream{store.V4Pools}}
	open := func(a, b common.Address) string {
		pool := uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{Currency0: a, Currency1: b, Fee: 3000, TickSpacing: 60}}
		batch.Pools = append(batch.Pools, ingest.NewPool{Pool: pool, Block: profile.StartBlock})
		return "/pools/" + pool.String()
	}
	var tokens []store.Token
	add := func(symbol, name string, isStock bool) common.Address {
		address := common.Address{1, byte(len(tokens))}
		tokens = append(tokens, store.Token{Address: address, Symbol: symbol, Name: name, Decimals: 18, IsStock: isStock})
		return address
	}
	var eth common.Address
	var ofPepes []string
	for range 10 {
		ofPepes = append(ofPepes, open(eth, add("PEPE", "Pepe", false)))
	}
	between := open(tokens[8].Address, tokens[9].Address)
	for range 30 {
		open(eth, add("STOCK", "Communications • Robinhood Token", true))
	}
	cat, robin := open(eth, add("CAT", "Cat", false)), open(eth, add("ROBIN", "Robin", false))
	tokens = append(tokens, store.Token{Address: profile.Contracts.WETH.Address, Symbol: "WETH", Decimals: 18})
	require.NoError(t, ingest.Into(index).Apply(t.Context(), batch))
	require.NoError(t, ingest.Into(index).SaveTokens(t.Context(), profile.StartBlock, tokens, nil))

	s := serve(t, path, profile)
	for query, want := range map[string][]string{
		"PEPE/PEPE": {between}, "pepe/ETH": ofPepes, "CAT/ETH": {cat}, "WETH/ROBIN": {robin}, "CAT/CAT": nil, "ETH/ETH": nil,
	} {
		assert.ElementsMatch(t, want, s.get(t, "/search?q="+url.QueryEscape(query)).matches(poolLink), query)
	}
	assert.Contains(t, s.get(t, "/search?q=robin").words(), "ROBIN Robin", "every Stock Token's name holds that word")
}
