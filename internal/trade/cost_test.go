package trade_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/uniswap"
)

// setFeed gives a token a feed of that age. With a negative age, it reverts.
func (d *desk) setFeed(token string, decimals uint8, usd float64, age time.Duration) {
	feed, err := d.chain.NewFeed(d.t.Context(), decimals)
	require.NoError(d.t, err)
	if answer := (devnet.Token{Decimals: decimals}).Amount(max(usd, -usd)); age >= 0 {
		if usd < 0 {
			answer.Neg(answer)
		}
		require.NoError(d.t, d.chain.SetFeed(d.t.Context(), feed, answer, age))
	}
	if d.profile.PriceFeeds == nil {
		d.profile.PriceFeeds = map[common.Address]common.Address{}
	}
	d.profile.PriceFeeds[d.chain.Tokens[token].Address] = feed
}

func TestHighFeesAreRefusedByDefault(t *testing.T) {
	d := newDesk(t, ``)
	owned, err := d.chain.NewHook(t.Context(), "owner-fee")
	require.NoError(t, err)
	launch, err := d.chain.NewHook(t.Context(), "launch-fee")
	require.NoError(t, err)
	sole, raised, young, usdg := d.newToken("SOLE"), d.newToken("RAISED"), d.newToken("YOUNG"), d.chain.Tokens["USDG"]
	d = d.with(d.only("USDG", sole.Address.Hex(), raised.Address.Hex(), young.Address.Hex()) + `, "pinnedHooksOnly": false`)
	d.newPool(devnet.PoolSpec{A: sole, B: usdg, Fee: 880_000, TickSpacing: 60, DepthUSD: 1e6})
	d.newPool(devnet.PoolSpec{A: raised, B: usdg, Fee: 3000, Hook: owned.Address, DepthUSD: 1e6})
	d.newPool(devnet.PoolSpec{A: young, B: usdg, Fee: 0x800000, TickSpacing: 60, Hook: launch.Address, DepthUSD: 1e6})

	fair := d.quote(d.sell("100", "USDG", raised.Address.Hex()))
	assert.True(t, fair.Policy.WouldAllow, fair.Quote.Blocked)
	cost := fair.Quote.Cost
	assert.InDeltaSlice(t, []float64{0.45, 0.3, 0.15, 100}, []float64{*cost.FeePct, *cost.LPFeePct, *cost.HookFeePct, *cost.ValueInUSD}, 0.001)
	assert.InDelta(t, 99.54, *cost.ValueOutUSD, 0.03)
	assert.InDelta(t, 0.01, *cost.GasUSD, 0.01)
	assert.Contains(t, warnings(fair.Quote.Warnings), "nothing checks the price of RAISED")

	require.NoError(t, d.chain.SetFee(t.Context(), owned.Address, 5000))
	for token, fee := range map[common.Address]string{sole.Address: `88%`, raised.Address: `50\.15%`, young.Address: `(4\d|50)[.\d]*%`} {
		order := d.sell("100", "USDG", token.Hex())
		assert.Regexp(t, "charges "+fee, d.refused(order, policy.RuleFees))
		quoted := d.quote(order)
		assert.Regexp(t, `high the output is worth \d\d\.\d% less`, warnings(quoted.Quote.Warnings))
		assert.NotContains(t, quoted.Next, "build_swap")
	}
}

func TestAFeedChecksThePrice(t *testing.T) {
	d := newDesk(t, `"maxPriceImpactPct": 1`)
	const weekend, month = 50 * time.Hour, 30 * 24 * time.Hour
	// The pools have NVDA at $180, and MEME only against NVDA.
	for _, c := range []struct {
		decimals uint8
		usd      float64
		age      time.Duration
		allowed  bool
		warning  string
	}{
		{8, 180, 0, true, ""},
		{18, 178, 0, true, ""},
		{8, 160, 0, false, ""},
		{8, 160, weekend, true, "25% from its last answer"},
		{8, 120, weekend, false, "for the weekend"},
		{8, 0, 0, true, "no price above zero"},
		{8, -180, 0, true, "no price above zero"},
		{8, 1, -1, true, "does not answer"},
	} {
		d.setFeed("NVDA", c.decimals, c.usd, c.age)
		for _, token := range []string{"NVDA", "MEME"} {
			result := d.quote(d.sell("500", "USDG", token))
			assert.Equal(t, c.allowed, result.Policy.WouldAllow, "%s %v: %v", token, c, result.Quote.Blocked)
			assert.Contains(t, warnings(result.Quote.Warnings), c.warning)
		}
	}
	d.setFeed("NVDA", 8, 6, 0)
	assert.Contains(t, d.refused(d.sell("500", "USDG", "NVDA"), policy.RuleLoss), "the feed of NVDA at $6")
	prices, err := d.Prices(t.Context(), trade.PricesInput{Tokens: []string{d.address("NVDA")}})
	require.NoError(t, err)
	assert.InDelta(t, 6, *prices.Prices[0].PriceUSD, 0)
	assert.Regexp(t, `pools of NVDA stand at \$1[78]\d`, warnings(prices.Warnings))

	d.setFeed("NVDA", 8, 6, month)
	assert.True(t, d.quote(d.sell("500", "USDG", "NVDA")).Policy.WouldAllow, "other pools overrule a feed that is long dead")
}

func TestAStoppedFeedOffTheRoute(t *testing.T) {
	d := newDesk(t, ``)
	tokens, byStock, byEther := d.chain.Tokens, d.newToken("BYSTOCK"), d.newToken("BYETHER")
	_, err := d.chain.NewPools(t.Context(),
		devnet.PoolSpec{A: byStock, B: tokens["USDG"], Fee: 500, DepthUSD: 1e6}, devnet.PoolSpec{A: byStock, B: tokens["NVDA"], Fee: 25_000, TickSpacing: 200, DepthUSD: 1e6},
		devnet.PoolSpec{A: byEther, B: tokens["ETH"], Fee: 500, DepthUSD: 1e6}, devnet.PoolSpec{A: byEther, B: tokens["WETH"], Fee: 25_000, TickSpacing: 200, DepthUSD: 1e6})
	require.NoError(t, err)
	indextest.Update(t, d.chain, d.index)
	d.setFeed("NVDA", 8, 180, 50*time.Hour)
	d.setFeed("ETH", 8, tokens["ETH"].USD, 50*time.Hour)

	order := d.sell("100", "USDG", byStock.Address.Hex())
	order.NoStockVia = "it may not"
	q := d.quote(order).Quote
	require.NotContains(t, fmt.Sprint(q.Route), "NVDA")
	assert.Contains(t, warnings(q.Warnings), "the price feed of NVDA stopped 50 h ago")
	assert.Contains(t, fmt.Sprint(d.quote(d.sell("0.01", "ETH", byEther.Address.Hex())).Policy.Rules), "ceiling of 10%, by other pools",
		"one feed values ETH and WETH, and so cancels out")
}

func TestASaleOfAnUnpricedTokenIsSizedByWhatItBrings(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.newToken("COIN")
	d = d.with(d.only("USDG", coin.Address.Hex()))
	d.newPool(devnet.PoolSpec{A: coin, B: d.chain.Tokens["USDG"], Fee: 3000, DepthUSD: 60})
	result := d.quote(d.sell("0.5", coin.Address.Hex(), "USDG"))
	assert.True(t, result.Policy.WouldAllow, result.Quote.Blocked)
	assert.Equal(t, result.Quote.AmountOut, fmt.Sprint(*result.SizeUSD))
}

func TestStockTokensShowShares(t *testing.T) {
	d := newDesk(t, ``)
	nvda := d.chain.Tokens["NVDA"]
	require.NoError(t, d.chain.Transact(t.Context(), nvda.Address, "setUIMultiplier(uint256)", big.NewInt(4e18)))
	order := d.sell("10", "NVDA", "USDG")
	q := d.quote(order).Quote
	assert.Equal(t, []string{"10", "40", "4", ""}, []string{q.AmountIn, q.TokenIn.Shares, q.TokenIn.Multiplier, q.TokenOut.Shares})
	assert.Contains(t, warnings(q.Warnings), "10 NVDA is 40 shares")
	assert.NotContains(t, warnings(d.quote(d.sell("1", "TSLA", "USDG")).Quote.Warnings), "shares")
	prices, err := d.Prices(t.Context(), trade.PricesInput{Tokens: []string{nvda.Address.Hex()}})
	require.NoError(t, err)
	assert.InEpsilon(t, *prices.Prices[0].PriceUSD/4, *prices.Prices[0].SharePriceUSD, 1e-9)
	list, err := d.StockTokens(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "4", list.Tokens[1].Multiplier)
	multipliers, err := d.Multipliers(t.Context(), []common.Address{nvda.Address})
	require.NoError(t, err)
	assert.Equal(t, map[common.Address]string{nvda.Address: "4"}, multipliers)

	inV3, err := d.chain.NewToken(t.Context(), devnet.Token{Symbol: "VTHREE", Decimals: 18, USD: 10, IsStock: true})
	require.NoError(t, err)
	d.newPool(devnet.PoolSpec{Protocol: uniswap.V3, A: inV3, B: d.chain.Tokens["USDG"], Fee: 3000, DepthUSD: 1e6})

	require.NoError(t, d.chain.BlockAccount(t.Context(), d.wallet, true))
	blocked, err := d.Quote(t.Context(), order)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(blocked.Quote.Blocked), "has blocked the wallet")
	require.NoError(t, d.chain.PauseStocks(t.Context(), true))
	assert.Contains(t, fmt.Sprint(d.quote(order).Quote.Blocked), "paused transfers of NVDA")
	_, err = d.Quote(t.Context(), d.sell("10", "USDG", inV3.Address.Hex()))
	assert.ErrorContains(t, err, "paused transfers of VTHREE")
}

// oddToken opens a pool between USDG and a new token, and then gives the token this contract's code.
func (d *desk) oddToken(contract string) devnet.Token {
	t, coin := d.t, d.newToken("ODD")
	_, err := d.chain.NewPool(t.Context(), devnet.PoolSpec{A: coin, B: d.chain.Tokens["USDG"], Fee: 3000, DepthUSD: 1e6})
	require.NoError(t, err)
	code, err := devnet.Compile(t.Context(), "testdata/ShareToken.sol:"+contract)
	require.NoError(t, err)
	require.NoError(t, d.chain.RPC(t.Context(), nil, "anvil_setCode", coin.Address, hexutil.Bytes(code.Runtime)))
	indextest.Update(t, d.chain, d.index)
	*d = *d.with(d.only("USDG", coin.Address.Hex()))
	return coin
}

func TestATokenThatRoundsTradesAndKeepsItsMinimum(t *testing.T) {
	for _, contract := range []string{"ShareToken", "CoarseShareToken"} {
		t.Run(contract, func(t *testing.T) { tradeATokenThatRounds(t, contract) })
	}
}

func tradeATokenThatRounds(t *testing.T, contract string) {
	d := newDesk(t, ``)
	coin := d.oddToken(contract)
	name := coin.Address.Hex()
	for _, order := range []trade.Order{d.sell("100", "USDG", name), d.buy("33.333333333333333331", name, "USDG"), d.sell("7.000000000000000003", name, "USDG"), d.buy("5", "USDG", name)} {
		result, before, dollars := d.ready(order), d.held(coin.Address), d.balance("USDG", d.wallet)
		_, err := d.send(result.Tx)
		require.NoError(t, err)
		got := new(big.Int).Sub(d.held(coin.Address), before)
		if order.TokenIn == name {
			got.Sub(d.balance("USDG", d.wallet), dollars)
		}
		assert.GreaterOrEqual(t, got.Cmp(result.Minimum), 0, order)
		if order.AmountOut != "" {
			assert.Equal(t, order.AmountOut, result.MinOut)
		}
	}
}

func TestTimeIsTheChains(t *testing.T) {
	d := newDesk(t, ``)
	order := d.sell("0.1", "ETH", "USDG")
	// The chain falls three days behind this machine.
	past := time.Now().Add(-72 * time.Hour).Unix()
	require.NoError(t, d.chain.RPC(t.Context(), nil, "evm_setTime", past))
	require.NoError(t, d.chain.RPC(t.Context(), nil, "evm_mine"))
	assert.InDelta(t, past+1200, d.ready(order).Deadline, 120)

	d.profile.MaxBlockAgeSeconds = 60
	assert.Regexp(t, "endpoint.*clock", d.refused(order, policy.RuleBlockAge))
	assert.False(t, d.quote(order).Policy.WouldAllow)
	prices, err := d.Prices(t.Context(), trade.PricesInput{Tokens: []string{"ETH"}})
	require.NoError(t, err)
	assert.Regexp(t, "endpoint.*clock", warnings(prices.Warnings))
}

func TestAPublicQuoteTellsNothingOfTheCaps(t *testing.T) {
	d := newDesk(t, `"perTradeUsd": 777, "dailyUsd": 888`)
	d.ready(d.sell("123.45", "USDG", "ETH"))
	order := d.sell("800", "USDG", "ETH")
	order.HideCaps = true
	tight, err := json.Marshal(d.quote(order))
	require.NoError(t, err)
	wide, err := json.Marshal(d.with(``).quote(order))
	require.NoError(t, err)
	assert.JSONEq(t, string(wide), string(tight))
	assert.NotContains(t, string(tight), "$123.45")
}
