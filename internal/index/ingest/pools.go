package ingest

import (
	"context"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// AddPools stores pools that a look-up found ahead of the backfill.
func (s Index) AddPools(ctx context.Context, pools []NewPool) error {
	return s.file().Update(ctx, "store pools", func(t *index.Txn) {
		w := newWriter(t)
		for _, pool := range pools {
			w.addPool(pool)
		}
		w.finish()
	})
}

// V3Pools lists the known v3 pools, those most likely to trade in a range first:
// with a swap stored in it, then the busiest, then the last found. The limit
// never cuts the first kind, whose swaps a batch without them would remove.
func (s Index) V3Pools(ctx context.Context, r store.Range, limit int) ([]common.Address, error) {
	return index.List(ctx, s.file(), addressColumn, `
		WITH traded AS (SELECT DISTINCT pool FROM v3_swaps WHERE block BETWEEN ?1 AND ?2)
		SELECT p.pool_id FROM (
			SELECT pool, 1e18 AS weight FROM traded
			UNION ALL SELECT pool, swaps FROM busy_pools
			UNION ALL SELECT * FROM (SELECT id, 0 FROM pools WHERE protocol = 3 ORDER BY id DESC LIMIT ?3)
		) c CROSS JOIN pools p ON p.id = c.pool
		WHERE p.protocol = 3 AND p.currency0 IS NOT NULL
		GROUP BY p.id ORDER BY max(c.weight) DESC, p.id DESC LIMIT max(?3, (SELECT count(*) FROM traded))`, r.From, r.To, limit)
}

// poolLinks is what a pool's row refers to. Zero means nothing, or not known.
type poolLinks struct {
	id, currency0, currency1, hook int64
	name                           string
	block                          uint64
}

const selectLinks = `
	SELECT id, coalesce(currency0, 0), coalesce(currency1, 0), coalesce(hook, 0), pool_id, coalesce(created_block, 0)
	FROM pools `

func (l *poolLinks) fields() []any {
	return []any{&l.id, &l.currency0, &l.currency1, &l.hook, &l.name, &l.block}
}

func (w *writer) replacePools(protocol uniswap.Protocol, r store.Range, pools []NewPool) {
	stored := map[string]poolLinks{}
	for _, old := range index.Rows(w.Txn, (*poolLinks).fields,
		selectLinks+`WHERE created_block BETWEEN ? AND ? AND protocol = ?`, r.From, r.To, int64(protocol)) {
		stored[old.name] = old
	}
	added := map[string]NewPool{}
	var tokens []common.Address
	for _, pool := range pools {
		if pool.Protocol != protocol {
			continue
		}
		name := pool.String()
		if old, ok := stored[name]; !ok || old.block != pool.Block {
			added[name], tokens = pool, append(tokens, pool.Key.Currency0, pool.Key.Currency1)
		}
		delete(stored, name)
	}
	// Ids and addresses are random. In key order, each row's search starts in
	// pages that the one before has just read.
	slices.SortFunc(tokens, common.Address.Cmp)
	for _, token := range tokens {
		w.TokenRow(token)
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		w.addPool(added[name])
	}
	for _, old := range stored {
		w.forgetPool(old)
	}
}

func (w *writer) addPool(pool NewPool) {
	name, key := pool.String(), pool.Key
	old := index.Row(w.Txn, (*poolLinks).fields, selectLinks+`WHERE pool_id = ?`, name)
	if old.currency0 == 0 {
		links := poolLinks{currency0: w.TokenRow(key.Currency0), currency1: w.TokenRow(key.Currency1), hook: w.HookRow(key.Hooks)}
		w.Exec(`
			INSERT INTO pools (pool_id, protocol, currency0, currency1, fee, tick_spacing, hook, created_block, stale)
			VALUES (?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, 0), nullif(?8, 0), ?2 = 4)
			ON CONFLICT (pool_id) DO UPDATE SET
				currency0 = ?3, currency1 = ?4, fee = ?5, tick_spacing = ?6, hook = excluded.hook,
				created_block = excluded.created_block, stale = excluded.stale`,
			name, int64(pool.Protocol), links.currency0, links.currency1, key.Fee, key.TickSpacing, links.hook, pool.Block)
		w.counts.count(links, +1)
		if old.id != 0 {
			revalueHoursOf(w.Txn, old.id) // its swaps came first, and now have a pair and a hook
		}
	} else if pool.Block != 0 {
		w.Exec(`UPDATE pools SET created_block = ? WHERE id = ?`, pool.Block, old.id)
		w.counts.count(old, 0)
	}
}

// forgetPool undoes a pool's creation. Its row stays while any log names it.
func (w *writer) forgetPool(old poolLinks) {
	w.Exec(`
		UPDATE pools SET currency0 = NULL, currency1 = NULL, fee = NULL, tick_spacing = NULL, hook = NULL,
			seen_block = NULL, created_block = NULL, lookups = 0, liquidity = NULL, tick = NULL, stale = 0
		WHERE id = ?`, old.id)
	w.Exec(`DELETE FROM pool_states WHERE pool = ?`, old.id)
	revalueHoursOf(w.Txn, old.id)
	if old.currency0 != 0 {
		w.counts.count(old, -1)
	}
	w.counts.suspects[old.id] = true
}

func revalueHoursOf(t *index.Txn, pool int64) {
	t.Exec(`
		UPDATE hours SET dirty = 1
		WHERE NOT dirty AND EXISTS (SELECT 1 FROM pool_hours WHERE hour = hours.hour AND pool = ?)`, pool)
}
