package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

var (
	ethPool    = v4(eth, usdg, 500, eth)
	hookedPool = v4(eth, meme, 3000, hookA)
	v3Pool     = uniswap.Pool{Protocol: uniswap.V3, Address: hookB, Key: uniswap.PoolKey{Currency0: weth, Currency1: usdg, Fee: 100, TickSpacing: 1}}
)

func early() []any {
	return []any{
		created(ethPool, 1), created(hookedPool, 2), change(hookedPool, 3, 5),
		swap(ethPool, 10, "-1e18", "2000e6", deep), swap(hookedPool, 11, "-1e18", "5e30", deep),
	}
}

func late() []any {
	costly := swap(hookedPool, 103, "1", "-7e30", deep)
	costly.Fee = 9000
	young := v4(otherMeme, meme, 100, hookB)
	return []any{
		created(young, 101), created(v3Pool, 102), costly, change(hookedPool, 104, -5), change(young, 105, 0),
		swap(young, 106, "0", "0", 0), swap(v4(eth, stock, 1, eth), 107, "1", "-1", 1), swap(ethPool, 2*hour, "-1e18", "4000e6", deep),
	}
}

func TestAmountsStayExact(t *testing.T) {
	const least, most = "-170141183460469231731687303715884105728", "170141183460469231731687303715884105727"
	x := newIndex(t)
	x.advance(0, 1, swap(ethPool, 1, least, "9223372036854775807", 1))
	x.advance(2, 2, swap(ethPool, 2, most, "-9223372036854775808", 1))
	assert.Equal(t, []string{least + " 9223372036854775807 text", most + " -9223372036854775808 text"},
		x.rows(`SELECT amount0, amount1, typeof(amount1) FROM v_swaps ORDER BY block_number`))
	assert.Equal(t, []string{"340282366920938463463374607431768211455 18446744073709551615 1"},
		x.rows(`SELECT volume0, volume1, zero_for_one_swaps FROM v_pool_hours`))
}

func TestOrderAndRepeatsChangeNothing(t *testing.T) {
	straight, shuffled := newIndex(t), newIndex(t)
	straight.advance(0, 100, early()...)
	straight.advance(101, 2*hour, late()...)

	shuffled.advance(101, 2*hour, late()...)
	require.NoError(t, shuffled.AddPools(t.Context(), []ingest.NewPool{{Pool: hookedPool}}))
	shuffled.apply(batch(0, 100, early()...), batch(0, 2*hour, append(early(), late()...)...))

	assert.Equal(t, straight.dump(), shuffled.dump())
	assert.Len(t, straight.dump()["v_swaps"], 6)
}

func TestRewindUndoesEveryAggregate(t *testing.T) {
	clean, forked := newIndex(t), newIndex(t)
	clean.advance(0, 100, early()...)
	forked.advance(0, 100, early()...)
	forked.advance(101, 2*hour, late()...)
	require.NotEqual(t, clean.dump(), forked.dump())

	require.NoError(t, forked.Rewind(t.Context(), 101))
	require.NoError(t, forked.Rank(t.Context()))
	assert.Equal(t, clean.dump(), forked.dump())
}

func TestRewindPastTheKeptSwaps(t *testing.T) {
	clean, forked := newIndex(t), newIndex(t)
	clean.advance(0, 100, early()...)
	forked.advance(0, 100, early()...)
	forked.advance(101, 2*hour, late()...)
	require.NoError(t, forked.Prune(t.Context(), store.Range{To: 103}))

	require.NoError(t, forked.Rewind(t.Context(), 101))
	forked.advance(0, 100, early()...)
	assert.Equal(t, clean.dump()["v_pool_hours"], forked.dump()["v_pool_hours"])
	assert.Equal(t, clean.dump()["v_hooks"], forked.dump()["v_hooks"])
}

func TestRewindForgetsAPoolWhoseLogsHaveAgedOut(t *testing.T) {
	x := newIndex(t)
	x.advance(0, 2*hour, created(hookedPool, 101), change(hookedPool, 102, 5), change(hookedPool, 200, 5))
	require.NoError(t, x.Prune(t.Context(), store.Range{To: 103}))
	require.NoError(t, x.Rewind(t.Context(), 101))
	assert.Empty(t, x.rows(`SELECT pool_id FROM v_pools`))
}

func TestLiquidityAddedDuringASurveyCallsForAnother(t *testing.T) {
	x := newIndex(t)
	x.advance(0, 1, created(ethPool, 1), created(hookedPool, 1))
	due, err := x.SurveysDue(t.Context(), 10)
	require.NoError(t, err)
	x.advance(2, 2, change(ethPool, 2, 5))
	require.NoError(t, x.SaveSurveys(t.Context(), due))

	due, err = x.SurveysDue(t.Context(), 10)
	require.NoError(t, err)
	require.Len(t, due, 1)
	assert.Equal(t, ethPool.ID(), due[0].PoolID)
}

func TestRollupsOutliveRawSwapsAndAreNotCountedTwice(t *testing.T) {
	x := newIndex(t)
	x.advance(0, 2*hour, append(early(), late()...)...)
	whole := x.dump()

	require.NoError(t, x.Prune(t.Context(), store.Range{To: 103}))
	assert.Equal(t, []string{"106", "107", "7200"}, x.rows(`SELECT block_number FROM v_swaps ORDER BY 1`))
	assert.Equal(t, whole["v_pools"], x.dump()["v_pools"])
	assert.Equal(t, whole["v_hook_hours"], x.dump()["v_hook_hours"])

	x.apply(batch(0, 103, append(early(), late()[:3]...)...))
	assert.Equal(t, whole, x.dump())
}

func TestRanges(t *testing.T) {
	set := store.Ranges{{From: 0, To: 9}, {From: 20, To: 29}}
	assert.Equal(t, store.Ranges{{From: 1, To: 4}, {From: 25, To: 29}}, set.Without(store.Range{From: 5, To: 24}, store.Range{}))
	assert.Equal(t, store.Ranges{{From: 9, To: 9}, {From: 20, To: 21}}, set.Within(9, 21))
	assert.EqualValues(t, 20, set.Blocks())
}
