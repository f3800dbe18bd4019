package ingest

import (
	"context"
	"fmt"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Rank brings what is derived from the rollups up to date: prices, earnings,
// each hook's hours, the ranking for every window, and the list of busy pools.
// The windows are read without holding the writer.
func (s Index) Rank(ctx context.Context) error {
	if err := s.file().Update(ctx, "note audits and verdicts", spreadNews); err != nil {
		return err
	}
	// Oldest first, since an hour may inherit prices from the one before.
	for hour := int64(-1); hour != 0; {
		err := s.file().Update(ctx, "value swaps", func(t *index.Txn) {
			if hour = t.Number(nextHourQuery, hour); hour != 0 {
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

const nextHourQuery = `
	SELECT min(hour) FROM (
		SELECT min(hour) AS hour FROM hours WHERE dirty AND hour > ?1
		UNION ALL SELECT min(hour) FROM pool_earnings INDEXED BY pool_earnings_due WHERE due AND hour > ?1)`

// revalue leaves the prices alone in an hour of which only the earnings are due.
func revalue(t *index.Txn, hour int64) {
	empty := t.Number(`SELECT EXISTS (SELECT 1 FROM pool_hours WHERE hour = ?)`, hour) == 0
	dirty := t.Number(`SELECT dirty FROM hours WHERE hour = ?`, hour) != 0
	if dirty {
		if reprice(t, hour, empty) {
			t.Exec(`UPDATE hours SET dirty = 1 WHERE hour = (SELECT min(hour) FROM hours WHERE hour > ?)`, hour)
		}
		noticeSwaps(t, hour)
	}
	if changed := updateEarnings(t, hour); !changed && !dirty {
		return
	}
	sumHooks(t, hour)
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
	pools, organicPools int64
	tvl                 dollars
	trading
}

const rankColumns = `span, hook, pools, organic_pools, tvl_micro_usd, ` + tradingColumns

func (r *hookRank) fields() []any {
	return append([]any{&r.window, &r.hook, &r.pools, &r.organicPools, &r.tvl}, r.trading.fields()...)
}

// readRanking computes the ranking and reads the stored one.
func readRanking(t *index.Txn) (next, stored ranking) {
	now := t.Number(`SELECT head_time FROM meta`)
	var hooks []hookRank
	for _, window := range store.Windows {
		hooks = append(hooks, readWindow(t, window, now)...)
	}
	next = newRanking(hooks, nil)
	for _, p := range readTradedPools(t, now) {
		next.pools[p.pool] = p.busyPool
		if r, ranked := next.hooks[rankKey{store.LastDay, p.hook}]; ranked && p.tvl.Valid {
			r.tvl = plus(r.tvl, p.tvl)
			next.hooks[r.rankKey] = r
		}
	}
	stored = newRanking(
		index.Rows(t, (*hookRank).fields, `SELECT `+rankColumns+` FROM hook_ranks`),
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
			t.Exec(`INSERT OR REPLACE INTO hook_ranks (`+rankColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, r.fields()...)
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
