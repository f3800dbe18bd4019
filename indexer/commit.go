package indexer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/indexer/internal/clock"
	"github.com/hookline/hookline/internal/index/ingest"
)

const (
	// walTarget is the size past which the write-ahead log is emptied by force.
	walTarget = 96 << 20
	// walLimit is the size at which the backfill waits for a reader to let go.
	// The head, which writes little, goes on.
	walLimit = 1 << 30
)

// branch is the chain as it has been since the last reorg. Work notes the branch
// before it reads anything, and is dropped if that has changed when it commits.
type branch struct {
	// Headers near the head may come from a node that is still on a lost branch,
	// so settled times do not rely on what recent has seen.
	recent, settled *clock.Clock
}

func (x *Indexer) newBranch() *branch {
	return &branch{recent: clock.New(x.client), settled: clock.New(x.background)}
}

// committer orders writes against reorgs.
type committer struct {
	mu            sync.Mutex
	current       atomic.Pointer[branch]
	lastTruncated time.Time
}

// write runs a change to the index, unless it was read from a lost branch.
func (x *Indexer) write(from *branch, change func() error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.current.Load() != from {
		return errReorg
	}
	defer x.ranking.due.Store(true)
	return change()
}

func (x *Indexer) commit(ctx context.Context, from *branch, batches ...*ingest.Batch) error {
	return x.write(from, func() error {
		if err := x.store.Apply(ctx, batches...); err != nil {
			return err
		}
		for _, b := range batches {
			x.logs.Add(uint64(logCount(b)))
		}
		if x.store.WALSize() > walTarget && time.Since(x.lastTruncated) > 2*time.Second {
			x.lastTruncated = time.Now()
			return x.store.TruncateWAL(ctx)
		}
		return nil
	})
}

// awaitRoom holds the backfill while a reader's open transaction keeps the
// write-ahead log from being emptied.
func (x *Indexer) awaitRoom(ctx context.Context) error {
	for x.store.WALSize() > walLimit {
		x.log.Warn("the backfill is waiting for a reader to end its transaction", "walBytes", x.store.WALSize())
		pause(ctx, x.scaled(5*time.Second))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := x.store.TruncateWAL(ctx); err != nil {
			return err
		}
	}
	return nil
}
