package ingest

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// swapTable is where one protocol's swaps are kept, and the streams that cover
// their rows and their part in the rollups.
type swapTable struct {
	name         string
	raw, counted store.Stream
}

var (
	v4Swaps    = swapTable{"swaps", store.Swaps, store.Rollups}
	v3Swaps    = swapTable{"v3_swaps", store.V3Swaps, store.V3Rollups}
	swapTables = []swapTable{v4Swaps, v3Swaps}
)

// agedOut is the blocks whose swaps are in the rollups but have no raw rows.
func (t swapTable) agedOut(c store.Coverage) store.Ranges { return c[t.counted].Without(c[t.raw]...) }

// position is a log's place in the chain, and its row's key.
type position struct{ block, index int64 }

// order rises with the position.
func (p position) order() int64 { return p.block<<24 | p.index }

type swapRow struct {
	position
	hour, second             int64
	pool, sender, fee, depth int64
	amounts                  [2]amount
	txHash                   common.Hash
	price                    float64
}

// selectWhere reads swapRows. A price that has not been read is negative.
func (t swapTable) selectWhere(condition string) string {
	return `SELECT block, log_index, hour, second, pool, sender, fee, depth, amount0, amount1, tx_hash, coalesce(price, -1)
		FROM ` + t.name + ` WHERE ` + condition
}

func (r *swapRow) fields() []any {
	return []any{&r.block, &r.index, &r.hour, &r.second, &r.pool, &r.sender, &r.fee, &r.depth, &r.amounts[0], &r.amounts[1], &r.txHash, &r.price}
}

// countsAs reports whether two rows are the same to every rollup. A provisional
// swap's time is refined by a second or so when its block settles.
func (r swapRow) countsAs(other swapRow) bool {
	r.second = other.second
	return r == other
}

func newSwapRow(o Origin, amounts [2]amount, sqrtPriceX96, liquidity *uint256.Int) swapRow {
	return swapRow{
		position: position{int64(o.Block), int64(o.Index)},
		hour:     int64(o.Time / index.SecondsPerHour), second: int64(o.Time % index.SecondsPerHour),
		depth: int64(liquidity.BitLen()), amounts: amounts, txHash: o.TxHash,
		price: swapPrice(amounts, sqrtPriceX96, liquidity),
	}
}

// swapPrice is the pool's price after a swap. One that ran out of liquidity left
// the pool at the trader's limit, which may be any number, so it goes by what it
// paid. One that traded nothing in the pool has no price, which is 0.
func swapPrice(amounts [2]amount, sqrtPriceX96, liquidity *uint256.Int) float64 {
	switch none0, none1 := amounts[0].IsZero(), amounts[1].IsZero(); {
	case none0 && none1, liquidity.IsZero() && (none0 || none1):
		return 0
	case liquidity.IsZero():
		amount0, amount1 := amounts[0].magnitude(), amounts[1].magnitude()
		return amount1.Float64() / amount0.Float64()
	}
	root := sqrtPriceX96.Float64() / (1 << 96)
	return root * root
}

func (s *Swap) row() swapRow {
	row := newSwapRow(s.Origin, [2]amount{fromInt128(s.Amount0), fromInt128(s.Amount1)}, &s.SqrtPriceX96, &s.Liquidity)
	row.fee = int64(s.Fee)
	return row
}

func (w *writer) v4Rows(swaps []Swap) []swapRow {
	rows := make([]swapRow, len(swaps))
	for i := range swaps {
		s := &swaps[i]
		rows[i] = s.row()
		rows[i].pool, rows[i].sender = w.PoolRow(s.PoolID, s.Block), w.SenderRow(s.Sender)
	}
	return rows
}

// v3Pools finds the factory's pools by address. That of any other contract is zero.
type v3Pools map[common.Address]v3Pool

type v3Pool struct{ id, fee int64 }

func (known v3Pools) find(t *index.Txn, address common.Address) v3Pool {
	pool, asked := known[address]
	if !asked {
		pool = index.Row(t, func(p *v3Pool) []any { return []any{&p.id, &p.fee} },
			`SELECT id, fee FROM pools WHERE pool_id = ? AND currency0 IS NOT NULL`, text.Hex(address))
		known[address] = pool
	}
	return pool
}

// v3Rows leaves out the swaps of contracts that the factory did not create.
func (w *writer) v3Rows(swaps []V3Swap) (rows []swapRow) {
	pools := v3Pools{}
	for i := range swaps {
		s := &swaps[i]
		if pool := pools.find(w.Txn, s.Pool); pool.id != 0 {
			row := newSwapRow(s.Origin, [2]amount{{s.Amount0}, {s.Amount1}}, &s.SqrtPriceX96, &s.Liquidity)
			row.pool, row.sender, row.fee = pool.id, w.SenderRow(s.Sender), pool.fee
			rows = append(rows, row)
		}
	}
	return rows
}

func (w *writer) replaceSwaps(table swapTable, r store.Range, rows []swapRow) {
	stored := map[position]swapRow{}
	for _, old := range index.Rows(w.Txn, (*swapRow).fields, table.selectWhere(`block BETWEEN ? AND ?`), r.From, r.To) {
		stored[old.position] = old
	}
	counted := table.agedOut(w.covered).Within(r.From, r.To)

	// OR FAIL spares SQLite a statement journal: an error ends the transaction anyway.
	insert := w.Bulk(`INSERT OR FAIL INTO `+table.name+` VALUES %s`, 12)
	for i := range rows {
		row := &rows[i]
		if old, ok := stored[row.position]; ok {
			delete(stored, row.position)
			if old.countsAs(*row) {
				if old.second != row.second {
					w.Exec(`UPDATE `+table.name+` SET second = ? WHERE block = ? AND log_index = ?`, row.second, row.block, row.index)
				}
				continue
			}
			w.removeSwap(table, &old)
		}
		insert.Add(row.block, row.index, row.hour, row.second, row.pool, row.sender, row.fee, row.depth,
			row.amounts[0].stored(), row.amounts[1].stored(), row.txHash[:], row.price)
		if !contains(counted, uint64(row.block)) {
			w.rollup.countSwap(table, row, +1)
		}
	}
	insert.Flush()
	for _, old := range stored {
		w.removeSwap(table, &old)
	}
	if table == v4Swaps {
		fills.DropUndone(w.Txn, r)
	}
}

func (w *writer) removeSwap(table swapTable, old *swapRow) {
	w.Exec(`DELETE FROM `+table.name+` WHERE block = ? AND log_index = ?`, old.block, old.index)
	w.rollup.countSwap(table, old, -1)
	w.counts.suspects[old.pool] = true
}

// fillPrices completes the swaps that format 1 stored. It adds and removes none.
func (w *writer) fillPrices(swaps []Swap) {
	for i := range swaps {
		row := swaps[i].row()
		for _, key := range index.Rows(w.Txn, func(k *poolHour) []any { return []any{&k.hour, &k.pool} },
			`UPDATE swaps SET price = ? WHERE block = ? AND log_index = ? AND price IS NULL RETURNING hour, pool`, row.price, row.block, row.index) {
			w.rollup.sumsOf(v4Swaps, key).recount = true
		}
	}
}
