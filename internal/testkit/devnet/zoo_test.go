package devnet_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/uniswap"
)

// fairOutput is what a trade too small to move the price gets, after the LP fee alone.
func fairOutput(t *testing.T, c *devnet.Chain, pool uniswap.Pool, lpFee uint32, buy bool, amount float64) float64 {
	sqrtPrice := float(word(call(t, c, c.Profile.Contracts.StateView.Address, "getSlot0(bytes32)", pool.ID()), 0)) / 0x1p96
	if !buy {
		sqrtPrice = 1 / sqrtPrice
	}
	return amount * sqrtPrice * sqrtPrice * (1 - float64(lpFee)/1e6)
}

func shortfallBps(got, want float64) float64 { return (1 - got/want) * 10_000 }

// mineUntil makes the next block's number end in this digit.
func mineUntil(t *testing.T, c *devnet.Chain, digit uint64) {
	head, err := c.Eth.BlockNumber(t.Context())
	require.NoError(t, err)
	require.NoError(t, c.Mine(t.Context(), int((digit+9-head%10)%10)))
}

func TestEveryHookDoesWhatItsTruthSays(t *testing.T) {
	c := devnettest.Isolated(t, zoo)
	require.NoError(t, c.Approve(t.Context(), c.Tokens["ZOO"].Address, c.Wallets[0].Address))
	for _, name := range slices.Sorted(maps.Keys(c.Hooks)) {
		t.Run(name, func(t *testing.T) {
			hook := c.Hooks[name]
			assert.Equal(t, hook.Flags, uniswap.HookFlags(hook.Address))
			checkTrade(t, c, hook, true)
			checkTrade(t, c, hook, false)
		})
	}
}

func checkTrade(t *testing.T, c *devnet.Chain, hook devnet.Hook, buy bool) {
	pool := c.Pools["ETH/ZOO "+hook.Name]
	amount, lpFee := c.Tokens["ZOO"].Worth(1), pool.Key.Fee
	if buy {
		amount = c.Tokens["ETH"].Worth(1)
	}
	if lpFee == uniswap.DynamicFee {
		lpFee = hook.LPFee
	}
	if hook.Occasional {
		mineUntil(t, c, 0)
	}
	fair := fairOutput(t, c, pool, lpFee, buy, float(amount))
	quoted, quoteErr := quote(t, c, pool, buy, amount)
	paid, sendErr := routerSwap(t, c, pool, buy, amount)

	switch {
	case hook.Refuses == devnet.AllSwaps, hook.Refuses == devnet.WithoutData, hook.Refuses == devnet.Sells && !buy:
		assert.Error(t, quoteErr)
		assert.ErrorIs(t, sendErr, devnet.ErrReverted)
	case hook.Refuses == devnet.RealSells && !buy:
		assert.NoError(t, quoteErr)
		assert.ErrorIs(t, sendErr, devnet.ErrReverted)
	default:
		require.NoError(t, quoteErr)
		require.NoError(t, sendErr)
		assert.InDelta(t, hook.TakeBps, shortfallBps(float(quoted), fair), 0.01, "take")
		assert.InDelta(t, hook.GapBps, shortfallBps(float(paid), float(quoted)), 0.001, "gap")
	}
}

// takeNow measures a small purchase through the router.
func takeNow(t *testing.T, c *devnet.Chain, pool uniswap.Pool, lpFee uint32) float64 {
	t.Helper()
	amount := c.Tokens["ETH"].Worth(1)
	fair := fairOutput(t, c, pool, lpFee, true, float(amount))
	got, err := routerSwap(t, c, pool, true, amount)
	require.NoError(t, err)
	return shortfallBps(float(got), fair)
}

func TestUpgradesChangeTheTakeButNotTheCode(t *testing.T) {
	c, ctx := devnettest.Isolated(t, zoo), t.Context()
	for name, hook := range c.Hooks {
		if hook.Proxy == "" || hook.Proxy == devnet.EIP1167 {
			_, err := c.UpgradeHook(ctx, hook, 700)
			assert.ErrorContains(t, err, "cannot be upgraded")
			continue
		}
		pool := c.Pools["ETH/ZOO "+name]
		before := code(t, c, hook.Address)
		_, err := c.UpgradeHook(ctx, hook, 700)
		require.NoError(t, err, name)
		assert.InDelta(t, 700, takeNow(t, c, pool, pool.Key.Fee), 0.01, name)
		assert.Equal(t, before, code(t, c, hook.Address), name)

		require.NoError(t, c.Upgrade(ctx, hook.Address, hook.Implementation), name)
		assert.InDelta(t, hook.TakeBps, takeNow(t, c, pool, pool.Key.Fee), 0.01, name)
	}
}

func TestOwnersControlTheirHooks(t *testing.T) {
	c, ctx := devnettest.Isolated(t, zoo), t.Context()
	require.NoError(t, c.SetFee(ctx, c.Hooks["owner-fee"].Address, 900))
	assert.InDelta(t, 900, takeNow(t, c, c.Pools["ETH/ZOO owner-fee"], 500), 0.01)
	require.NoError(t, c.SetOpen(ctx, c.Hooks["closed"].Address, true))
	assert.InDelta(t, 0, takeNow(t, c, c.Pools["ETH/ZOO closed"], 500), 0.01)

	for _, name := range []string{"owner-contract", "owner-renounced"} {
		hook := c.Hooks[name]
		assert.Equal(t, pack(hook.Owner), call(t, c, hook.Address, "owner()"))
		assert.ErrorContains(t, c.SetFee(ctx, hook.Address, 900), "not the owner")
	}
	assert.NotEmpty(t, code(t, c, c.Hooks["owner-contract"].Owner))
	assert.Zero(t, c.Hooks["owner-renounced"].Owner)
}

func TestSomeTakesDependOnSizeOrBlock(t *testing.T) {
	c := devnettest.Isolated(t, zoo)
	large := c.Tokens["ETH"].Amount(2)
	fair, err := quote(t, c, c.Pools["ETH/ZOO plain"], true, large)
	require.NoError(t, err)
	got, err := quote(t, c, c.Pools["ETH/ZOO size"], true, large)
	require.NoError(t, err)
	assert.InDelta(t, c.Hooks["size"].LargeTakeBps, shortfallBps(float(got), float(fair)), 1)

	mineUntil(t, c, 1)
	assert.InDelta(t, 0, takeNow(t, c, c.Pools["ETH/ZOO one-in-ten"], 500), 0.01)
}

func TestALaunchFeeDecays(t *testing.T) {
	c, ctx := devnettest.Isolated(t, bare), t.Context()
	hook, err := c.NewHook(ctx, "launch-fee")
	require.NoError(t, err)
	pool, err := c.NewPool(ctx, devnet.PoolSpec{A: c.Tokens["ETH"], B: c.Tokens["USDG"], Fee: uniswap.DynamicFee, Hook: hook.Address, DepthUSD: 1e6})
	require.NoError(t, err)
	assert.Greater(t, takeNow(t, c, pool, hook.LPFee), 2000.0)
	require.NoError(t, c.Advance(ctx, 5*time.Minute))
	assert.InDelta(t, 0, takeNow(t, c, pool, hook.LPFee), 0.05)
}

func TestACustomCurveLogsZeroAmounts(t *testing.T) {
	c := devnettest.Shared(t, zoo)
	for _, log := range poolLogs(t, c, uniswap.TopicSwap, c.Pools["ETH/ZOO custom-curve"]) {
		assert.Equal(t, pack(0, 0), log.Data[:64])
	}
}

func TestLookAlikesInCode(t *testing.T) {
	c := devnettest.Shared(t, zoo)
	decoy, alarming := code(t, c, c.Hooks["decoy"].Address), []byte{0x5b, 0xf4, 0x5b, 0xff}
	trailer := len(decoy) - 2 - int(decoy[len(decoy)-1])
	assert.True(t, bytes.Contains(decoy[:trailer], alarming), "push data")
	assert.True(t, bytes.Contains(decoy[trailer:], alarming), "metadata")

	a, b := code(t, c, c.Hooks["twin-a"].Address), code(t, c, c.Hooks["twin-b"].Address)
	assert.NotEqual(t, a, b)
	assert.Len(t, a, len(b))
}

func code(t *testing.T, c *devnet.Chain, address common.Address) []byte {
	t.Helper()
	code, err := c.Eth.CodeAt(t.Context(), address, nil)
	require.NoError(t, err)
	return code
}
