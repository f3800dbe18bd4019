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

func TestDollarsComeFromTheTrustedSideAtThatTime(t *testing.T) {
	dust, stockPool := v4(weth, usdg, 100, eth), v4(usdg, stock, 500, eth)
	memeStock, memes := v4(meme, stock, 3000, hookB), v4(meme, otherMeme, 3000, hookB)
	x := newIndex(t)
	require.NoError(t, x.Apply(t.Context(), batch(0, 9,
		created(ethPool, 1), created(dust, 2), created(hookedPool, 3), created(stockPool, 4), created(memeStock, 5), created(memes, 6))))
	require.NoError(t, x.SaveTokens(t.Context(), 9, []store.Token{{Address: stock, Decimals: 18, IsStock: true}}, nil))
	x.advance(10, 30*hour,
		swap(ethPool, 10, "-1e18", "2000e6", deep),
		swap(dust, 11, "-1e15", "9000e6", 1e6),      // must not price ETH at nine million
		swap(hookedPool, 12, "2e18", "-5e30", deep), // by its ETH
		swap(hookedPool, 13, "0", "0", deep),        // filled by the hook
		swap(stockPool, 14, "-2000e6", "20e18", deep),
		swap(memeStock, 15, "-1e40", "3e18", deep), // by its Stock Token, though that sorts second
		swap(memes, 16, "-1e18", "1e18", deep),
		swap(ethPool, hour, "-1e18", "3000e6", deep),
		swap(hookedPool, hour+1, "1e18", "-1", deep),  // at the new price
		swap(hookedPool, 20*hour, "1e18", "-1", deep), // at the last price
		swap(hookedPool, 27*hour, "1e18", "-1", deep), // which is now too old
	)
	assert.Equal(t, []string{"2000", "9000", "4000", "<nil>", "2000", "300", "<nil>", "3000", "3000", "3000", "<nil>"},
		x.rows(`SELECT round(usd, 6) FROM v_swaps ORDER BY block_number`))
	assert.Equal(t, []string{"5 2 10000", "2 1 300"},
		x.rows(`SELECT swaps, unpriced_swaps, volume_usd FROM v_hook_ranks WHERE span = 'all' ORDER BY hook`))
}

func TestWindowsEndAtTheHeadToTheSecond(t *testing.T) {
	const head = 24*hour + 1800
	quiet := v4(usdg, meme, 100, hookA)
	x := newIndex(t)
	x.advance(0, head, created(hookedPool, 1), created(quiet, 2),
		swap(quiet, 1799, "1", "-1e6", 1), swap(hookedPool, 1800, "1", "-1", 1), swap(hookedPool, 1801, "1", "-1", 1),
		swap(hookedPool, head-hour, "1", "-1", 1), swap(hookedPool, head-hour+1, "1", "-1", 1))
	assert.Equal(t, []string{"1h 1 1 <nil>", "24h 1 3 <nil>", "7d 2 5 1", "all 2 5 1"},
		x.rows(`SELECT span, active_pools, swaps, volume_usd FROM v_hook_ranks ORDER BY span`))
	assert.Equal(t, []string{"2 5 3 <nil> new"}, x.rows(`SELECT pools, swaps, swaps_24h, volume_usd_24h, pin_status FROM v_hooks`))
}

func TestRankingWithAndWithoutPoolsOfFewAccounts(t *testing.T) {
	washed, idleHook := v4(usdg, otherMeme, 100, hookB), common.HexToAddress("0xc000000000000000000000000000000000000040")
	logs := []any{created(hookedPool, 1), created(washed, 2), created(v4(eth, meme, 1, idleHook), 3), swap(hookedPool, 4, "1", "-1", 1)}
	for block := range uint64(5) {
		logs = append(logs, swap(washed, 10+block, "-1e6", "1", 1))
	}
	x := newIndex(t)
	x.advance(0, 100, logs...)

	rule := ingest.SampleRule{Pools: 10, MinSwaps: 2, Size: 3, MaxAge: hour}
	sample, due, err := x.SampleDue(t.Context(), rule)
	require.NoError(t, err)
	require.True(t, due)
	require.Len(t, sample.Swaps, 3)
	sample.FewAccounts = true
	require.NoError(t, x.SaveSample(t.Context(), sample))
	_, due, err = x.SampleDue(t.Context(), rule)
	require.NoError(t, err)
	assert.False(t, due)
	x.apply()

	for _, c := range []struct {
		filter store.HookFilter
		want   []common.Address
		total  int
	}{
		{store.HookFilter{}, []common.Address{hookB, hookA, idleHook}, 3},
		{store.HookFilter{Organic: true}, []common.Address{hookA, hookB, idleHook}, 3},
		{store.HookFilter{Order: store.ByVolume, Window: store.AllTime, Offset: 1, Limit: 1}, []common.Address{hookA}, 3},
		{store.HookFilter{Token: &meme}, []common.Address{hookA, idleHook}, 2},
		{store.HookFilter{Flags: uniswap.HookFlags(hookB)}, []common.Address{hookB, hookA}, 2},
		{store.HookFilter{Search: "0xC0"}, []common.Address{idleHook}, 1},
	} {
		hooks, total, err := x.Hooks(t.Context(), c.filter)
		require.NoError(t, err)
		var got []common.Address
		for _, hook := range hooks {
			got = append(got, hook.Address)
		}
		assert.Equal(t, c.want, got, "%+v", c.filter)
		assert.Equal(t, c.total, total)
	}
	hook, _, err := x.Hook(t.Context(), hookB)
	require.NoError(t, err)
	assert.Equal(t, store.Activity{Pools: 1, Swaps: 5, VolumeUSD: new(5.0), FewAccountSwaps: 5, Earnings: store.Earnings{
		TakeUSD: new(0.0), AuditedTakeUSD: new(0.0), LPFeesUSD: new(0.0005),
	}}, hook.Activity)
}
