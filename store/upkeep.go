package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// pruneStep is how many blocks one transaction prunes: about a reply's worth of
// swaps, so that the head never waits long for the writer.
const pruneStep = 4096

// Claim makes this process the file's only indexer, until release is called or
// the process ends in any way.
func (s *Store) Claim() (release func() error, err error) {
	path := s.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	lock := flock.New(path + ".lock")
	switch held, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock index: %w", err)
	case !held:
		return nil, fmt.Errorf("another indexer is already running on %s", s.path)
	}
	return lock.Unlock, nil
}

// SetHistory changes how long raw swaps are kept; 0 keeps them all. Nothing is
// deleted before the next Prune.
func (s *Store) SetHistory(ctx context.Context, history time.Duration) error {
	return s.update(ctx, "set history", func(t *txn) {
		t.exec(`UPDATE meta SET history = ?1, history_block = NULL WHERE history != ?1`, int64(history/time.Second))
	})
}

// SetHistoryBlock records the block at which the kept history begins.
func (s *Store) SetHistoryBlock(ctx context.Context, block uint64) error {
	return s.update(ctx, "set history", func(t *txn) { t.exec(`UPDATE meta SET history_block = ?`, block) })
}

// Touch records that the index's head is still the chain's.
func (s *Store) Touch(ctx context.Context) error {
	return s.update(ctx, "record progress", func(t *txn) { t.exec(`UPDATE meta SET checked_at = ?`, time.Now().Unix()) })
}

// Prune deletes the settled raw rows of a range. Their rollups stay.
func (s *Store) Prune(ctx context.Context, r Range) error {
	for done := false; !done; {
		err := s.update(ctx, "prune", func(t *txn) {
			covered := t.coverage()
			old := covered[Swaps].Within(r.From, r.To).Without(covered[Provisional]...)
			if done = len(old) == 0; done {
				t.exec(`DELETE FROM checkpoints WHERE block < (SELECT max(block) FROM checkpoints WHERE block <= ?)`, r.To)
				return
			}
			step := old[0]
			if next := t.number(`SELECT min(block) FROM swaps WHERE block >= ?`, step.From); next != 0 {
				step.To = min(step.To, uint64(next)+pruneStep)
			}
			t.exec(`DELETE FROM swaps WHERE block BETWEEN ? AND ?`, step.From, step.To)
			t.exec(`DELETE FROM liquidity_changes WHERE block BETWEEN ? AND ?`, step.From, step.To)
			covered[Swaps] = covered[Swaps].Without(step)
			t.saveCoverage(covered)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// WALSize is the size of the write-ahead log in bytes.
func (s *Store) WALSize() int64 {
	file, err := os.Stat(s.path + "-wal")
	if err != nil {
		return 0
	}
	return file.Size()
}

// TruncateWAL empties the write-ahead log. SQLite does so by itself only at a
// moment when nobody reads, which overlapping readers can put off for ever.
// This waits briefly for such a moment, and leaves the log as it is otherwise.
func (s *Store) TruncateWAL(ctx context.Context) error {
	if s.writer == nil {
		return errors.New("the index is open for reading only")
	}
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	ctx = context.WithoutCancel(ctx)
	_, err := s.writer.ExecContext(ctx, `PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)`)
	_, restoreErr := s.writer.ExecContext(ctx, `PRAGMA busy_timeout = 30000`) // also after a full disk
	return errors.Join(err, restoreErr)
}
