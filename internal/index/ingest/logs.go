package ingest

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// position is a log's place in the chain, and its row's key.
type position struct{ block, index int64 }

type swapRow struct {
	position
	hour, second             int64
	pool, sender, fee, depth int64
	amount0, amount1         uniswap.Int128
	txHash                   common.Hash
}

func (r *swapRow) fields() []any {
	return []any{&r.block, &r.index, &r.hour, &r.second, &r.pool, &r.sender, &r.fee, &r.depth, exactAmount{&r.amount0}, exactAmount{&r.amount1}, &r.txHash}
}

// countsAs reports whether two rows are the same to every rollup. A provisional
// swap's time is refined by a second or so when its block settles.
func (r swapRow) countsAs(other swapRow) bool {
	r.second = other.second
	return r == other
}

func (w *writer) replaceSwaps(r store.Range, swaps []Swap) {
	stored := map[position]swapRow{}
	for _, old := range index.Rows(w.Txn, (*swapRow).fields, `SELECT * FROM swaps WHERE block BETWEEN ? AND ?`, r.From, r.To) {
		stored[old.position] = old
	}
	counted := agedOut(w.covered).Within(r.From, r.To)

	// OR FAIL spares SQLite a statement journal: an error ends the transaction anyway.
	insert := w.Bulk(`INSERT OR FAIL INTO swaps VALUES %s`, 11)
	for i := range swaps {
		s := &swaps[i]
		row := swapRow{
			position: position{int64(s.Block), int64(s.Index)},
			hour:     int64(s.Time / index.SecondsPerHour), second: int64(s.Time % index.SecondsPerHour),
			pool: w.PoolRow(s.PoolID, s.Block), sender: w.SenderRow(s.Sender),
			fee: int64(s.Fee), depth: int64(s.Liquidity.BitLen()),
			amount0: s.Amount0, amount1: s.Amount1, txHash: s.TxHash,
		}
		if old, ok := stored[row.position]; ok {
			delete(stored, row.position)
			if old.countsAs(row) {
				if old.second != row.second {
					w.Exec(`UPDATE swaps SET second = ? WHERE block = ? AND log_index = ?`, row.second, row.block, row.index)
				}
				continue
			}
			w.removeSwap(&old)
		}
		insert.Add(row.block, row.index, row.hour, row.second, row.pool, row.sender, row.fee, row.depth,
			exactValue(row.amount0), exactValue(row.amount1), s.TxHash[:])
		if !contains(counted, s.Block) {
			w.rollup.countSwap(&row, +1)
		}
	}
	insert.Flush()
	for _, old := range stored {
		w.removeSwap(&old)
	}
}

func (w *writer) removeSwap(old *swapRow) {
	w.Exec(`DELETE FROM swaps WHERE block = ? AND log_index = ?`, old.block, old.index)
	w.rollup.countSwap(old, -1)
	w.census.suspects[old.pool] = true
}

// replaceChanges deletes and inserts every row: there are few, and their only
// aggregates are counts.
func (w *writer) replaceChanges(r store.Range, changes []LiquidityChange) {
	type removed struct {
		pool  int64
		delta uniswap.Int128
	}
	lost := map[int64]bool{}
	for _, old := range index.Rows(w.Txn, func(c *removed) []any { return []any{&c.pool, exactAmount{&c.delta}} },
		`DELETE FROM liquidity_changes WHERE block BETWEEN ? AND ? RETURNING pool, delta`, r.From, r.To) {
		w.rollup.countChange(old.pool, old.delta.Sign(), -1)
		lost[old.pool] = true
	}
	counted := agedOut(w.covered).Within(r.From, r.To)

	insert := w.Bulk(`INSERT OR FAIL INTO liquidity_changes VALUES %s`, 9)
	for i := range changes {
		c := &changes[i]
		pool := w.PoolRow(c.PoolID, c.Block)
		insert.Add(c.Block, c.Index, c.Time, pool, w.SenderRow(c.Sender), c.TickLower, c.TickUpper, exactBig(c.Delta), c.TxHash[:])
		if !contains(counted, c.Block) {
			w.rollup.countChange(pool, c.Delta.Sign(), +1)
		}
		delete(lost, pool)
	}
	insert.Flush()
	for pool := range lost {
		w.census.suspects[pool] = true
	}
}
