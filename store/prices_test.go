package store_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/index/pricing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// holding is an ETH/USDG pool with so many dollars a side, at a price of ETH.
func holding(pool uniswap.Pool, ethUSD, sideUSD float64) ingest.PoolState {
	return ingest.PoolState{Pool: pool, State: pricing.State{Price: ethUSD / 1e12, Liquidity: deep, Amounts: [2]float64{sideUSD / ethUSD * 1e18, sideUSD * 1e6}}}
}

// sale sells so many dollars of ETH for USDG.
func sale(pool uniswap.Pool, block uint64, ethUSD, usd float64) ingest.Swap {
	return swap(pool, block, fmt.Sprintf("%.0f", -usd/ethUSD*1e18), fmt.Sprintf("%.0f", usd*1e6), deep)
}

func TestAPriceNeedsCapitalBehindIt(t *testing.T) {
	other := v4(eth, usdg, 1, eth)
	var washed []any
	for block := range uint64(1000) {
		washed = append(washed, sale(other, hour+1+block, 2e6, 20))
	}
	honest := sale(ethPool, 10, 2000, 5)
	for name, c := range map[string]struct {
		swaps []any
		other ingest.PoolState
		feed  float64
		want  string
	}{
		"a small trade in a deep pool":     {[]any{honest}, holding(other, 2e6, 20), 0, "2000"},
		"a narrow position":                {[]any{honest, sale(other, hour+1, 2e6, 1)}, holding(other, 2e6, 20), 0, "2000"},
		"that, with no hour before":        {[]any{sale(other, hour+1, 2e6, 1)}, holding(other, 2e6, 20), 0, "<nil>"},
		"that, traded back and forth":      {append(washed, honest), holding(other, 2e6, 20), 0, "2000"},
		"far less capital than before":     {[]any{honest, sale(other, hour+1, 4000, 9000)}, holding(other, 4000, 9000), 0, "2000"},
		"less capital, and a small move":   {[]any{honest, sale(other, hour+1, 2100, 1)}, holding(other, 2100, 9000), 0, "2100"},
		"capital at another price":         {[]any{honest, sale(other, hour+1, 2e6, 1)}, holding(other, 2000, 1e7), 0, "2000"},
		"a small pool agrees, then jumps":  {[]any{honest, sale(other, hour+1, 2000, 1100), sale(other, 2*hour+1, 2e6, 1100)}, holding(other, 2e6, 20), 0, "2000"},
		"the same pool moves far":          {[]any{honest, sale(ethPool, hour+1, 900, 5000)}, holding(other, 2e6, 20), 0, "900"},
		"as much capital moves far":        {[]any{honest, sale(other, hour+1, 3000, 1)}, holding(other, 3000, 1e6), 0, "3000"},
		"a feed bounds any capital":        {[]any{honest, sale(other, hour+1, 3000, 1e6)}, holding(other, 3000, 1e8), 2020, "2000"},
		"a feed stands in for a wrong one": {[]any{sale(other, hour+1, 6000, 1e6)}, holding(other, 6000, 1e8), 2020, "2020"},
	} {
		x := newIndex(t)
		x.advance(0, 3*hour-1, append(c.swaps, created(ethPool, 1), created(other, 2), created(hookedPool, 3), swap(hookedPool, 3*hour-1, "-1e18", "1", 1))...)
		require.NoError(t, x.SaveStates(t.Context(), 3*hour-1, []ingest.PoolState{holding(ethPool, 2000, 1e6), c.other}))
		if c.feed != 0 {
			require.NoError(t, x.SaveFeedPrices(t.Context(), []ingest.FeedPrice{{USD: c.feed, UpdatedAt: genesis + hour}}))
		}
		x.apply()
		assert.Equal(t, []string{c.want}, x.rows(`SELECT round(usd, 3) FROM v_swaps ORDER BY block_number DESC LIMIT 1`), name)
	}
}

func TestACandleSurvivesAReorgAfterItsStartHasAgedOut(t *testing.T) {
	x := newIndex(t)
	require.NoError(t, x.SaveTokens(t.Context(), 1, []store.Token{{Address: usdg, Decimals: 6}}, nil))
	x.advance(0, 100, created(ethPool, 1), sale(ethPool, 10, 2000, 9), sale(ethPool, 20, 1500, 9), sale(ethPool, 60, 2100, 9))
	x.advance(101, 200, sale(ethPool, 150, 9000, 9))
	const candle = `SELECT round(open), round(high), round(low), round(close) FROM `
	require.NoError(t, x.Prune(t.Context(), store.Range{To: 50}))
	assert.Equal(t, []string{"2000 9000 1500 9000"}, x.rows(candle+`v_pool_hours`))
	require.NoError(t, x.Rewind(t.Context(), 101))
	assert.Equal(t, []string{"2000 2100 1500 2100"}, x.rows(candle+`v_pool_hours`))

	x.advance(101, 3*hour, sale(ethPool, hour, 1200, 9), swap(ethPool, 2*hour, "0", "0", deep))
	assert.Equal(t, []string{"2000 2100 1200 1200"}, x.rows(candle+`v_pool_days`))
}

func TestAMemecoinsCandlesFollowItsCapital(t *testing.T) {
	main, dust := v4(usdg, otherMeme, 3000, eth), v4(usdg, otherMeme, 1, eth)
	x := newIndex(t)
	x.advance(0, 2*hour, created(main, 1), created(dust, 2),
		swap(main, 10, "-400e6", "200e18", deep), swap(main, 11, "-400e6", "100e18", deep), swap(dust, 12, "-1e6", "1e15", deep),
		swap(dust, hour, "-1e6", "1e15", deep), swap(main, 2*hour, "10e6", "-100e18", deep))
	require.NoError(t, x.SaveTokens(t.Context(), 1, []store.Token{{Address: otherMeme, Decimals: 18}}, nil))
	candles, err := x.TokenCandles(t.Context(), otherMeme, 0)
	require.NoError(t, err)
	spell := func(candles []store.Candle) (lines []string) {
		for _, c := range candles {
			lines = append(lines, fmt.Sprintf("%.3g %.3g %.3g %.3g %g", c.Open, c.High, c.Low, c.Close, c.VolumeUSD))
		}
		return lines
	}
	assert.Equal(t, []string{"2 4 2 4 801", "4 4 4 4 1", "0.1 0.1 0.1 0.1 10"}, spell(candles))
	assert.Equal(t, []string{"2 4 0.1 0.1 812"}, spell(store.Join(candles, 24*3600)))
}

func TestAQuietMemecoinIsNotPricedByDust(t *testing.T) {
	main, other := v4(usdg, otherMeme, 3000, eth), v4(usdg, otherMeme, 1, eth)
	buy := func(pool uniswap.Pool, at uint64, price, usd float64) ingest.Swap {
		return swap(pool, at*hour+10+uint64(pool.Key.Fee), fmt.Sprintf("%.0f", -usd*1e6), fmt.Sprintf("%.0f", usd/price*1e18), deep)
	}
	for name, c := range map[string]struct {
		swaps   []any
		heldUSD float64 // by main, a side; 0 if it was never read
		since   uint64
		closes  string
	}{
		"idle for most of a day":         {[]any{buy(main, 0, 2, 100), buy(other, 23, 2000, 1)}, 0, 0, "[2 2]"},
		"idle for over a day":            {[]any{buy(main, 0, 2, 100), buy(other, 30, 2000, 1)}, 0, 0, "[2]"},
		"idle since before the window":   {[]any{buy(main, 0, 2, 100), buy(other, 90, 2000, 1)}, 0, 80, "[]"},
		"that, and then trading again":   {[]any{buy(main, 0, 2, 100), buy(other, 90, 2000, 1), buy(main, 91, 3, 1)}, 0, 80, "[3]"},
		"dust trades first":              {[]any{buy(other, 0, 2000, 1), buy(main, 1, 2, 100)}, 0, 0, "[2]"},
		"little traded, but much held":   {[]any{buy(main, 0, 2, 1), buy(other, 90, 2000, 2000)}, 1e6, 80, "[]"},
		"a small pool agrees, then not":  {[]any{buy(main, 0, 2, 1), buy(other, 30, 2.1, 2000), buy(other, 31, 2000, 2000)}, 1e6, 0, "[2 2.1 2.1]"},
		"a small pool walks away":        {[]any{buy(main, 0, 2, 1), buy(other, 1, 2.15, 2000), buy(other, 2, 2.3, 2000), buy(other, 3, 2.1, 2000)}, 1e6, 0, "[2 2.15 2.15 2.1]"},
		"the market leaves an idle pool": {[]any{buy(main, 0, 2, 1e5), buy(other, 30, 9, 2000)}, 1, 0, "[2 9]"},
		"the only pool is small":         {[]any{buy(other, 0, 2, 1), buy(other, 30, 9, 1)}, 0, 0, "[2 9]"},
	} {
		x := newIndex(t)
		x.advance(0, 100*hour, append(c.swaps, created(main, 1), created(other, 2))...)
		require.NoError(t, x.SaveTokens(t.Context(), 1, []store.Token{{Address: otherMeme, Decimals: 18}}, nil))
		if c.heldUSD != 0 {
			state := pricing.State{Price: 1e12 / 2, Liquidity: deep, Amounts: [2]float64{c.heldUSD * 1e6, c.heldUSD / 2 * 1e18}}
			require.NoError(t, x.SaveStates(t.Context(), 100*hour, []ingest.PoolState{{Pool: main, State: state}}))
		}
		candles, err := x.TokenCandles(t.Context(), otherMeme, genesis+c.since*hour)
		require.NoError(t, err)
		var closes []float64
		for _, candle := range candles {
			closes = append(closes, candle.Close)
		}
		assert.Equal(t, c.closes, fmt.Sprintf("%.4g", closes), name)
	}
}

func TestAPoolsOwnPriceCannotInflateItsValue(t *testing.T) {
	usd, priced := pricing.State{Price: 1e-9, Amounts: [2]float64{20, 1e9}}.USD([2]float64{1, 0})
	assert.True(t, priced)
	assert.Less(t, usd, 20_000.0)
}

func TestV3SwapsOfAnySizeAndOnlyOfKnownPools(t *testing.T) {
	huge := ingest.V3Swap{Origin: origin(9000, 0), V3Swap: uniswap.V3Swap{Pool: v3Pool.Address}}
	huge.Amount0[3], huge.Amount1 = 1, [4]uint64{0, 0, math.MaxUint64, math.MaxUint64}
	forks := huge
	forks.Index, forks.Pool = 1, common.Address{9}
	b := batch(profile.StartBlock, 9000, created(v3Pool, 8950))
	b.V3Swaps = []ingest.V3Swap{huge, forks}
	x := newIndex(t)
	x.apply(b)
	assert.Equal(t, []string{"v3 6277101735386680763835789423207666416102355444464034512896 -340282366920938463463374607431768211456"},
		x.rows(`SELECT protocol, amount0, amount1 FROM v_trades`))
	assert.Empty(t, x.rows(`SELECT * FROM v_swaps`))

	x.apply(batch(9500, 9600))
	assert.Equal(t, []string{"9000"}, x.rows(`SELECT to_block FROM v_coverage WHERE stream = 'v3_swaps'`), "a pool may have been made in the gap")
}

func TestHooksRankByWhatTheirPoolsHold(t *testing.T) {
	curve := common.Address{0xc0, 19: 0x88} // it may fill swaps itself
	small, large, filled := v4(eth, usdg, 100, hookA), v4(eth, usdg, 100, hookB), v4(eth, usdg, 100, curve)
	x := newIndex(t)
	x.advance(0, 3*hour, created(small, 1), created(large, 2), created(filled, 3),
		sale(large, 10, 2000, 5), sale(small, 11, 2000, 5), swap(filled, 12, "0", "0", 0), sale(small, 3*hour, 2000, 5))
	require.NoError(t, x.SaveStates(t.Context(), 3*hour, []ingest.PoolState{holding(small, 2000, 5e4), holding(large, 2000, 1e6), holding(filled, 2000, 1e7)}))
	x.apply()

	hooks, _, err := x.Hooks(t.Context(), store.HookFilter{Order: store.ByTVL, Window: store.LastHour})
	require.NoError(t, err)
	require.Len(t, hooks, 3)
	assert.Equal(t, []common.Address{hookB, hookA, curve}, []common.Address{hooks[0].Address, hooks[1].Address, hooks[2].Address})
	assert.Equal(t, []*float64{new(2e6), new(1e5), nil}, []*float64{hooks[0].TVLUSD, hooks[1].TVLUSD, hooks[2].TVLUSD})
}
