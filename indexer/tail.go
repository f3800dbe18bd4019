package indexer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

const (
	// minTailAge is how long Once lets the head age before reading the tail again.
	minTailAge = 2 * time.Second
	// slowChain is half the blocks that usually come between two runs of rereadTail.
	slowChain = 50
)

type tailState struct {
	// lastAdvance is when the head last moved, in Unix nanoseconds.
	lastAdvance atomic.Int64
	// heads are the index's heads at the last two runs of rereadTail.
	heads    [2]uint64
	lastRead time.Time
}

// rereadTail settles the provisional blocks that are deep enough. It also takes
// a second look at those that have aged by one run of this job, so that a gap
// lasts seconds and not a minute.
func (x *Indexer) rereadTail(ctx context.Context) (bool, error) {
	if time.Since(x.tail.lastRead) < x.scaled(x.lists.rest()) {
		return false, nil
	}
	status, err := x.store.Status(ctx)
	if err != nil {
		return false, err
	}
	heads := x.tail.heads
	aged := store.Range{From: heads[0] + 1, To: heads[1]}
	if status.HeadBlock < heads[1]+slowChain {
		aged.From = 0 // depth will not settle anything soon
	}
	if err := x.reread(ctx, aged); err != nil {
		return false, err
	}
	x.tail.heads, x.tail.lastRead = [2]uint64{heads[1], status.HeadBlock}, time.Now()
	return false, nil
}

// rereadAll reads the whole tail again. What has left the history settles, so
// that it can age out.
func (x *Indexer) rereadAll(ctx context.Context) error {
	pause(ctx, x.scaled(minTailAge)-time.Since(time.Unix(0, x.tail.lastAdvance.Load())))
	on := x.current.Load()
	status, err := x.store.Status(ctx)
	if err != nil || status.Empty() {
		return err
	}
	if _, err := x.moveHistory(ctx, on, on.settled, status, headOf(status)); err != nil {
		return err
	}
	return x.reread(ctx, store.Range{To: math.MaxInt64})
}

// reread settles what can be settled, and refreshes the rest within a range.
func (x *Indexer) reread(ctx context.Context, refresh store.Range) error {
	on := x.current.Load()
	status, err := x.store.Status(ctx)
	if err != nil {
		return err
	}
	tail := status.Coverage[store.Provisional]
	recent := tail.Within(firstProvisional(status, status.HeadBlock), status.HeadBlock)
	replace := func(b *ingest.Batch) error {
		if err := x.checkWitnesses(ctx, on, b); err != nil {
			return err
		}
		return x.commit(ctx, on, b)
	}
	for _, r := range tail.Without(recent...).Within(0, status.HeadBlock) {
		if err := x.settling(on).each(ctx, r, status.HeadBlock, replace); err != nil {
			return err
		}
	}
	// A refresh believes an empty answer. Blocks that a reorg has unsettled have no
	// witnesses left to contradict one, so they wait for their last reading.
	settledBefore := slices.Concat(status.Coverage[store.Rollups], status.Coverage[store.V3Rollups])
	for _, r := range recent.Without(settledBefore...).Within(refresh.From, refresh.To) {
		if err := x.source(on, store.Provisional).each(ctx, r, status.HeadBlock, replace); err != nil {
			return err
		}
	}
	return nil
}

// checkWitnesses refuses a batch that lacks a block whose logs the index holds.
// Either the chain has lost that block, or the node that answered never had it.
func (x *Indexer) checkWitnesses(ctx context.Context, on *branch, b *ingest.Batch) error {
	witnesses, err := x.store.Witnesses(ctx, b.Range)
	if err != nil {
		return err
	}
	for _, witness := range witnesses {
		if !slices.Contains(b.Blocks, witness) {
			if err := x.check(ctx, on, witness); err != nil {
				return err
			}
			return fmt.Errorf("%w: it left out the logs of block %d", errBehind, witness.Number)
		}
	}
	return nil
}
