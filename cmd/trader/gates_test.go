package main

import (
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/signer"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/text/units"
)

func TestABadStartServesNothing(t *testing.T) {
	key := strings.Repeat("ab", 32)
	on := cmdtest.NewEnv(t).With("HOOD_MCP_ENABLE_TRADING=1", "ROBINHOOD_CHAIN_PRIVATE_KEY="+key)
	require.Zero(t, on.With("HOOD_MCP_NETWORK=Mainnet").Run(t, "trader").Code)
	for variable, want := range map[string]string{
		"HOOD_MCP_ENABLE_TRADING=":                  "trading is off",
		"HOOD_MCP_ENABLE_TRADING=true":              "trading is off",
		"HOOD_MCP_ENABLE_TRADING=1 ":                "trading is off",
		"HOOD_MCP_MAX_SPEND_USDG=25 USDG":           "HOOD_MCP_MAX_SPEND_USDG must be",
		"HOOD_MCP_MAX_SPEND_USDG=Infinity":          "HOOD_MCP_MAX_SPEND_USDG must be",
		"HOOD_MCP_MAX_SESSION_USDG=-1":              "HOOD_MCP_MAX_SESSION_USDG must be",
		"HOOD_MCP_MAX_SESSION_USDG=" + key:          "HOOD_MCP_MAX_SESSION_USDG must be",
		"HOOD_MCP_NETWORK=testnet":                  "where money is real",
		"HOOD_MCP_NETWORK=" + key:                   "where money is real",
		"HOOKLINE_RECEIPT_SECONDS=0":                "from 1 to 45",
		"ROBINHOOD_CHAIN_PRIVATE_KEY=":              "there is no wallet",
		"ROBINHOOD_CHAIN_PRIVATE_KEY=" + key + "zz": "is not a private key",
		"HOOKLINE_KEYSTORE_FILE=" + key:             "not both",
		"HOOKLINE_POLICY={":                         "policy",
	} {
		got := on.With(variable).Run(t, "trader")
		assert.Equal(t, 1, got.Code, variable)
		assert.Empty(t, got.Stdout, variable)
		assert.Contains(t, got.Stderr, want)
		assert.Equal(t, 1, strings.Count(got.Stderr, "\n"), got.Stderr)
		assert.NotContains(t, got.Stderr, key[:16])
	}
}

func swapsDeliverWhatTheyReport(t *testing.T, d *desk) {
	a, me := d.start(), d.wallet.Address
	assert.Subset(t, a.Tools, []string{swapTool, transferTool, "get_swap_quote", "get_my_portfolio", "find_token", "portfolio"})

	var quote signer.QuoteResult
	a.Call("get_swap_quote", swap("0.005", "eth", "usdg"), &quote)
	assert.Empty(t, quote.Blocked)
	assert.Equal(t, signer.Token{Ref: "usdg", Symbol: "USDG", Address: d.Tokens["USDG"].Address.Hex()}, quote.TokenOut)
	before := d.balance("USDG", me)
	bought := a.execute(swapTool, swap("0.005", "ETH", "USDG"))
	assert.Equal(t, units.Format(before.Sub(d.balance("USDG", me), before), 6), bought.AmountReceived)
	assert.Equal(t, []string{quote.TokenIn.Address, quote.TokenOut.Address}, bought.Route)
	assert.Equal(t, quote.AmountOut, bought.AmountReceived)
	assert.Equal(t, quote.MinReceived, bought.AmountOutMinimum)
	assert.Equal(t, []any{"0.005 ETH", "success", true, 1}, []any{bought.Spend, bought.Status, bought.Confirmed, d.nonce()})
	assert.Equal(t, "https://explorer.example/tx/"+bought.TransactionHash, bought.Explorer)

	before = d.balance("USDG", me)
	assert.True(t, a.call(swapTool, swap("10", "USDG", "ETH")).NeedsApproval)
	sold := a.call(swapTool, confirmed(swap("10", "USDG", "ETH")))
	assert.Equal(t, sold.ReceiveEstimate, sold.AmountReceived+" ETH")
	assert.EqualValues(t, 10e6, before.Sub(before, d.balance("USDG", me)).Int64())
	assert.Equal(t, []int{2, 4}, []int{len(sold.ApprovalHashes), d.nonce()})
	assert.InDelta(t, 25, *sold.SessionSpentUSD, 0.2)
	assert.Equal(t, *sold.SessionSpentUSD, d.spentToday())

	usdg, contracts := d.Tokens["USDG"].Address, d.Profile.Contracts
	toPermit2, err := d.Call(t.Context(), usdg, "allowance(address,address)", me, contracts.Permit2.Address)
	require.NoError(t, err)
	toRouter, err := d.Call(t.Context(), contracts.Permit2.Address, "allowance(address,address,address)", me, usdg, contracts.UniversalRouter.Address)
	require.NoError(t, err)
	assert.Equal(t, make([]byte, 64), append(toPermit2, toRouter[:32]...), "exact approvals are used up")
}

func eligibility(t *testing.T, d *desk) {
	meme := d.Tokens["MEME"].Address.Hex() // whose only pool is with NVDA
	a := d.start("HOOD_MCP_ACKNOWLEDGE_ELIGIBILITY=true")
	for _, buy := range []args{swap("10", "USDG", "nvda"), confirmed(swap("10", "USDG", d.Tokens["NVDA"].Address.Hex())), swap("500", "USDG", "NVDA")} {
		assert.Equal(t, "not_eligible", a.blocked(swapTool, buy).Code)
	}
	assert.Equal(t, "Eligibility", d.lastRefusedRule())
	viaStock := a.blocked(swapTool, swap("10", "USDG", meme))
	assert.Equal(t, "no_route", viaStock.Code)
	assert.Contains(t, viaStock.Error, "HOOD_MCP_ACKNOWLEDGE_ELIGIBILITY=1")
	assert.Contains(t, a.blocked(swapTool, swap("10", "USDG", "MEME")).Error, "ticker of a genuine Stock Token")
	assert.Equal(t, "success", a.execute(swapTool, swap("0.1", "NVDA", "USDG")).Status, "selling needs no acknowledgement")

	a = d.start(eligible)
	for symbol, written := range map[string]string{"NVDA": "NVDA", "MEME": meme} {
		before := d.balance(symbol, d.wallet.Address)
		got := a.execute(swapTool, swap("10", "USDG", written))
		assert.Equal(t, units.Format(before.Sub(d.balance(symbol, d.wallet.Address), before), 18), got.AmountReceived)
	}
}

func caps(t *testing.T, d *desk) {
	limits := []string{"HOOD_MCP_MAX_SPEND_USDG=20", "HOOD_MCP_MAX_SESSION_USDG=30.5", d.policy(45), eligible}
	a := d.start(limits...)
	assert.Equal(t, []string{"Per-call cap"}, a.blocked(swapTool, swap("20.000001", "USDG", "ETH")).RefusedBy)
	assert.Equal(t, []string{"Per-call cap"}, a.blocked(swapTool, confirmed(swap("0.008", "ETH", "USDG"))).RefusedBy, "caps come before the confirmation")
	assert.Equal(t, []string{"Per-call cap"}, a.blocked(transferTool, pay("21")).RefusedBy)
	assert.Contains(t, a.blocked(swapTool, swap("1", "DRY", "ISLAND")).RefusedBy, "Per-trade cap", "what has no price is refused")

	// Both fit when previewed, but not together.
	a.call(swapTool, swap("11", "USDG", "ETH"))
	assert.Equal(t, signer.Caps{PerCallUSD: 20, SessionRemainingUSD: 10.5}, a.execute(transferTool, pay("20")).Caps)
	assert.Equal(t, []string{"Session cap"}, a.blocked(swapTool, confirmed(swap("11", "USDG", "ETH"))).RefusedBy)
	assert.Zero(t, a.execute(transferTool, pay("10.5")).Caps.SessionRemainingUSD)
	a.Close()

	a = d.start(limits...)
	assert.Equal(t, []string{"Daily cap"}, a.blocked(swapTool, swap("15", "USDG", "ETH")).RefusedBy, "a restart frees only the session")
	a.execute(transferTool, pay("14.5"))
	assert.EqualValues(t, 45e6, d.balance("USDG", friend).Int64())
}

func confirmation(t *testing.T, d *desk) {
	a, trade := d.start(), swap("0.005", "ETH", "USDG")
	a.Call("get_swap_quote", trade, nil)
	assert.Equal(t, "preview_required", a.blocked(swapTool, confirmed(trade)).Code)
	assert.Equal(t, "preview_required", a.blocked(swapTool, confirmed(trade)).Code, "a blocked confirmation is no preview")
	assert.Equal(t, "Confirm", d.lastRefusedRule())

	untouched := d.state()
	assert.False(t, a.call(swapTool, with(trade, "confirm", false)).Confirmed)
	assert.Equal(t, untouched, d.state())
	assert.Zero(t, d.spentToday())
	for _, other := range []args{with(trade, "amountIn", "0.006"), with(trade, "slippageBps", 49), swap("0.005", "USDG", "ETH")} {
		assert.Equal(t, "preview_required", a.blocked(swapTool, confirmed(other)).Code)
	}
	for _, notTrue := range []any{"yes", 1} {
		assert.Equal(t, "invalid_request", a.blocked(swapTool, with(trade, "confirm", notTrue)).Code)
	}
	assert.True(t, a.call(swapTool, confirmed(swap("0.0050", "eth", d.Tokens["USDG"].Address.Hex()))).Confirmed, "spelling does not matter")
	assert.Equal(t, "preview_required", a.blocked(swapTool, confirmed(trade)).Code, "a preview serves once")

	// MEME has one pool, so nothing routes around a move in it.
	sale, pool := swap("5000", d.Tokens["MEME"].Address.Hex(), "NVDA"), d.Pools["MEME"]
	dump := func(usd float64) {
		_, err := d.Swap(t.Context(), pool, pool.Key.Currency0 == d.Tokens["MEME"].Address, d.Tokens["MEME"].Worth(usd))
		require.NoError(t, err)
	}
	a = d.start(eligible)
	previewed := a.call(swapTool, sale)
	dump(300)
	sent := a.call(swapTool, confirmed(sale))
	assert.NotEqual(t, previewed.ReceiveEstimate, sent.ReceiveEstimate)
	assert.Equal(t, previewed.MinReceived, sent.MinReceived, "the minimum does not follow the price down")
	a.call(swapTool, sale)
	dump(50_000)
	assert.Equal(t, "price_moved", a.blocked(swapTool, confirmed(sale)).Code)
}

func transfers(t *testing.T, d *desk) {
	a := d.start()
	for _, to := range []common.Address{{}, d.Tokens["USDG"].Address, d.Tokens["NVDA"].Address, d.Tokens["FAKE"].Address, d.Profile.Contracts.UniversalRouter.Address} {
		assert.Equal(t, "invalid_request", a.blocked(transferTool, with(pay("1"), "to", to.Hex())).Code, to)
	}
	for _, amount := range []string{"0", "-1", "1.0000001", "1e3", ""} {
		assert.Equal(t, "invalid_request", a.blocked(transferTool, pay(amount)).Code, amount)
	}
	a.call(transferTool, pay("12.5"))
	assert.Equal(t, "preview_required", a.blocked(transferTool, confirmed(with(pay("12.5"), "to", d.Wallets[1].Address.Hex()))).Code)

	var got signer.TransferResult
	a.Call(transferTool, confirmed(pay("12.5")), &got)
	assert.Equal(t, signer.TransferTerms{
		Action: "transfer", Network: "Local chain", From: d.wallet.Address.Hex(), To: friend.Hex(), Amount: "12.5 USDG", ValueUSD: 12.5,
	}, got.TransferTerms)
	assert.EqualValues(t, 12.5e6, d.balance("USDG", friend).Int64())
	assert.Equal(t, 1, d.nonce())
}

func portfolio(t *testing.T, d *desk) {
	require.NoError(t, d.Transact(t.Context(), d.Tokens["NVDA"].Address, "setUIMultiplier(uint256)", big.NewInt(4e18)))
	var got signer.Portfolio
	d.start().Call("get_my_portfolio", nil, &got)
	assert.Equal(t, []string{d.wallet.Address.Hex(), "10000", "10000000"}, []string{got.Address, got.ETHBalance, got.USDGBalance})
	assert.InEpsilon(t, 10_000*180, got.TotalStockValueUSD, 0.001)
	assert.ElementsMatch(t, []string{"DRY", "ISLAND"}, got.UnpricedSymbols)
	require.Len(t, got.Positions, 5, "the imitation of NVDA has never been traded")
	for _, position := range got.Positions {
		if position.Symbol == "MEME" || position.Symbol == "WETH" {
			assert.Nil(t, position.ShareEquivalent)
			continue
		}
		assert.Equal(t, "10000", position.BalanceTokens)
		assert.Equal(t, map[bool]string{true: "40000", false: "10000"}[position.Symbol == "NVDA"], *position.ShareEquivalent)
	}
}
