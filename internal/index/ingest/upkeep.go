package ingest

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// pruneStep is how many blocks one transaction prunes: about a reply's worth of
// swaps, so that the head never waits long for the writer.
const pruneStep = 4096

// Claim makes this process the file's only indexer, until release is called or
// the process ends in any way.
func (s Index) Claim() (release func() error, err error) {
	path := s.Path()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	lock := flock.New(path + ".lock")
	switch held, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock index: %w", err)
	case !held:
		return nil, fmt.Errorf("another indexer is already running on %s", s.Path())
	}
	return lock.Unlock, nil
}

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

// Touch records that the index's head is still the chain's.
func (s Index) Touch(ctx context.Context) error {
	return s.file().Update(ctx, "record progress", func(t *index.Txn) { t.Exec(`UPDATE meta SET checked_at = ?`, time.Now().Unix()) })
}

// Prune deletes the settled raw rows of a range. Their rollups stay.
func (s Index) Prune(ctx context.Context, r store.Range) error {
	for done := false; !done; {
		err := s.file().Update(ctx, "prune", func(t *index.Txn) {
			covered := readCoverage(t)
			old := covered[store.Swaps].Within(r.From, r.To).Without(covered[store.Provisional]...)
			if done = len(old) == 0; done {
				t.Exec(`DELETE FROM checkpoints WHERE block < (SELECT max(block) FROM checkpoints WHERE block <= ?)`, r.To)
				return
			}
			step := old[0]
			if next := t.Number(`SELECT min(block) FROM swaps WHERE block >= ?`, step.From); next != 0 {
				step.To = min(step.To, uint64(next)+pruneStep)
			}
			t.Exec(`DELETE FROM swaps WHERE block BETWEEN ? AND ?`, step.From, step.To)
			t.Exec(`DELETE FROM liquidity_changes WHERE block BETWEEN ? AND ?`, step.From, step.To)
			covered[store.Swaps] = covered[store.Swaps].Without(step)
			saveCoverage(t, covered)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// TruncateWAL empties the write-ahead log, if the readers soon allow it.
func (s Index) TruncateWAL(ctx context.Context) error { return s.file().TruncateWAL(ctx) }
