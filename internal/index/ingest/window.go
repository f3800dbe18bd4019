package ingest

import (
	"database/sql"
	"math"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/earnings"
	"github.com/hookline/hookline/store"
)

// dollars are millionths of a dollar, or NULL for unknown.
type dollars = sql.NullFloat64

func microDollars(usd float64) dollars { return dollars{Float64: math.Round(usd * 1e6), Valid: true} }

// plus adds as SQL's sum does: it is NULL only if both are.
func plus(a, b dollars) dollars {
	return dollars{Float64: a.Float64 + b.Float64, Valid: a.Valid || b.Valid}
}

// trading is the columns that hook_hours and hook_ranks both sum.
type trading struct {
	swaps, unpriced, organicSwaps, fewSwaps, ownSwaps, unknownTakes int64
	usd, organicUSD, take, organicTake, auditedTake, lpFees         dollars
}

const tradingColumns = `swaps, unpriced, organic_swaps, few_swaps, own_swaps, unknown_takes,
	micro_usd, organic_usd, take_micro_usd, organic_take_usd, audited_micro_usd, lp_micro_usd`

func (s *trading) fields() []any {
	return []any{
		&s.swaps, &s.unpriced, &s.organicSwaps, &s.fewSwaps, &s.ownSwaps, &s.unknownTakes,
		&s.usd, &s.organicUSD, &s.take, &s.organicTake, &s.auditedTake, &s.lpFees,
	}
}

// sumHooks writes an hour's rows of hook_hours.
func sumHooks(t *index.Txn, hour int64) {
	t.Exec(`DELETE FROM hook_hours WHERE hour = ?`, hour)
	t.Exec(`
		INSERT INTO hook_hours (hour, hook, pools, `+tradingColumns+`)
		SELECT ?1, v.hook, count(*), sum(v.swaps), sum(v.unpriced),
			sum(iif(f.few_accounts, 0, v.swaps - v.own_swaps)), sum(iif(f.few_accounts, v.swaps, 0)), sum(v.own_swaps), sum(v.unknown_takes),
			sum(v.micro_usd), sum(iif(f.few_accounts, NULL, v.micro_usd - v.own_micro_usd)),
			sum(v.take_micro_usd), sum(iif(f.few_accounts, NULL, v.take_micro_usd - v.own_take_micro_usd)), sum(v.audited_micro_usd), sum(v.lp_micro_usd)
		FROM valued_earnings v LEFT JOIN pool_traders f ON f.pool = v.pool
		WHERE v.hour = ?1 AND +v.hook IS NOT NULL
		GROUP BY +v.hook`, hour)
}

// A window is its whole hours, from the rollups, and the part of the hour at its
// far edge, from the raw swaps. Where those have aged out, that part is left out.
// ?1 is the time at which the window starts, and ?2 the hour of that time.
const (
	wholeHoursQuery = `
		SELECT hook, sum(swaps), sum(unpriced), sum(organic_swaps), sum(few_swaps), sum(own_swaps), sum(unknown_takes),
			sum(micro_usd), sum(organic_usd), sum(take_micro_usd), sum(organic_take_usd), sum(audited_micro_usd), sum(lp_micro_usd)
		FROM hook_hours WHERE hour > ?2 GROUP BY +hook`

	activePoolsQuery = `
		SELECT p.hook, count(*), sum(f.few_accounts IS NOT 1)
		FROM pool_totals n CROSS JOIN pools p ON p.id = n.pool LEFT JOIN pool_traders f ON f.pool = n.pool
		WHERE n.last_hour > max(?2, 0) AND +p.hook IS NOT NULL GROUP BY +p.hook`

	edgeQuery = `
		SELECT ` + hookedPoolColumns + `, e.swaps, e.unpriced, e.micro_usd, e.lp_micro_usd, n.last_hour = ?2, f.few_accounts IS 1,
			coalesce(v.usd0, 0), coalesce(v.usd1, 0), v.swaps = e.swaps OR v.unknown_swaps IS NULL,
			v.own_swaps, min(v.unknown_takes, e.swaps), v.own_micro_usd, v.take_micro_usd, v.own_take_micro_usd, v.audited_micro_usd
		FROM (
			SELECT pool, count(*) AS swaps, count(*) - count(usd) AS unpriced, sum(round(usd * 1e6)) AS micro_usd, sum(round(lp_usd * 1e6)) AS lp_micro_usd
			FROM valued_swaps WHERE hour = ?2 AND time > ?1 AND +hook IS NOT NULL GROUP BY pool
		) e CROSS JOIN pools p ON p.id = e.pool CROSS JOIN hooks h ON h.id = p.hook CROSS JOIN pool_totals n ON n.pool = e.pool
		CROSS JOIN valued_earnings v ON v.hour = ?2 AND v.pool = e.pool LEFT JOIN pool_traders f ON f.pool = e.pool`
)

// edgePool is a pool's part of the hour at a window's far edge.
type edgePool struct {
	hookedPool
	trading
	idleSince, fewAccounts bool
	prices                 unitPrices
	// asStored is true if the earnings of the whole hour are those of this part.
	asStored        bool
	ownUSD, ownTake dollars
}

func (e *edgePool) fields() []any {
	return append(e.hookedPool.fields(), &e.swaps, &e.unpriced, &e.usd, &e.lpFees, &e.idleSince, &e.fewAccounts,
		&e.prices[0], &e.prices[1], &e.asStored, &e.ownSwaps, &e.unknownTakes, &e.ownUSD, &e.take, &e.ownTake, &e.auditedTake)
}

// cutAt leaves the earnings of the swaps after a time.
func (e *edgePool) cutAt(t *index.Txn, start int64) {
	var sum earnings.Sum
	pool, swaps := e.read(t, start/index.SecondsPerHour, start)
	for _, s := range swaps {
		sum.Add(pool.Of(s))
	}
	if e.ownSwaps = sum.OwnSwaps; e.prices == (unitPrices{}) {
		return
	}
	e.unknownTakes, e.ownUSD, e.ownTake = sum.UnknownSwaps, microDollars(e.prices.value(sum.Own)), microDollars(e.prices.value(sum.OwnTake))
	e.take, e.auditedTake = dollars{}, dollars{}
	if sum.UnknownSwaps < e.swaps {
		e.take, e.auditedTake = microDollars(e.prices.value(sum.Take)), microDollars(e.prices.value(sum.Audited))
	}
}

func (r *hookRank) addEdge(e edgePool) {
	r.swaps, r.unpriced, r.ownSwaps, r.unknownTakes = r.swaps+e.swaps, r.unpriced+e.unpriced, r.ownSwaps+e.ownSwaps, r.unknownTakes+e.unknownTakes
	r.usd, r.take, r.auditedTake, r.lpFees = plus(r.usd, e.usd), plus(r.take, e.take), plus(r.auditedTake, e.auditedTake), plus(r.lpFees, e.lpFees)
	if e.idleSince {
		r.pools++
	}
	if e.fewAccounts {
		r.fewSwaps += e.swaps
		return
	}
	if e.idleSince {
		r.organicPools++
	}
	less := func(all, own dollars) dollars { return dollars{Float64: all.Float64 - own.Float64, Valid: all.Valid} }
	r.organicSwaps += e.swaps - e.ownSwaps
	r.organicUSD, r.organicTake = plus(r.organicUSD, less(e.usd, e.ownUSD)), plus(r.organicTake, less(e.take, e.ownTake))
}

// readWindow sums each hook's trading in the window that ends at a time.
func readWindow(t *index.Txn, window store.Window, now int64) (ranks []hookRank) {
	start := window.Start(now)
	hour, byHook := start/index.SecondsPerHour, map[int64]hookRank{}
	for _, r := range index.Rows(t, func(r *hookRank) []any { return append([]any{&r.hook}, r.trading.fields()...) }, wholeHoursQuery, start, hour) {
		byHook[r.hook] = r
	}
	for _, active := range index.Rows(t, func(r *hookRank) []any { return []any{&r.hook, &r.pools, &r.organicPools} }, activePoolsQuery, start, hour) {
		active.trading = byHook[active.hook].trading
		byHook[active.hook] = active
	}
	for _, e := range index.Rows(t, (*edgePool).fields, edgeQuery, start, hour) {
		if !e.asStored {
			e.cutAt(t, start)
		}
		r := byHook[e.hook]
		r.addEdge(e)
		byHook[e.hook] = r
	}
	for hook, r := range byHook {
		if r.rankKey = (rankKey{window, hook}); r.organicSwaps == 0 {
			r.organicPools = 0
		}
		ranks = append(ranks, r)
	}
	return ranks
}
