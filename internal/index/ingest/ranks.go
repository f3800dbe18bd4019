package ingest

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Rank brings what is derived from the rollups up to date: prices, each hook's
// hours, the ranking for every window, and the list of busy pools. The long
// reads do not hold the writer.
func (s Index) Rank(ctx context.Context) error {
	// Oldest first, since an hour may inherit prices from the one before.
	for hour := int64(-1); hour != 0; {
		err := s.file().Update(ctx, "value swaps", func(t *index.Txn) {
			if hour = t.Number(`SELECT min(hour) FROM hours WHERE dirty AND hour > ?`, hour); hour != 0 {
				revalue(t, hour)
			}
		})
		if err != nil {
			return err
		}
	}
	var next, stored ranking
	if err := s.file().View(ctx, func(t *index.Txn) { next, stored = readRanking(t) }); err != nil {
		return fmt.Errorf("rank hooks: %w", err)
	}
	return s.file().Update(ctx, "rank hooks", func(t *index.Txn) { saveRanking(t, next, stored) })
}

func revalue(t *index.Txn, hour int64) {
	empty := t.Number(`SELECT EXISTS (SELECT 1 FROM pool_hours WHERE hour = ?)`, hour) == 0
	if reprice(t, hour, empty) {
		t.Exec(`UPDATE hours SET dirty = 1 WHERE hour = (SELECT min(hour) FROM hours WHERE hour > ?)`, hour)
	}
	t.Exec(`DELETE FROM hook_hours WHERE hour = ?`, hour)
	t.Exec(`
		INSERT INTO hook_hours
		SELECT ?1, v.hook, count(*), sum(v.swaps), sum(v.unpriced), sum(v.micro_usd),
			sum(iif(f.few_accounts, 0, v.swaps)), sum(iif(f.few_accounts, NULL, v.micro_usd))
		FROM valued_hours v LEFT JOIN pool_traders f ON f.pool = v.pool
		WHERE v.hour = ?1 AND +v.hook IS NOT NULL
		GROUP BY +v.hook`, hour)
	t.Exec(`
		WITH traded AS MATERIALIZED (SELECT asset0, asset1, micro_usd FROM valued_hours WHERE hour = ?1),
		volumes AS MATERIALIZED (
			SELECT asset, total(micro_usd) AS micro_usd
			FROM (SELECT asset0 AS asset, micro_usd FROM traded UNION ALL SELECT asset1, micro_usd FROM traded WHERE asset1 != asset0)
			WHERE asset IN (SELECT token FROM prices WHERE hour = ?1) GROUP BY asset)
		UPDATE prices SET micro_usd = (SELECT micro_usd FROM volumes WHERE asset = token) WHERE hour = ?1`, hour)
	if empty {
		t.Exec(`DELETE FROM hours WHERE hour = ?`, hour)
	} else {
		t.Exec(`UPDATE hours SET dirty = 0, revision = random() >> 12 WHERE hour = ?`, hour)
	}
}

// ranking is the content of hook_ranks and busy_pools.
type ranking struct {
	hooks map[rankKey]hookRank
	pools map[int64]busyPool
}

type rankKey struct {
	window store.Window
	hook   int64
}

type hookRank struct {
	rankKey
	pools, swaps, unpriced     int64
	usd                        dollars
	organicPools, organicSwaps int64
	organicUSD, tvl            dollars
}

func (r *hookRank) fields() []any {
	return []any{&r.window, &r.hook, &r.pools, &r.swaps, &r.unpriced, &r.usd, &r.organicPools, &r.organicSwaps, &r.organicUSD, &r.tvl}
}

// dollars are millionths of a dollar, or NULL for unpriced.
type dollars = sql.NullFloat64

// A window is its whole hours, from the rollups, and the part of the hour at its
// far edge, from the raw swaps. Where those have aged out, that part is left out.
// ?1 is the time at which the window starts, and ?2 the hour of that time.
const (
	edgeSwaps = `
		SELECT pool, hook, count(*) AS swaps, count(*) - count(usd) AS unpriced, sum(round(usd * 1e6)) AS micro_usd
		FROM valued_swaps WHERE hour = ?2 AND time > ?1 GROUP BY pool`

	hookRanksQuery = `
		SELECT ?3, hook, sum(pools), sum(swaps), sum(unpriced), sum(micro_usd), sum(organic_pools), sum(organic_swaps), sum(organic_usd), NULL
		FROM (
			SELECT hook, 0 AS pools, swaps, unpriced, micro_usd, 0 AS organic_pools, organic_swaps, organic_usd
			FROM hook_hours WHERE hour > ?2
			UNION ALL
			SELECT p.hook, 1, 0, 0, NULL, f.few_accounts IS NOT 1, 0, NULL
			FROM pool_totals n CROSS JOIN pools p ON p.id = n.pool LEFT JOIN pool_traders f ON f.pool = n.pool
			WHERE n.last_hour > max(?2, 0)
			UNION ALL
			SELECT e.hook, n.last_hour = ?2, e.swaps, e.unpriced, e.micro_usd,
				n.last_hour = ?2 AND f.few_accounts IS NOT 1, iif(f.few_accounts, 0, e.swaps), iif(f.few_accounts, NULL, e.micro_usd)
			FROM (` + edgeSwaps + `) e CROSS JOIN pool_totals n ON n.pool = e.pool LEFT JOIN pool_traders f ON f.pool = e.pool
		)
		WHERE +hook IS NOT NULL
		GROUP BY hook`
)

// readRanking computes the ranking and reads the stored one.
func readRanking(t *index.Txn) (next, stored ranking) {
	now := t.Number(`SELECT head_time FROM meta`)
	var hooks []hookRank
	for _, window := range store.Windows {
		start := window.Start(now)
		hooks = append(hooks, index.Rows(t, (*hookRank).fields, hookRanksQuery, start, start/index.SecondsPerHour, string(window))...)
	}
	next = newRanking(hooks, nil)
	for _, p := range readTradedPools(t, now) {
		next.pools[p.pool] = p.busyPool
		if r, ranked := next.hooks[rankKey{store.LastDay, p.hook}]; ranked && p.tvl.Valid {
			r.tvl = dollars{Float64: r.tvl.Float64 + p.tvl.Float64, Valid: true}
			next.hooks[r.rankKey] = r
		}
	}
	stored = newRanking(
		index.Rows(t, (*hookRank).fields, `SELECT * FROM hook_ranks`),
		index.Rows(t, (*busyPool).fields, `SELECT `+busyColumns+` FROM busy_pools`))
	return next, stored
}

func newRanking(hooks []hookRank, pools []busyPool) ranking {
	r := ranking{hooks: map[rankKey]hookRank{}, pools: map[int64]busyPool{}}
	for _, hook := range hooks {
		r.hooks[hook.rankKey] = hook
	}
	for _, pool := range pools {
		r.pools[pool.pool] = pool
	}
	return r
}

// saveRanking writes only the rows that differ.
func saveRanking(t *index.Txn, next, stored ranking) {
	for key, r := range next.hooks {
		if r != stored.hooks[key] {
			t.Exec(`INSERT OR REPLACE INTO hook_ranks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				string(r.window), r.hook, r.pools, r.swaps, r.unpriced, r.usd, r.organicPools, r.organicSwaps, r.organicUSD, r.tvl)
		}
	}
	for key := range stored.hooks {
		if _, kept := next.hooks[key]; !kept {
			t.Exec(`DELETE FROM hook_ranks WHERE span = ? AND hook = ?`, string(key.window), key.hook)
		}
	}
	for id, p := range next.pools {
		if p != stored.pools[id] {
			t.Exec(`INSERT OR REPLACE INTO busy_pools (`+busyColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?)`, id, p.asset0, p.asset1, p.swaps, p.usd, p.lpFees, p.tvl)
		}
	}
	for id := range stored.pools {
		if _, kept := next.pools[id]; !kept {
			t.Exec(`DELETE FROM busy_pools WHERE pool = ?`, id)
			// From here on only its depth can make it a candidate, and its swaps have moved that.
			t.Exec(`UPDATE pools SET stale = 1 WHERE id = ? AND protocol = 4 AND currency0 IS NOT NULL`, id)
		}
	}
}
