package trade_test

import (
	"fmt"
	"math/big"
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
	"github.com/hookline/hookline/uniswap"
)

const setTerms = "set(uint256,uint256,uint256,uint256,uint256,uint256,bool,bool)"

// launch opens a pool between ETH and a new token, on a hook that refuses one swap mode:
// 1 for exact-input buys, 2 for exact outputs.
func (d *desk) launch(symbol string, refuses int) (devnet.Token, common.Address) {
	ctx, coin := d.t.Context(), d.newToken(symbol)
	artifact, err := devnet.Compile(ctx, "../../routing/testdata/Launchpad.sol:LaunchpadHook")
	require.NoError(d.t, err)
	hook, err := d.chain.Deploy(ctx, d.chain.HookAddress(uniswap.BeforeSwap|uniswap.AfterSwap|uniswap.AfterSwapReturnDelta), artifact)
	require.NoError(d.t, err)
	require.NoError(d.t, d.chain.Transact(ctx, hook, setTerms, 100, 100, 0, 0, refuses, 0, false, false))
	*d = *d.with(d.only("ETH", coin.Address.Hex()) + `, "pinnedHooksOnly": false`)
	d.newPool(devnet.PoolSpec{A: d.chain.Tokens["ETH"], B: coin, Fee: 3000, Hook: hook, DepthUSD: 1e6})
	return coin, hook
}

func (d *desk) held(token common.Address) *big.Int {
	n, err := d.chain.Balance(d.t.Context(), token, d.wallet)
	require.NoError(d.t, err)
	return n
}

func TestAPoolThatTakesOneSwapMode(t *testing.T) {
	d := newDesk(t, ``)
	coin, _ := d.launch("NAMED", 1)
	result := d.ready(d.sell("0.05", "ETH", coin.Address.Hex()))
	assert.Contains(t, warnings(result.Quote.Warnings), "name their output")
	assert.Equal(t, "0.05", result.MaxIn)
	paid, _ := d.execute(result, "ETH", "USDG")
	assert.Equal(t, result.Quote.AmountIn, paid)
	assert.Equal(t, result.Minimum, d.held(coin.Address))
	kept, err := d.ledger.Trades(t.Context(), ledger.TradeFilter{})
	require.NoError(t, err)
	assert.True(t, kept[0].ExactOutput, "a fill that cannot be read must not pass the quoted input off as exact")

	coin, _ = d.launch("SOLD", 2)
	order := d.buy("100", coin.Address.Hex(), "ETH")
	result = d.ready(order)
	assert.Equal(t, "100", result.MinOut)
	paid, _ = d.execute(result, "ETH", "USDG")
	assert.Equal(t, result.MaxIn, paid)
	assert.Equal(t, result.Expected, d.held(coin.Address))
	assert.Positive(t, result.Expected.Cmp(coin.Amount(100)))
}

func TestAHookMayMoveAnUncheckedPriceOnlySoFar(t *testing.T) {
	d := newDesk(t, ``)
	coin, hook := d.launch("DUMPED", 0)
	require.NoError(t, d.chain.Mint(t.Context(), coin.Address, hook, coin.Worth(1e6)))
	require.NoError(t, d.chain.Mint(t.Context(), coin.Address, d.wallet, coin.Worth(100)))
	order := d.sell("100", coin.Address.Hex(), "ETH")

	require.NoError(t, d.chain.Transact(t.Context(), hook, setTerms, 100, 100, 0, 0, 0, coin.Worth(100e3), false, false))
	small := d.quote(order)
	assert.True(t, small.Policy.WouldAllow, small.Quote.Blocked)
	assert.InDelta(t, 1, *small.Quote.Cost.HookFeePct, 0.01)
	assert.Contains(t, warnings(small.Quote.Warnings), "swaps of its own")

	require.NoError(t, d.chain.Transact(t.Context(), hook, setTerms, 100, 100, 0, 0, 0, coin.Worth(450e3), false, false))
	assert.Contains(t, d.refused(order, policy.RuleLoss), "before its hook's own swaps")
}

func TestABarredPoolChecksAStrangersPrice(t *testing.T) {
	d := newDesk(t, ``)
	young, err := d.chain.NewHook(t.Context(), "owner-fee")
	require.NoError(t, err)
	eth, usdg := d.chain.Tokens["ETH"], d.chain.Tokens["USDG"]
	cases := []struct {
		name                string
		hook                common.Address
		barredUSD, plainUSD float64 // depths
		premium             float64 // of the plain pool's price
		refused             bool
	}{
		{"100 times the price, in two pools", young.Address, 1e6, 5e4, 99, true},
		{"and much deeper", young.Address, 1e4, 1e6, 99, true},
		{"a hundredth of the price", young.Address, 1e6, 1e5, -0.99, true},
		{"the same price", young.Address, 1e6, 1e5, 0, false},
		{"dust that sells", young.Address, 50, 1e6, 1e5, false},
		{"a little money that bids", young.Address, 1e4, 1e6, -0.5, false},
		{"a cheat as deep as the route", d.chain.Hooks["gas-price"].Address, 1e6, 1e6, 99, false},
		{"a cheat that is the main market", d.chain.Hooks["gas-price"].Address, 1e6, 5e4, 99, true},
	}
	listed := []string{"USDG"}
	var specs []devnet.PoolSpec
	for i, c := range cases {
		coin := d.newToken(fmt.Sprint("COIN", i))
		listed, specs = append(listed, coin.Address.Hex()), append(specs,
			devnet.PoolSpec{A: coin, B: eth, Fee: 3000, Hook: c.hook, DepthUSD: c.barredUSD},
			devnet.PoolSpec{A: coin, B: usdg, Fee: 3000, DepthUSD: c.plainUSD, Premium: c.premium})
	}
	second := specs[1] // a stranger's other pool confirms nothing
	second.Fee, second.DepthUSD = 10_000, 2e4
	_, err = d.chain.NewPools(t.Context(), append(specs, second)...)
	require.NoError(t, err)
	indextest.Update(t, d.chain, d.index)
	d = d.with(d.only(listed...))
	for i, c := range cases {
		coin := listed[i+1]
		orders := []trade.Order{d.sell("100", "USDG", coin), d.buy("0.001", coin, "USDG")}
		if c.premium < 0 {
			orders = []trade.Order{d.sell("100", coin, "USDG"), d.buy("1", "USDG", coin)}
		}
		for _, order := range orders {
			q := d.quote(order).Quote
			assert.Empty(t, q.Hooks, c.name)
			if c.refused {
				assert.Regexp(t, `^\[Value lost: 9[89]\..* by a better route that the policy refuses`, fmt.Sprint(q.Blocked), c.name)
			} else {
				assert.Empty(t, q.Blocked, c.name)
			}
		}
	}
}

func TestRoutesGoByThePoolNotByItsHook(t *testing.T) {
	d := newDesk(t, ``)
	artifact, err := devnet.Compile(t.Context(), "testdata/SharedHook.sol:SharedHook")
	require.NoError(t, err)
	hook, err := d.chain.Deploy(t.Context(), d.chain.HookAddress(uniswap.BeforeSwap), artifact)
	require.NoError(t, err)
	both, bait, quota := d.newToken("BOTH"), d.newToken("BAIT"), d.newToken("QUOTA")
	spec := func(coin devnet.Token, spacing int32) devnet.PoolSpec {
		return devnet.PoolSpec{A: d.chain.Tokens["ETH"], B: coin, Fee: uniswap.DynamicFee, TickSpacing: spacing, Hook: hook, DepthUSD: 1e6}
	}
	pools, err := d.chain.NewPools(t.Context(), spec(both, 60), spec(both, 10), spec(bait, 10), spec(quota, 20))
	require.NoError(t, err)
	for _, pool := range pools[1:3] {
		require.NoError(t, d.chain.Transact(t.Context(), hook, "rig(bytes32)", pool.ID()))
	}
	require.NoError(t, d.chain.Advance(t.Context(), 25*time.Hour))
	indextest.Update(t, d.chain, d.index)
	d = d.with(d.only("ETH", both.Address.Hex(), bait.Address.Hex(), quota.Address.Hex()))

	around := d.ready(d.sell("0.05", "ETH", both.Address.Hex())).Quote
	assert.Contains(t, fmt.Sprint(around.Route), pools[0].String())
	assert.Contains(t, fmt.Sprint(around.Excluded), pools[1].String()+" cheats")
	assert.NotNil(t, around.Hooks[0].Rating)
	assert.Contains(t, d.refused(d.sell("0.05", "ETH", bait.Address.Hex()), policy.RuleHooks), "cheats")

	assert.Contains(t, warnings(d.ready(d.sell("0.05", "ETH", quota.Address.Hex())).Quote.Warnings), "is restricted")
	_, err = d.Build(t.Context(), d.sell("1", "ETH", quota.Address.Hex()))
	assert.ErrorContains(t, err, "is restricted")
}
