package ingest

import (
	"context"
	"time"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// pruneStep is how many blocks one transaction prunes: about a reply's worth of
// swaps, so that the head never waits long for the writer.
const pruneStep = 4096

// Claim makes this process the file's only indexer, until release is called or
// the process ends in any way.
func (s Index) Claim() (release func() error, err error) { return s.file().Claim() }

// SetHistory changes how long raw swaps are kept; 0 keeps them all. Nothing is
// deleted before the next Prune.
func (s Index) SetHistory(ctx context.Context, history time.Duration) error {
	return s.file().Update(ctx, "set history", func(t *index.Txn) {
		t.Exec(`UPDATE meta SET history = ?1, history_block = NULL WHERE history != ?1`, int64(history/time.Second))
	})
}

// SetHistoryBlock records the block at which the kept history begins.
func (s Index) SetHistoryBlock(ctx context.Context, block uint64) error {
	return s.file().Update(ctx, "set history", func(t *index.Txn) { t.Exec(`UPDATE meta SET history_block = ?`, block) })
}

// Prune deletes the settled raw rows of a range. Their rollups stay.
func (s Index) Prune(ctx context.Context, r store.Range) error {
	for _, table := range swapTables {
		for more := true; more; {
			if err := s.file().Update(ctx, "prune", func(t *index.Txn) { more = pruneOldest(t, table, r) }); err != nil {
				return err
			}
		}
	}
	return s.file().Update(ctx, "prune", func(t *index.Txn) {
		t.Exec(`DELETE FROM checkpoints WHERE block < (SELECT max(block) FROM checkpoints WHERE block <= ?)`, r.To)
	})
}

// pruneOldest takes one step, and reports whether there was one to take.
func pruneOldest(t *index.Txn, table swapTable, r store.Range) bool {
	covered := readCoverage(t)
	old := covered[table.raw].Within(r.From, r.To).Without(covered[store.Provisional]...)
	if len(old) == 0 {
		return false
	}
	step := old[0]
	if next := t.Number(`SELECT min(block) FROM `+table.name+` WHERE block >= ?`, step.From); next != 0 {
		step.To = min(step.To, uint64(next)+pruneStep)
	}
	t.Exec(`DELETE FROM `+table.name+` WHERE block BETWEEN ? AND ?`, step.From, step.To)
	covered[table.raw] = covered[table.raw].Without(step)
	if table == v4Swaps {
		t.Exec(`DELETE FROM liquidity_changes WHERE block BETWEEN ? AND ?`, step.From, step.To)
		covered[store.SwapPrices] = covered[store.SwapPrices].Without(step)
	}
	saveCoverage(t, covered)
	return true
}

// TruncateWAL empties the write-ahead log, if the readers soon allow it.
func (s Index) TruncateWAL(ctx context.Context) error { return s.file().TruncateWAL(ctx) }
