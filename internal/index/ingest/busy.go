package ingest

import (
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/pricing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// busyPool is a row of busy_pools.
type busyPool struct {
	pool, asset0, asset1, swaps int64
	usd, lpFees, tvl            dollars
}

const busyColumns = `pool, asset0, asset1, swaps, micro_usd, lp_micro_usd, tvl_micro_usd`

func (p *busyPool) fields() []any {
	return []any{&p.pool, &p.asset0, &p.asset1, &p.swaps, &p.usd, &p.lpFees, &p.tvl}
}

// tradedPool is a busyPool with what its value is worked out from.
type tradedPool struct {
	busyPool
	hook       int64
	flags      uniswap.Flags
	hookFilled bool
	state      pricing.State
	prices     [2]float64
}

// The hour at the day's far edge gives a part of its fees, as of its volume.
const tradedPoolsQuery = `
	SELECT p.id, p.asset0, p.asset1, a.swaps, a.micro_usd, a.lp_micro_usd,
		coalesce(p.hook, 0), coalesce((SELECT flags FROM hooks WHERE id = p.hook), 0), a.blind > 0,
		coalesce((SELECT usd FROM prices WHERE hour = ?3 AND token = p.currency0), 0),
		coalesce((SELECT usd FROM prices WHERE hour = ?3 AND token = p.currency1), 0), ` + pricing.StateColumns + `
	FROM (
		SELECT pool, sum(swaps) AS swaps, sum(blind) AS blind, sum(micro_usd) AS micro_usd,
			iif(sum(micro_usd > 0 AND lp_micro_usd IS NULL), NULL, sum(lp_micro_usd)) AS lp_micro_usd
		FROM (
			SELECT pool, swaps, blind, micro_usd, lp_micro_usd FROM valued_fees WHERE hour > ?2
			UNION ALL
			SELECT e.pool, e.swaps, f.blind, e.micro_usd, round(f.lp_micro_usd * e.micro_usd / f.micro_usd)
			FROM (
				SELECT pool, count(*) AS swaps, sum(round(usd * 1e6)) AS micro_usd
				FROM valued_trades WHERE hour = ?2 AND time > ?1 GROUP BY pool
			) e CROSS JOIN valued_fees f ON f.hour = ?2 AND f.pool = e.pool
		)
		GROUP BY pool
	) a CROSS JOIN pools p ON p.id = a.pool LEFT JOIN pool_states s ON s.pool = p.id
	WHERE p.currency0 IS NOT NULL`

// readTradedPools lists the pools that traded in the day before a time.
func readTradedPools(t *index.Txn, now int64) []tradedPool {
	start := store.LastDay.Start(now)
	pools := index.Rows(t, func(p *tradedPool) []any {
		return append([]any{
			&p.pool, &p.asset0, &p.asset1, &p.swaps, &p.usd, &p.lpFees, &p.hook, &p.flags, &p.hookFilled, &p.prices[0], &p.prices[1],
		}, p.state.Fields()...)
	}, tradedPoolsQuery, start, start/index.SecondsPerHour, t.Number(`SELECT max(hour) FROM prices`))
	for i := range pools {
		p := &pools[i]
		if usd, priced := p.state.USD(p.prices); priced && !p.hookKeepsReserves() {
			p.tvl = microDollars(usd)
		}
	}
	return pools
}

// hookKeepsReserves reports a hook that fills swaps itself, or that lends the
// pool its liquidity only for the length of a swap.
func (p *tradedPool) hookKeepsReserves() bool {
	return p.flags&uniswap.BeforeSwapReturnDelta != 0 && p.hookFilled || p.flags&uniswap.BeforeSwap != 0 && p.state.Amounts == [2]float64{}
}
