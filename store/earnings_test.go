package store_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/store"
)

// Of 600 trades in 100 minutes, one in five is audited. The pool is probed at its start and its end.
func TestEarningsFromASampleAreWithinFivePercent(t *testing.T) {
	const count, apart = 600, 10
	for name, c := range map[string]struct {
		hook   common.Address
		take   func(t *trade) float64
		probed [2][]int
	}{
		"a steady fee":       {takesOutput, func(*trade) float64 { return 0.0025 }, [2][]int{{25}, {25}}},
		"half of the input":  {takesInput, func(*trade) float64 { return 0.5 }, [2][]int{{5000}, {5000}}},
		"a launch fee":       {takesInput, func(t *trade) float64 { return 0.01 + 0.79*max(0, 1-float64(t.block)/900) }, [2][]int{{8000}, {100}}},
		"an owner's change":  {takesOutput, func(t *trade) float64 { return pick(t.block < 2000, 0.0015, 0.03) }, [2][]int{{15}, {300}}},
		"a fee on sales":     {takesOutput, func(t *trade) float64 { return pick(t.sell, 0.05, 0.001) }, [2][]int{{10, 500}, {10, 500}}},
		"a size nobody used": {takesOutput, func(*trade) float64 { return 0.001 }, [2][]int{{10, 800}, {10, 800}}},
		"a share of a moving LP fee": {takesOutput, func(t *trade) float64 {
			t.fee = uint32(pick(t.block%70 == 0, 50_000, 3000+float64(t.block%1000)))
			return float64(t.fee) / 5e6
		}, [2][]int{{6}, {6}}},
	} {
		t.Run(name, func(t *testing.T) {
			dice, pool := rand.New(rand.NewPCG(15, 5)), v4(meme, usdg, 3000, c.hook)
			var trades, audited []trade
			var kept, keptAudited, keptLastHour float64
			for i := range uint64(count) {
				next := trade{pool: pool, block: apart * (i + 1), usd: math.Round(100 * math.Exp(dice.NormFloat64())), sell: dice.IntN(3) == 0}
				next.take = c.take(&next)
				trades, kept = append(trades, next), kept+next.keptUSD()
				if dice.IntN(5) == 0 {
					audited, keptAudited = append(audited, next), keptAudited+next.keptUSD()
				}
				if next.block > count*apart-hour {
					keptLastHour += next.keptUSD()
				}
			}
			x := newIndex(t)
			x.trade(count*apart, trades...)
			x.judge(pool, 1, "clean", c.probed[0]...)
			x.judge(pool, count*apart, "clean", c.probed[1]...)
			x.audit(audited...)

			all := x.number(`SELECT take_usd FROM v_hook_ranks WHERE span = 'all'`)
			t.Logf("%+.2f%%", 100*(all/kept-1))
			assert.InEpsilon(t, kept, all, 0.05)
			assert.InEpsilon(t, keptLastHour, x.number(`SELECT take_usd FROM v_hook_ranks WHERE span = '1h'`), 0.05)
			assert.InDelta(t, keptAudited, x.number(`SELECT audited_take_usd FROM v_hook_ranks WHERE span = 'all'`), 1e-3)
			for _, view := range []string{"v_hook_hours", "v_hook_days", "v_pool_hours", "v_pool_days"} {
				assert.InDelta(t, all, x.number(`SELECT sum(take_usd) FROM `+view), 1e-6, view)
			}

			x.audit(trades...)
			assert.InDelta(t, kept, x.number(`SELECT audited_take_usd FROM v_hook_ranks WHERE span = 'all' AND take_usd = audited_take_usd`), 1e-3)
		})
	}
}

func pick(first bool, a, b float64) float64 {
	if first {
		return a
	}
	return b
}

const takes = `round(take_usd, 2), round(audited_take_usd, 2), unknown_take_swaps`

func TestAStrikeIsSpreadByItsOddsAndNotOverItsNeighbours(t *testing.T) {
	pool := v4(meme, usdg, 3000, takesOutput)
	var trades []trade
	for i := range uint64(200) {
		trades = append(trades, trade{pool: pool, block: 10 + 100*i, usd: 100, sell: i%3 == 0, worse: i%10 == 0, take: pick(i%10 == 0, 0.04, 0)})
	}
	x := newIndex(t)
	x.trade(6*hour, trades...)
	x.judge(pool, 6*hour, "cheats", 400)
	assert.Equal(t, "<nil> <nil> 200", x.ranked("all", takes), "a probe does not say how often trades are struck")
	x.audit(trades[180:]...)
	assert.Equal(t, "80 8 0", x.ranked("all", takes))
}

func TestEarningsDoNotDependOnTheOrderOfArrival(t *testing.T) {
	pool := v4(meme, usdg, 3000, takesOutput)
	var trades []trade
	for i := range uint64(240) {
		trades = append(trades, trade{pool: pool, block: 10 + 60*i, usd: float64(10 + i%7), sell: i%3 == 0, take: 0.5 - float64(i)/500})
	}
	audits := func(from, to int) (some []trade) {
		for i := from; i < to; i += 2 {
			some = append(some, trades[i])
		}
		return some
	}
	var first map[string][]string
	for seed := range uint64(5) {
		x := newIndex(t)
		steps := []func(){
			func() { x.trade(4*hour, trades...) },
			func() { x.audit(audits(30, 50)...) }, func() { x.audit(audits(100, 200)...) }, func() { x.audit(audits(230, 233)...) },
			func() { x.judge(pool, 5, "clean", 5000); x.judge(pool, 4*hour, "clean", 220) },
		}
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		for _, step := range steps {
			step()
		}
		if seed == 0 {
			first = x.dump()
		}
		assert.Equal(t, first, x.dump(), seed)
	}
}

func TestEarningsOutliveSwapsAndFillsAndTakeInLateNews(t *testing.T) {
	pool := v4(meme, usdg, 3000, takesInput)
	trades := []trade{
		{pool: pool, block: 10, usd: 100, take: 0.5}, {pool: pool, block: 20, usd: 300, take: 0.5, sell: true},
		{pool: pool, block: hour + 10, usd: 100, take: 0.2}, {pool: pool, block: hour + 20, usd: 100, take: 0.2},
	}
	x := newIndex(t)
	x.trade(2*hour, trades...)
	assert.Equal(t, "<nil> <nil> 4", x.ranked("all", takes))
	require.NoError(t, x.Prune(t.Context(), store.Range{To: 2 * hour}))

	x.judge(pool, 30*60, "clean", 5000)
	assert.Equal(t, "360 0 0", x.ranked("all", takes))
	x.audit(trades[2])
	assert.Equal(t, "240 20 0", x.ranked("all", takes))

	x.advance(2*hour+1, 9*24*hour)
	x.exec(`DELETE FROM fills`)
	x.judge(pool, 9*24*hour, "clean", 10)
	assert.Equal(t, "240 20 0", x.ranked("all", takes))
}

func TestAReorgTakesBackWhatItsFillsTaught(t *testing.T) {
	pool := v4(meme, usdg, 3000, takesOutput)
	kept := []trade{{pool: pool, block: 10, usd: 100, take: 0.01, sender: router}, {pool: pool, block: 10, index: 1, usd: 1, sender: common.Address{7}}}
	lost := []trade{{pool: pool, block: hour + 9, usd: 100, take: 0.03, sender: router}, {pool: pool, block: hour + 9, index: 1, usd: 1, sender: common.Address{7}, own: true}}
	x, clean := newIndex(t), newIndex(t)
	x.trade(hour, kept...)
	clean.trade(hour, kept...)
	x.advance(hour+1, hour+10, lost[0].log(), lost[1].log())
	x.audit(lost...)
	assert.Equal(t, "6 3 0 2", x.ranked("all", takes+`, organic_swaps`))

	require.NoError(t, x.Rewind(t.Context(), hour+1))
	x.apply()
	assert.Equal(t, clean.dump(), x.dump())
}

func TestSwapsThatTheHookFilledGetTheirVolumeWhereAudited(t *testing.T) {
	pool := v4(meme, usdg, 0, takesInput)
	audited := trade{pool: pool, block: 2000, usd: 1000, take: 0.003, filledByHook: true}
	x := newIndex(t)
	x.trade(hour+1000, audited, trade{pool: pool, block: 2010, usd: 500, filledByHook: true})
	x.audit(audited)
	assert.Equal(t, "1000 1 <nil> <nil> 2", x.ranked("all", `volume_usd, unpriced_swaps, `+takes))
	x.judge(pool, hour, "clean", 30)
	for _, span := range []string{"1h", "all"} {
		assert.Equal(t, "1000 1 3 0 1", x.ranked(span, `volume_usd, unpriced_swaps, `+takes))
	}
	assert.Equal(t, []string{"1000", "<nil>"}, x.rows(`SELECT usd FROM v_swaps ORDER BY block_number`))
	assert.Equal(t, []string{"1000"}, x.rows(`SELECT volume_usd_24h FROM v_pools`))
}

func TestAHooksOwnSwapsAreNotItsTraffic(t *testing.T) {
	pool, locker, shared := v4(meme, usdg, 3000, takesOutput), common.Address{0x22}, common.Address{0x33}
	var trades []trade
	for i := range uint64(12) {
		block := 1000 + 100*i
		trades = append(trades, trade{pool: pool, block: block, usd: 100, take: 0.01, fee: 3000, sender: router},
			trade{pool: pool, block: block, index: 1, usd: 10, sender: locker, own: true, sell: true},
			trade{pool: pool, block: block, index: 2, usd: 10, sender: takesOutput, own: true, sell: true})
	}
	throughShared := []trade{
		{pool: pool, block: 3000, usd: 100, take: 0.01, sender: router}, {pool: pool, block: 3000, index: 1, usd: 10, sender: shared, own: true},
		{pool: pool, block: 3100, usd: 100, take: 0.01, sender: shared}, {pool: pool, block: 3100, index: 1, usd: 100, take: 0.01, sender: shared},
		{pool: pool, block: 3200, usd: 100, take: 0.01, sender: shared},
		{pool: pool, block: 3300, usd: 100, take: 0.01, sender: router}, {pool: pool, block: 3300, index: 1, usd: 100, take: 0.01, sender: shared},
	}
	const traffic = `swaps, own_swaps, organic_swaps, round(organic_volume_usd), round(take_usd, 2), round(lp_fees_usd, 2)`
	x := newIndex(t)
	x.trade(hour+1550, slices.Concat(trades, throughShared)...)
	assert.Equal(t, "43 0 43 2050 <nil> 3.6", x.ranked("all", traffic))

	x.audit(slices.Concat(trades[:3], throughShared[:2])...)
	assert.Equal(t, "43 26 17", x.ranked("all", `swaps, own_swaps, organic_swaps`), "traders who went through the hook's router alone still count")
	x.audit(throughShared[4])
	assert.Equal(t, "43 25 18 1800 18 3.6", x.ranked("all", traffic))
	assert.Equal(t, "25 13 12 1200 12 1.8", x.ranked("1h", traffic))

	require.NoError(t, x.Prune(t.Context(), store.Range{To: hour}))
	x.audit(trades[3])
	assert.Equal(t, "43 25 18 1800", x.ranked("all", `swaps, own_swaps, organic_swaps, round(organic_volume_usd)`))
	hook, _, err := x.Hook(t.Context(), takesOutput)
	require.NoError(t, err)
	assert.Equal(t, []int64{25, 0}, []int64{hook.Activity.OwnSwaps, hook.Activity.FewAccountSwaps})
}

func TestAHelpersSwapThroughARouterIsOwnAndTheRouterNoHelper(t *testing.T) {
	pool, locker := v4(meme, usdg, 3000, takesOutput), common.Address{0x22}
	trades := []trade{
		{pool: pool, block: 10, usd: 7, sender: router, caller: locker},
		{pool: pool, block: 20, usd: 100, sender: router, caller: common.Address{0x44}}, {pool: pool, block: 20, index: 1, usd: 5, sender: locker, own: true},
		{pool: pool, block: 30, usd: 100, sender: router}, {pool: pool, block: 30, index: 1, usd: 5, sender: locker, own: true},
	}
	x := newIndex(t)
	x.trade(100, trades...)
	x.audit(trades[0])
	x.audit(trades[1:3]...)
	assert.Equal(t, "5 2 200", x.ranked("all", `swaps, organic_swaps, organic_volume_usd`))
}

func TestRankingByEarnings(t *testing.T) {
	small, large := v4(meme, usdg, 100, takesOutput), v4(meme, usdg, 500, takesOutput)
	unknown, free := v4(meme, usdg, 100, takesInput), v4(meme, usdg, 100, hookB)
	logs := []any{created(small, 1), created(large, 2), created(unknown, 3), created(free, 4)}
	for i, t := range []trade{{pool: small}, {pool: small}, {pool: large}, {pool: unknown}, {pool: unknown}, {pool: unknown}, {pool: unknown}, {pool: free}} {
		t.block, t.usd = uint64(10+i), 100
		logs = append(logs, t.log())
	}
	x := newIndex(t)
	x.advance(0, 100, logs...)
	x.judge(small, 100, "clean", 10)
	x.judge(large, 100, "clean", 500)

	for _, organic := range []bool{false, true} {
		hooks, _, err := x.Hooks(t.Context(), store.HookFilter{Order: store.ByEarnings, Organic: organic})
		require.NoError(t, err)
		assert.Equal(t, []any{takesOutput, new(5.2), hookB, new(0.0), takesInput, (*float64)(nil)}, []any{
			hooks[0].Address, hooks[0].Activity.TakeUSD, hooks[1].Address, hooks[1].Activity.TakeUSD, hooks[2].Address, hooks[2].Activity.TakeUSD,
		})
	}
	pools, _, err := x.PoolsByEarnings(t.Context(), store.PoolFilter{Hook: &takesOutput, Limit: 1})
	require.NoError(t, err)
	require.Equal(t, large, pools[0].Pool)
	earned, err := x.PoolEarnings(t.Context(), large.ID())
	require.NoError(t, err)
	assert.Equal(t, new(5.0), earned[large.ID()].TakeUSD)
}
