package trade_test

import (
	"fmt"
	"maps"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

func TestEachRuleRefusesAlone(t *testing.T) {
	d := newDesk(t, ``)
	small := d.sell("0.1", "ETH", "USDG")

	unlisted := d.with(d.only("ETH", "USDG"))
	assert.Zero(t, unlisted.roundTrips(0, func() { unlisted.refused(d.sell("1", "ETH", "NVDA"), policy.RuleAllowlist) }), "RPC calls")
	assert.Equal(t, "Buy NVDA allowed", strings.Split(unlisted.quote(d.sell("1", "ETH", "NVDA")).Quote.Blocked[0], ":")[0])

	stocks := d.with(d.only("USDG") + `, "allowVerifiedStockTokens": true`)
	stocks.ready(d.sell("10", "USDG", "NVDA"))
	stocks.refused(d.sell("10", "USDG", "FAKE_NVDA"), "Buy NVDA allowed")
	stocks.refused(d.sell("0.1", "FAKE_NVDA", "USDG"), "Sell NVDA allowed")

	d.with(`"perTradeUsd": 250`).refused(small, policy.RulePerTrade)
	d.with(`"dailyUsd": 250`).refused(small, policy.RuleDaily)
	d.with(`"maxPriceImpactPct": 0.001`).refused(d.sell("100", "ETH", "USDG"), policy.RuleImpact)
	d.with(`"hooks": false`).refused(d.sell("0.1", "ETH", "HOOKED"), policy.RuleHooks)
	d.refused(d.sell("0.000000000000000001", "ETH", "WETH"), policy.RuleCalldata)

	loose := small
	loose.SlippageBps = new(51)
	d.refused(loose, policy.RuleSlippage)
	d.with(`"perTradeUsd": 250, "dailyUsd": 250`).refused(loose, policy.RulePerTrade, policy.RuleDaily, policy.RuleSlippage)

	poor := d.sell("5", "USDG", "ETH")
	poor.From = integrator.Hex()
	d.refused(poor, policy.RuleBalance)

	require.NoError(t, d.chain.BlockAccount(t.Context(), d.wallet, true))
	blocked := d.sell("0.1", "ETH", "TSLA")
	d.refused(blocked, policy.RuleSimulation, policy.RuleIssuer)

	// The fee's recipient takes no ETH, which only the simulation shows.
	require.NoError(t, d.chain.RPC(t.Context(), nil, "anvil_setCode", integrator, "0x5f5ffd"))
	require.NoError(t, d.chain.Approve(t.Context(), d.chain.Tokens["USDG"].Address, d.wallet))
	unpaid := d.sell("5", "USDG", "ETH")
	d.with(withFee).refused(unpaid, policy.RuleSimulation)
	assert.Contains(t, warnings(d.with(withFee+`, "requireSimulation": false`).ready(unpaid).Quote.Warnings), "the simulation failed")

	log, err := d.ledger.Decisions(t.Context(), ledger.Refused, time.Time{}, 100)
	require.NoError(t, err)
	assert.Len(t, log, 13)
}

func TestSize(t *testing.T) {
	d := newDesk(t, `"perTradeUsd": 250, "dailyUsd": 300`)
	assert.InDelta(t, 250, d.ready(d.sell("250", "USDG", "ETH")).SizeUSD, 0, "USDG counts at par")
	d = d.with(`"perTradeUsd": 250, "dailyUsd": 300`)
	d.refused(d.sell("50.000001", "USDG", "ETH"), policy.RuleDaily)
	assert.InDelta(t, 300, d.ready(d.sell("50", "USDG", "ETH")).SpentTodayUSD, 0)

	exact := d.quote(d.buy("0.01", "ETH", "USDG"))
	assert.Equal(t, exact.MaxIn, fmt.Sprint(*exact.SizeUSD), "an exact output counts its maxIn")
	assert.Positive(t, d.raw(exact.MaxIn, "USDG").Cmp(d.raw(exact.Quote.AmountIn, "USDG")))
}

// newPool makes a pool that the index lacks, and tells the router of it.
func (d *desk) newPool(spec devnet.PoolSpec) {
	pool, err := d.chain.NewPool(d.t.Context(), spec)
	require.NoError(d.t, err)
	d.router.AddPools(routing.ExtraPool{Pool: pool})
}

func (d *desk) newToken(symbol string) devnet.Token {
	token, err := d.chain.NewToken(d.t.Context(), devnet.Token{Symbol: symbol, Decimals: 18, USD: 1})
	require.NoError(d.t, err)
	return token
}

func TestAPushedDownPriceDoesNotShrinkATrade(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.newToken("COIN")
	cheap := coin
	cheap.USD = 0.01
	d.newPool(devnet.PoolSpec{A: cheap, B: d.chain.Tokens["USDG"], Fee: 3000, DepthUSD: 5e6})
	d.newPool(devnet.PoolSpec{A: coin, B: d.chain.Tokens["ETH"], Fee: 3000, DepthUSD: 1e6})
	prices, err := d.Prices(t.Context(), trade.PricesInput{Tokens: []string{coin.Address.Hex()}})
	require.NoError(t, err)
	require.InDelta(t, 0.01, *prices.Prices[0].PriceUSD, 0.001)

	assert.InDelta(t, 1000, *d.quote(d.sell("1000", coin.Address.Hex(), "ETH")).SizeUSD, 50)
}

func TestAnUnpricedTokenIsRefused(t *testing.T) {
	d := newDesk(t, ``)
	a, b := d.newToken("A"), d.newToken("B")
	d = d.with(d.only(a.Address.Hex(), b.Address.Hex()))
	d.newPool(devnet.PoolSpec{A: a, B: b, Fee: 3000, DepthUSD: 1e6})
	require.NoError(t, d.chain.Mint(t.Context(), a.Address, d.wallet, a.Amount(1)))

	order := d.sell("1", a.Address.Hex(), b.Address.Hex())
	assert.Nil(t, d.quote(order).SizeUSD)
	d.refused(order, policy.RulePerTrade, policy.RuleDaily)
}

func TestBarredHooksAreRoutedAround(t *testing.T) {
	d := newDesk(t, ``)
	// The young hook has the pair's best price.
	young := d.chain.Hooks["young"].Address.Hex()
	order := d.sell("100", "USDG", "TSLA")
	around := d.quote(order)
	assert.True(t, around.Policy.WouldAllow)
	assert.Contains(t, fmt.Sprint(around.Quote.Excluded), young)
	assert.NotContains(t, fmt.Sprint(around.Quote.Route), young)
	assert.Positive(t, *around.Quote.ExclusionCostBps)

	through := d.with(`"pinnedHooksOnly": false`).quote(order)
	assert.Contains(t, fmt.Sprint(through.Quote.Route), young)
	assert.Contains(t, warnings(through.Quote.Warnings), "is not pinned")

	cheat := d.with(`"pinnedHooksOnly": false, "maxHookFeeBps": 100`).quote(d.sell("1", "ETH", "USDG"))
	assert.Contains(t, fmt.Sprint(cheat.Quote.Excluded), d.chain.Hooks["gas-price"].Address.Hex(), "what it takes only from a paid transaction is a fee too")

	fee := d.chain.Hooks["fee"].Address.Hex()
	order = d.sell("0.1", "ETH", "HOOKED")
	d.with(`"maxHookFeeBps": 26, "minHookScore": 30, "allowHooks": ["` + fee + `"]`).ready(order)
	for fields, cause := range map[string]string{
		`"maxHookFeeBps": 23`:             "above maxHookFeeBps",
		`"minHookScore": 100`:             "below minHookScore",
		`"denyHooks": ["` + fee + `"]`:    "in denyHooks",
		`"allowHooks": ["` + young + `"]`: "not in allowHooks",
	} {
		strict := d.with(fields)
		assert.Contains(t, strict.refused(order, policy.RuleHooks), cause)
		quoted := strict.quote(order)
		assert.False(t, quoted.Policy.WouldAllow)
		assert.Equal(t, fee, quoted.Quote.Hooks[0].Hook)
	}
	_, err := d.Build(t.Context(), d.sell("0.1", "ETH", "HONEY"))
	assert.ErrorContains(t, err, policy.RuleHooks, "a hook that blocks sells is never pinned")
}

func TestAnUpgradeIsCaughtWithNoIndexer(t *testing.T) {
	d := newDesk(t, ``)
	proxy := d.chain.Hooks["proxy-1967"]
	optional, needed := d.sell("100", "USDG", "AAPL"), d.sell("0.1", "ETH", "PROXIED")
	require.Contains(t, fmt.Sprint(d.ready(optional).Quote.Route), proxy.Address.Hex())
	assert.True(t, d.ready(needed).Quote.Hooks[0].Proxy)

	_, err := d.chain.UpgradeHook(t.Context(), proxy, 1)
	require.NoError(t, err)
	avoided := d.ready(optional)
	assert.NotContains(t, fmt.Sprint(avoided.Quote.Route), proxy.Address.Hex())
	assert.Contains(t, fmt.Sprint(avoided.Quote.Excluded), "changed")
	_, got := d.execute(avoided, "USDG", "AAPL")
	assert.Equal(t, avoided.Quote.AmountOut, got)

	assert.Contains(t, d.refused(needed, policy.RuleHooks), "changed")
	assert.Equal(t, "changed", d.quote(needed).Quote.Hooks[0].Status)
	assert.Contains(t, d.refused(needed, policy.RuleHooks), "indexer pin accept")
}

func TestPinnedContractsMustMatchWhateverThePolicy(t *testing.T) {
	d := newDesk(t, `"pinnedHooksOnly": false, "requireSimulation": false`)
	_, err := d.chain.UpgradeToken(t.Context(), d.chain.Tokens["NVDA"].Address)
	require.NoError(t, err)
	d.refused(d.sell("0.1", "ETH", "NVDA"), policy.RulePins)
	d.refused(d.sell("0.01", "ETH", "MEME"), policy.RulePins)
	order := d.sell("0.1", "ETH", "USDG")
	d.ready(order)

	_, err = d.chain.UpgradeToken(t.Context(), d.chain.Tokens["WETH"].Address)
	require.NoError(t, err)
	assert.Contains(t, d.refused(d.sell("0.1", "WETH", "USDG"), policy.RulePins), "indexer pin accept")
	assert.NotContains(t, fmt.Sprint(d.ready(d.sell("200", "ETH", "USDG")).Quote.Route), "WETH")

	_, err = d.chain.UpgradeToken(t.Context(), d.chain.Tokens["USDG"].Address)
	require.NoError(t, err)
	assert.Contains(t, d.refused(order, policy.RulePins), "usdg")
	assert.False(t, d.quote(order).Quote.PinsOK)
	elsewhere := d.sell("0.1", "ETH", "HOOKED")
	d.refused(elsewhere, policy.RulePins)
	d.setFeed("ETH", 8, 3000, 0)
	assert.InDelta(t, 300, d.with(``).ready(elsewhere).SizeUSD, 0.01, "a feed prices it without USDG")
}

func TestAContractThatNoLongerWorksIsNamed(t *testing.T) {
	for _, name := range []string{"poolManager", "stateView", "universalRouter", "permit2", "weth", "usdg"} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, ``)
			contract := maps.Collect(d.chain.Profile.Contracts.All())[name]
			require.NoError(t, d.chain.RPC(t.Context(), nil, "anvil_setCode", contract.Address, "0x5f5ffd")) // always reverts
			_, err := d.Build(t.Context(), d.sell("0.1", "ETH", "HOOKED"))
			var refusal *trade.Refusal
			require.ErrorAs(t, err, &refusal)
			assert.Contains(t, refusal.RefusedBy, policy.RulePins)
			assert.ErrorContains(t, err, name)
		})
	}
}

func TestADamagedLedgerRefusesTradesButNotQuotes(t *testing.T) {
	d := newDesk(t, ``)
	order := d.sell("0.1", "ETH", "USDG")
	d.ready(order)
	require.NoError(t, os.Truncate(d.ledger.Path(), 0))

	assert.Contains(t, d.refused(order, policy.RuleDaily), "damaged")
	d.refused(d.sell("5", "USDG", "ETH"), policy.RuleDaily) // not even approvals
	assert.False(t, d.quote(order).Policy.WouldAllow)
	_, err := d.SpendingPolicy(t.Context())
	assert.ErrorContains(t, err, "damaged")
}

func TestAnExactOutputChangesTwoBalancesOnly(t *testing.T) {
	d := newDesk(t, ``)
	stock, err := d.chain.NewToken(t.Context(), devnet.Token{Symbol: "VIA", Decimals: 18, IsStock: true})
	require.NoError(t, err)
	mixed, wrapped, usdg := d.newToken("MIXED"), d.newToken("WRAPPED"), d.chain.Tokens["USDG"]
	// A path from v3 to v4 cannot run backwards.
	d.newPool(devnet.PoolSpec{A: usdg, B: stock, Protocol: uniswap.V3, Fee: 500, DepthUSD: 1e6})
	d.newPool(devnet.PoolSpec{A: stock, B: mixed, Fee: 500, DepthUSD: 1e6})
	d.newPool(devnet.PoolSpec{A: d.chain.Tokens["WETH"], B: wrapped, Fee: 500, DepthUSD: 1e6})
	indextest.Update(t, d.chain, d.index)
	d = d.with(d.only("USDG", mixed.Address.Hex(), wrapped.Address.Hex()))

	balances := func(tokens ...common.Address) (all []*big.Int) {
		for _, token := range tokens {
			n, err := d.chain.Balance(t.Context(), token, d.wallet)
			require.NoError(t, err)
			all = append(all, n)
		}
		return all
	}
	for _, coin := range []devnet.Token{mixed, wrapped} {
		result := d.ready(d.buy("100", coin.Address.Hex(), "USDG"))
		others := []common.Address{stock.Address, d.chain.Tokens["WETH"].Address}
		before := balances(others...)
		paid, ether := d.execute(result, "USDG", "ETH")
		assert.Equal(t, "0", ether)
		assert.Equal(t, before, balances(others...))
		assert.Equal(t, coin.Amount(100), balances(coin.Address)[0])
		assert.InDelta(t, d.raw(result.Quote.AmountIn, "USDG").Int64(), d.raw(paid, "USDG").Int64(), 1000, "the slippage comes back, less its own fees")
	}
}
