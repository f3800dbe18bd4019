package ingest

import (
	"context"
	"math"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Checkpoints lists past heads at or below a block, newest first.
func (s Index) Checkpoints(ctx context.Context, atMost uint64, limit int) ([]BlockID, error) {
	return index.List(ctx, s.file(), (*BlockID).fields, `SELECT block, hash FROM checkpoints WHERE block <= ? ORDER BY block DESC LIMIT ?`, atMost, limit)
}

// Witnesses lists the provisional blocks of a range that had logs, oldest first.
func (s Index) Witnesses(ctx context.Context, r store.Range) ([]BlockID, error) {
	return index.List(ctx, s.file(), (*BlockID).fields, `SELECT block, hash FROM witnesses WHERE block BETWEEN ? AND ? ORDER BY block`, r.From, r.To)
}

func (b *BlockID) fields() []any { return []any{&b.Number, &b.Hash} }

// Rewind undoes every block from fork on, with its part in every aggregate. The
// newest checkpoint before it becomes the head. Pin history is not touched.
func (s Index) Rewind(ctx context.Context, fork uint64) error {
	return s.file().Update(ctx, "roll back", func(t *index.Txn) {
		w := newWriter(t)
		undone := store.Range{From: fork, To: math.MaxInt64}
		if len(union(v4Swaps.agedOut(w.covered), v3Swaps.agedOut(w.covered)...).Within(undone.From, undone.To)) > 0 {
			w.dropHoursFrom(fork)
		}
		w.replacePools(uniswap.V3, undone, nil)
		w.replacePools(uniswap.V4, undone, nil)
		w.replaceSwaps(v4Swaps, undone, nil)
		w.replaceSwaps(v3Swaps, undone, nil)
		w.replaceChanges(undone, nil)
		for stream, ranges := range w.covered {
			w.covered[stream] = ranges.Without(undone)
		}
		// A v3 pool that was only looked up may belong to the lost branch.
		for _, id := range index.Rows(t, index.Column[int64], `SELECT id FROM pools WHERE created_block IS NULL AND protocol = 3`) {
			w.counts.suspects[id] = true
		}
		for _, pool := range index.Rows(t, index.Column[int64], `SELECT DISTINCT pool FROM sampled_swaps WHERE block >= ?`, fork) {
			dropSample(t, pool)
		}
		w.finish()

		t.Exec(`UPDATE hooks SET first_time = NULL WHERE first_block >= ?`, fork)
		t.Exec(`UPDATE pool_states SET block = 0 WHERE block >= ?`, fork) // due again
		t.Exec(`UPDATE tokens SET read_block = 0 WHERE id IN (SELECT asset0 FROM busy_pools UNION SELECT asset1 FROM busy_pools) AND read_block >= ?`, fork)
		t.Exec(`DELETE FROM witnesses WHERE block >= ?`, fork)
		t.Exec(`DELETE FROM checkpoints WHERE block >= ?`, fork)
		t.Exec(`
			UPDATE meta SET history_block = iif(history_block < ?, history_block, NULL),
				(head_block, head_time) = (SELECT coalesce(max(block), 0), coalesce(time, 0) FROM checkpoints)`, fork)
	})
}

// Unsettle makes the kept swaps of a range provisional again, so that they are
// read once more.
func (s Index) Unsettle(ctx context.Context, r store.Range) error {
	return s.file().Update(ctx, "unsettle blocks", func(t *index.Txn) {
		covered := readCoverage(t)
		covered[store.Provisional] = union(covered[store.Provisional], union(covered[store.Swaps], covered[store.V3Swaps]...).Within(r.From, r.To)...)
		saveCoverage(t, covered)
	})
}

// dropHoursFrom serves a fork so deep that some of its swaps have aged out and
// cannot be subtracted. It uncounts whole hours, from the one holding the fork.
func (w *writer) dropHoursFrom(fork uint64) {
	hour := w.Number(`SELECT max(hour) FROM hours WHERE first_block < ?`, fork)
	undone := store.Range{From: fork, To: math.MaxInt64}
	if hour != 0 {
		undone.From = uint64(w.Number(`SELECT first_block FROM hours WHERE hour = ?`, hour))
	}
	type lost struct {
		pool, swaps int64
		protocol    uniswap.Protocol
	}
	tables := map[uniswap.Protocol]swapTable{uniswap.V3: v3Swaps, uniswap.V4: v4Swaps}
	for _, row := range index.Rows(w.Txn, func(l *lost) []any { return []any{&l.pool, &l.swaps, &l.protocol} },
		`DELETE FROM pool_hours WHERE hour >= ? RETURNING pool, swaps, (SELECT protocol FROM pools WHERE id = pool)`, hour) {
		w.rollup.swaps[tables[row.protocol]] -= row.swaps
		totals := w.rollup.totalsOf(row.pool)
		totals.swaps -= row.swaps
		totals.shrunk = true
		w.counts.suspects[row.pool] = true
	}
	w.Exec(`UPDATE hours SET dirty = 1 WHERE hour >= ?`, hour)
	for _, table := range swapTables {
		w.Exec(`DELETE FROM `+table.name+` WHERE block >= ?`, undone.From)
	}
	w.replaceChanges(undone, nil)
	w.uncountChangesOfPoolsFrom(undone.From)
	for _, stream := range []store.Stream{store.Swaps, store.Rollups, store.V3Swaps, store.V3Rollups, store.SwapPrices, store.Provisional} {
		w.covered[stream] = w.covered[stream].Without(undone)
	}
}

// uncountChangesOfPoolsFrom clears the liquidity counts of the pools created from
// a block on. An older pool keeps those of its changes that have aged out, since
// nothing records their blocks.
func (w *writer) uncountChangesOfPoolsFrom(block uint64) {
	type counted struct{ pool, changes, adds, removals int64 }
	for _, row := range index.Rows(w.Txn, func(c *counted) []any { return []any{&c.pool, &c.changes, &c.adds, &c.removals} }, `
		SELECT n.pool, n.changes, n.adds, n.removals FROM pools p CROSS JOIN pool_totals n ON n.pool = p.id
		WHERE p.created_block >= ?`, block) {
		totals := w.rollup.totalsOf(row.pool)
		totals.changes, totals.adds, totals.removals = -row.changes, -row.adds, -row.removals
	}
}
