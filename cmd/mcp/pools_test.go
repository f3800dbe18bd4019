package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
)

func onChain(t *testing.T, c *devnet.Chain) cmdtest.Env {
	return cmdtest.NewEnv(t).With("HOOKLINE_CHAIN_FILE=" + devnettest.ProfileFile(t, c))
}

func address(c *devnet.Chain, token string) string { return text.Hex(c.Tokens[token].Address) }

func TestWhatTheIndexerAddsIsUsedWithoutARestart(t *testing.T) {
	c := devnettest.Start(t, devnet.Options{Bare: true})
	index := filepath.Join(t.TempDir(), "index.db")
	client := onChain(t, c).Stdio(t, "mcp", "--db", index)
	// First the file appears, and then it grows.
	for _, symbol := range []string{"FIRST", "SECOND"} {
		token, err := c.NewToken(t.Context(), devnet.Token{Symbol: symbol, Decimals: 18})
		require.NoError(t, err)
		_, err = c.NewPool(t.Context(), devnet.PoolSpec{A: c.Tokens["USDG"], B: token, Fee: 1234, TickSpacing: 7, DepthUSD: 1e6})
		require.NoError(t, err)
		order := args{"tokenIn": address(c, "USDG"), "tokenOut": token.Address.Hex(), "amount": "10"}
		failure := client.Fail("quote", order)
		assert.Contains(t, failure, `"code":"no_route"`)
		if symbol == "FIRST" {
			assert.Contains(t, failure, "`indexer run`")
			assert.Contains(t, client.Call("stock_tokens", nil, nil), "`indexer run`")
			assert.Contains(t, client.Call("token_price", args{"tokens": []string{"ETH"}}, nil), "`indexer run`")
			assert.Contains(t, client.Call("hook_passport", args{"hook": token.Address.Hex()}, nil), "`indexer run`")
		}

		indextest.Update(t, c, index)
		assert.Contains(t, client.Call("quote", order, nil), `"amountOut":"9.9`)
	}
}

func TestAScanStandsInForTheIndexer(t *testing.T) {
	c := devnettest.Shared(t)
	client := onChain(t, c).With("ZHOOK_DISCOVER_BLOCKS=100000").Stdio(t, "mcp")
	assert.Contains(t, client.Call("quote", args{"tokenIn": "ETH", "tokenOut": address(c, "USDG"), "amount": "0.01"}, nil), "`indexer run`")
	assert.Contains(t, client.Call("list_hook_pools", args{"hook": c.Hooks["fee"].Address.Hex()}, nil), `"source":"discovered"`)
}
