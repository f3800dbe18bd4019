package ingest

import (
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// replaceChanges deletes and inserts every row: there are few, and their only
// aggregates are counts.
func (w *writer) replaceChanges(r store.Range, changes []LiquidityChange) {
	type removed struct {
		pool  int64
		delta amount
	}
	lost := map[int64]bool{}
	for _, old := range index.Rows(w.Txn, func(c *removed) []any { return []any{&c.pool, &c.delta} },
		`DELETE FROM liquidity_changes WHERE block BETWEEN ? AND ? RETURNING pool, delta`, r.From, r.To) {
		w.rollup.totalsOf(old.pool).countChange(old.delta.Sign(), -1)
		lost[old.pool] = true
	}
	counted := v4Swaps.agedOut(w.covered).Within(r.From, r.To)

	insert := w.Bulk(`INSERT OR FAIL INTO liquidity_changes VALUES %s`, 9)
	for i := range changes {
		c := &changes[i]
		pool, delta := w.PoolRow(c.PoolID, c.Block), fromBig(c.Delta)
		insert.Add(c.Block, c.Index, c.Time, pool, w.SenderRow(c.Sender), c.TickLower, c.TickUpper, delta.stored(), c.TxHash[:])
		if !contains(counted, c.Block) {
			totals := w.rollup.totalsOf(pool)
			totals.countChange(delta.Sign(), +1)
			totals.lastBlock = max(totals.lastBlock, int64(c.Block))
		}
		delete(lost, pool)
	}
	insert.Flush()
	for pool := range lost {
		w.counts.suspects[pool] = true
	}
}
