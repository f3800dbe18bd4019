package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"os"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/passport"
)

func TestAnAgentTradesThroughTheOfficialClient(t *testing.T) {
	c := devnettest.Isolated(t)
	index := indextest.Build(t, c)
	env := onChain(t, c).With("HOOKLINE_DB=" + index)
	client := env.Stdio(t, "mcp")
	assert.ElementsMatch(t, []string{
		"quote", "build_swap", "simulate", "list_hook_pools", "hook_passport", "token_price", "price_history", "stock_tokens", "spending_policy",
		"find_token", "index_status", "query", "portfolio", "trade_status", "trade_history", "token_passport",
	}, client.Tools)

	research(t, c, client)
	swap(t, c, client)

	// The spend outlives both the process and the index.
	client.Close()
	require.NoError(t, os.Remove(index))
	var rules trade.PolicyResult
	env.Stdio(t, "mcp").Call("spending_policy", nil, &rules)
	assert.Equal(t, 1, rules.TradesInWindow)
	assert.InDelta(t, 100, rules.SpentTodayUSD, 1)
	assert.Regexp(t, `(?s)refused .*Per-trade cap.*allowed +100\.\d\d .*needs_approval`, env.Run(t, "mcp", "ledger").Stdout)
}

func research(t *testing.T, c *devnet.Chain, client *cmdtest.Client) {
	var status struct{ Pools, Hooks int }
	client.Call("index_status", nil, &status)
	assert.Equal(t, len(c.Pools), status.Pools)
	assert.Equal(t, len(c.Hooks), status.Hooks)

	var found struct {
		Tokens []struct {
			Address           string
			Genuine, Impostor bool
			UIMultiplier      string
		}
	}
	client.Call("find_token", args{"query": "nvda"}, &found)
	assert.Equal(t, fmt.Sprintf("[{%s true false 1} {%s false true }]", address(c, "NVDA"), address(c, "FAKE_NVDA")), fmt.Sprint(found.Tokens))

	var stocks trade.StockTokensResult
	client.Call("stock_tokens", nil, &stocks)
	assert.Equal(t, 3, stocks.Count)

	var ranking struct {
		Hooks []struct {
			Hook string
			Pin  struct{ Codehash string }
		}
	}
	var earners struct {
		Hooks []struct {
			Hook                    string
			TakeUSD, AuditedTakeUSD float64
		}
	}
	client.Call("list_hook_pools", args{"sort": "earnings", "limit": 2}, &earners)
	assert.Greater(t, earners.Hooks[0].TakeUSD, earners.Hooks[1].TakeUSD)
	assert.Contains(t, client.Call("list_hook_pools", args{"sort": "earnings", "hook": earners.Hooks[0].Hook}, nil), `"auditedTakeUsd":`)
	client.Call("list_hook_pools", nil, &ranking)
	assert.Equal(t, text.Hex(c.Hooks["wash"].Address), ranking.Hooks[0].Hook)
	assert.Len(t, ranking.Hooks[0].Pin.Codehash, 66)

	fee := c.Hooks["fee"]
	assert.Contains(t, client.Call("list_hook_pools", args{"hook": fee.Address.Hex(), "token": "eth"}, nil), fee.Pools[0].String())
	var p passport.Passport
	client.Call("hook_passport", args{"hook": fee.Address.Hex()}, &p)
	assert.Equal(t, &fee.TakeBps, p.Behavior.TakeBps)
	client.Call("hook_passport", args{"hook": c.Wallets[0].Address.Hex()}, &p)
	assert.Equal(t, passport.NotAHook, p.Risk.Rating)

	var prices trade.PricesResult
	client.Call("token_price", args{"tokens": []string{"ETH", "eth", c.Wallets[0].Address.Hex()}}, &prices)
	require.Len(t, prices.Prices, 2)
	assert.InEpsilon(t, c.Tokens["ETH"].USD, *prices.Prices[0].PriceUSD, 0.02)
	assert.Nil(t, prices.Prices[1].PriceUSD)

	assert.Contains(t, client.Call("query", args{"sql": "SELECT count(*), NULL FROM v_tokens WHERE is_stock_token"}, nil), `"rows":[[3,null]]`)
}

func swap(t *testing.T, c *devnet.Chain, client *cmdtest.Client) {
	wallet := c.Wallets[0].Address
	send := func(to, data, value string) *big.Int {
		wei, _ := new(big.Int).SetString(value, 10)
		receipt, err := c.Send(t.Context(), devnet.Tx{From: wallet, To: common.HexToAddress(to), Data: common.FromHex(data), Value: wei})
		require.NoError(t, err)
		return new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed))
	}
	order := args{"tokenIn": address(c, "USDG"), "tokenOut": "ETH", "amount": "100"}

	var quoted trade.QuoteResult
	reply := client.Call("quote", order, &quoted)
	assert.True(t, quoted.Policy.WouldAllow, reply)
	assert.Contains(t, reply, `"ok":null`)
	assert.NotContains(t, reply, `"data"`)
	assert.Less(t, len(reply), 8000, "4,000 tokens even if all of it were hex")

	order["from"] = wallet.Hex()
	var first, built trade.Result
	client.Call("build_swap", order, &first)
	require.Equal(t, []string{"erc20-approve-permit2", "permit2-approve-router"}, first.Missing)
	require.Nil(t, first.Tx)
	for _, approval := range first.Approvals {
		send(approval.To, approval.Data, approval.Value)
	}
	client.Call("build_swap", order, &built)
	require.Equal(t, trade.StatusReady, built.Status)

	tx := args{"from": built.Tx.From, "to": built.Tx.To, "data": built.Tx.Data, "value": built.Tx.Value}
	assert.Contains(t, client.Call("simulate", tx, nil), `"ok":true`)
	before, err := c.Balance(t.Context(), common.Address{}, wallet)
	require.NoError(t, err)
	gas := send(built.Tx.To, built.Tx.Data, built.Tx.Value)
	after, err := c.Balance(t.Context(), common.Address{}, wallet)
	require.NoError(t, err)
	assert.Equal(t, built.Quote.AmountOut, units.Format(after.Sub(after.Add(after, gas), before), 18))
	assert.Contains(t, client.Call("simulate", tx, nil), `"ok":false`, "the approval was exact")

	for want, wrong := range map[string]args{
		"invalid_request.*tokenIn": {"tokenIn": "0x12"},
		"invalid_request.*decimal": {"amount": "0.0000001"},
		"invalid_request.*quotes":  {"amount": true},
		"policy_refused.*":         {"amount": "900"},
	} {
		attempt := args{"tokenIn": order["tokenIn"], "tokenOut": "ETH", "amount": "1", "from": order["from"]}
		maps.Copy(attempt, wrong)
		var failure struct{ Code, Error string }
		require.NoError(t, json.Unmarshal([]byte(client.Fail("build_swap", attempt)), &failure))
		assert.Regexp(t, want, failure.Code+failure.Error)
	}
	assert.Contains(t, client.Fail("quote", args{"tokenIn": "ETH", "tokenOut": c.Wallets[1].Address.Hex(), "amount": "1"}), "not an ERC-20")
}
