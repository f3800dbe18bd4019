package trade_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/trade"
)

func TestPrices(t *testing.T) {
	d := newDesk(t, ``)
	lonely := d.newToken("LONELY").Address.Hex()
	result, err := d.Prices(t.Context(), trade.PricesInput{Tokens: []string{
		"ETH", d.address("USDG"), d.address("HOOKED"), d.address("MEME"), "eth", strings.ToLower(d.address("USDG")), lonely, integrator.Hex(),
	}})
	require.NoError(t, err)
	require.Len(t, result.Prices, 6, "duplicates collapse")
	for i, want := range []struct{ token, via string }{{"ETH", "usdg"}, {"USDG", "par"}, {"HOOKED", "eth"}, {"MEME", d.address("NVDA")}} {
		got := result.Prices[i]
		require.NotNil(t, got.PriceUSD, want.token)
		assert.InEpsilon(t, d.chain.Tokens[want.token].USD, *got.PriceUSD, 0.05, want.token)
		assert.Equal(t, want.via, *got.Via)
		assert.Positive(t, got.Block)
	}
	assert.Equal(t, "LONELY", result.Prices[4].Symbol)
	assert.Nil(t, result.Prices[4].PriceUSD)
	assert.Contains(t, result.Prices[5].Error, "not an ERC-20")

	for cause, tokens := range map[string][]string{"not 0": nil, "not 31": slices.Repeat([]string{"ETH"}, 31), "tokens[1]": {"ETH", "NVDA"}} {
		_, err := d.Prices(t.Context(), trade.PricesInput{Tokens: tokens})
		assert.ErrorContains(t, err, cause)
	}
}

func TestStockTokens(t *testing.T) {
	d := newDesk(t, ``)
	result, err := d.with(d.only("NVDA", "FAKE_NVDA")).StockTokens(t.Context())
	require.NoError(t, err)
	require.Equal(t, 3, result.Count)
	assert.Greater(t, result.Scanned, int64(3))
	for i, symbol := range []string{"AAPL", "NVDA", "TSLA"} {
		assert.Equal(t, d.address(symbol), result.Tokens[i].Address)
		assert.Equal(t, symbol == "NVDA", result.Tokens[i].TradableUnderPolicy)
		assert.Positive(t, d.raw(result.Tokens[i].TotalSupply, symbol).Sign())
	}
}

func TestOnlyUnforgeableSymbolsResolve(t *testing.T) {
	d := newDesk(t, ``)
	for written, name := range map[string]string{"eth": "ETH", "WETH": "WETH", "usdg": "USDG", " nvda ": "NVDA", d.address("MEME"): "MEME"} {
		token, err := d.ResolveSymbol(t.Context(), written)
		require.NoError(t, err)
		assert.Equal(t, d.chain.Tokens[name].Address, token.Address)
		assert.Equal(t, name == "NVDA", token.IsStock)
	}
	for _, written := range []string{"MEME", "", "0x12"} {
		_, err := d.ResolveSymbol(t.Context(), written)
		var input *trade.InputError
		assert.ErrorAs(t, err, &input, written)
	}
}

func TestSimulate(t *testing.T) {
	d := newDesk(t, ``)
	run := func(in trade.SimulateInput) trade.SimulateResult {
		result, err := d.Simulate(t.Context(), in)
		require.NoError(t, err)
		return result
	}
	tx := d.ready(d.sell("0.1", "ETH", "USDG")).Tx
	swap := trade.SimulateInput{From: tx.From, To: tx.To, Data: tx.Data, Value: tx.Value}
	assert.NotNil(t, run(swap).GasEstimate)

	swap.Value = "0x16345785d8a0000"
	assert.Equal(t, tx.Value, run(swap).Value)

	swap.From = integrator.Hex()
	assert.False(t, run(swap).OK)
	swap.FundEth = true
	funded := run(swap)
	assert.True(t, funded.OK && funded.Overridden, funded)

	overdraft := run(trade.SimulateInput{From: tx.From, To: d.address("USDG"), Data: hexutil.Encode(erc20.Transfer(integrator, d.raw("1000000000", "USDG")))})
	assert.False(t, overdraft.OK)
	assert.NotEmpty(t, *overdraft.Error)

	for cause, in := range map[string]trade.SimulateInput{
		"from":  {To: tx.To},
		"to":    {From: tx.From, To: "0x"},
		"hex":   {From: tx.From, To: tx.To, Data: "0x123"},
		"limit": {From: tx.From, To: tx.To, Data: "0x" + strings.Repeat("00", 200_000)},
		"wei":   {From: tx.From, To: tx.To, Data: "0x", Value: "0.1"},
	} {
		_, err := d.Simulate(t.Context(), in)
		assert.ErrorContains(t, err, cause)
	}
}

func TestSpendingPolicy(t *testing.T) {
	d := newDesk(t, `"dailyUsd": 100, "note": "x"`)
	d.ready(d.sell("30.25", "USDG", "ETH"))
	result, err := d.SpendingPolicy(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []float64{30.25, 69.75, 1}, []float64{result.SpentTodayUSD, result.RemainingTodayUSD, float64(result.TradesInWindow)})
	assert.Contains(t, warnings(result.Warnings), `"note" is ignored`)

	result, err = d.with(`"dailyUsd": 10`).SpendingPolicy(t.Context())
	require.NoError(t, err)
	assert.Zero(t, result.RemainingTodayUSD)
}
