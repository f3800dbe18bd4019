package ingest

import (
	"database/sql"

	"github.com/hookline/hookline/internal/index"
)

// poolCounts gathers changes to the pool counts of tokens and hooks.
type poolCounts struct {
	pools         int64
	tokens, hooks map[int64]int64
	hookTokens    map[[2]int64]int64
	// suspects are pools that may have lost the last log that named them.
	suspects map[int64]bool
}

func newPoolCounts() poolCounts {
	return poolCounts{tokens: map[int64]int64{}, hooks: map[int64]int64{}, hookTokens: map[[2]int64]int64{}, suspects: map[int64]bool{}}
}

func (c *poolCounts) count(pool poolLinks, n int64) {
	c.pools += n
	for _, token := range []int64{pool.currency0, pool.currency1} {
		c.tokens[token] += n
		if pool.hook != 0 {
			c.hookTokens[[2]int64{token, pool.hook}] += n
		}
	}
	if pool.hook != 0 {
		c.hooks[pool.hook] += n
	}
}

func (w *writer) savePoolCounts() {
	c := &w.counts
	w.deleteUnnamedPools()
	w.Exec(`UPDATE meta SET pools = pools + ?`, c.pools)
	for token, n := range c.tokens {
		w.Exec(`UPDATE tokens SET pools = pools + ? WHERE id = ?`, n, token)
		if n <= 0 {
			w.Exec(`DELETE FROM tokens WHERE id = ? AND id > ? AND pools = 0`, token, index.WETHRow)
		}
	}
	for pair, n := range c.hookTokens {
		w.Exec(`INSERT INTO hook_tokens VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET pools = pools + excluded.pools`, pair[0], pair[1], n)
		if n <= 0 {
			w.Exec(`DELETE FROM hook_tokens WHERE token = ? AND hook = ? AND pools = 0`, pair[0], pair[1])
		}
	}
	for hook, n := range c.hooks {
		block := w.Number(`SELECT min(created_block) FROM pools WHERE hook = ?`, hook)
		w.Exec(`
			UPDATE hooks SET pools = pools + ?1, first_time = iif(first_block = ?2 AND ?1 >= 0, first_time, NULL), first_block = ?2
			WHERE id = ?3`, n, sql.NullInt64{Int64: block, Valid: block != 0}, hook)
		if n <= 0 && w.Number(`DELETE FROM hooks WHERE id = ? AND pools = 0 RETURNING id`, hook) != 0 {
			w.Exec(`DELETE FROM hook_ranks WHERE hook = ?`, hook) // before a new hook takes the id
		}
	}
}

// deleteUnnamedPools removes the suspects that no stored log names any more.
func (w *writer) deleteUnnamedPools() {
	for id := range w.counts.suspects {
		for _, gone := range index.Rows(w.Txn, (*poolLinks).fields,
			selectLinks+`WHERE id = ?1 AND created_block IS NULL AND NOT EXISTS (SELECT 1 FROM pool_totals WHERE pool = ?1)`, id) {
			if gone.currency0 != 0 {
				w.counts.count(gone, -1)
			}
			w.Exec(`DELETE FROM pools WHERE id = ?`, id)
			w.Exec(`DELETE FROM busy_pools WHERE pool = ?`, id)
			w.Exec(`DELETE FROM pool_states WHERE pool = ?`, id)
		}
	}
	if len(w.counts.suspects) > 0 {
		w.ForgetRows()
	}
}
