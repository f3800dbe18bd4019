package indexer

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

// logsPerCommit is where waiting batches stop being joined. Larger transactions
// rewrite fewer pages, but the head waits for each.
const logsPerCommit = 25_000

// readers is how many ranges of a stream are read at once.
var readers = map[store.Stream]int{store.Swaps: 3, store.SwapPrices: 1, store.V4Pools: 1, store.V3Pools: 1, store.V3Swaps: 2}

// lanes run side by side, and the streams of one in turn.
var lanes = [][]store.Stream{{store.Swaps, store.SwapPrices}, {store.V4Pools}, {store.V3Pools, store.V3Swaps}}

// backfill fills the gaps of every stream.
func (x *Indexer) backfill(ctx context.Context, m mode) error {
	for {
		on := x.current.Load()
		group, ctx := errgroup.WithContext(ctx)
		for _, lane := range lanes {
			group.Go(func() error { return x.backfillLane(ctx, m, lane) })
		}
		if err := group.Wait(); err != nil || on == x.current.Load() {
			return err
		}
	}
}

func (x *Indexer) backfillLane(ctx context.Context, m mode, lane []store.Stream) error {
	for {
		idle := true
		for _, stream := range lane {
			job := chain.Job{Name: "backfill " + string(stream)}
			err := x.persist(ctx, m, job, func(ctx context.Context) error {
				done, err := x.fillGaps(ctx, stream)
				idle = idle && done
				return err
			})
			if err != nil {
				return err
			}
		}
		if idle && (m == untilCaughtUp || !pause(ctx, x.scaled(2*time.Second))) {
			return ctx.Err()
		}
	}
}

// gaps is what a stream lacks below the provisional blocks.
func (x *Indexer) gaps(ctx context.Context, on *branch, stream store.Stream) (gaps store.Ranges, head uint64, err error) {
	status, err := x.store.Status(ctx)
	if err == nil && status.Empty() {
		err = errBehind // rolled back to nothing: the head comes first
	}
	if err == nil && (stream == store.Swaps || stream == store.V3Swaps) && !status.HistoryKnown {
		status.HistoryBlock, err = x.moveHistory(ctx, on, on.settled, status, headOf(status))
	}
	if err != nil {
		return nil, 0, err
	}
	gaps = status.Missing(stream).Without(young(status, status.HeadBlock)...)
	switch stream {
	case store.SwapPrices:
		gaps = status.Coverage[stream]
	case store.V3Swaps:
		// Only the list of the factory's pools tells their swaps from those of forks.
		gaps = gaps.Without(store.Ranges{{To: status.HeadBlock}}.Without(status.Coverage.V3PoolsKnown(status.StartBlock)...)...)
	}
	return gaps, status.HeadBlock, nil
}

// fillGaps makes one pass over a stream's gaps, newest first, with reading,
// decoding and writing all under way at once. It reports true if it found none.
func (x *Indexer) fillGaps(ctx context.Context, stream store.Stream) (done bool, err error) {
	on := x.current.Load()
	gaps, head, err := x.gaps(ctx, on, stream)
	if err != nil || len(gaps) == 0 {
		return err == nil, err
	}

	batches := make(chan *ingest.Batch, readers[stream])
	group, ctx := errgroup.WithContext(ctx)
	var readErr error
	group.Go(func() error {
		defer close(batches)
		// A failed read must not cancel the commit of what was read before it.
		readErr = readGaps(ctx, x.source(on, stream), gaps, head, readers[stream], batches)
		return nil
	})
	group.Go(func() error { return x.commitAll(ctx, on, batches) })
	if err := group.Wait(); err != nil {
		return false, err
	}
	return false, readErr
}

// readGaps goes on past a range that fails, so that blocks which no endpoint will
// serve do not hold up those before them. It cannot know how many they are, so it
// skips an eighth of the gap, then a quarter and a half, and leaves that to the
// next pass.
func readGaps(ctx context.Context, s source, gaps store.Ranges, head uint64, workers int, out chan<- *ingest.Batch) (first error) {
	for share := uint64(8); len(gaps) > 0 && share > 0 && ctx.Err() == nil; {
		gap := gaps[len(gaps)-1]
		gaps = gaps[:len(gaps)-1]
		if failedAt, err := readGap(ctx, s, gap, head, workers, out); err != nil {
			first = cmp.Or(first, err)
			if older := failedAt - gap.From; older > 0 {
				gaps = append(gaps, store.Range{From: gap.From, To: failedAt - max(1, older/share)})
			}
			share /= 2
		}
	}
	return cmp.Or(first, ctx.Err())
}

// readGap reads the parts of a gap side by side, newest first, until one fails.
// It then returns the newest block that this part still lacked.
func readGap(ctx context.Context, s source, gap store.Range, head uint64, workers int, out chan<- *ingest.Batch) (uint64, error) {
	var group errgroup.Group
	group.SetLimit(workers)
	var failedAt atomic.Pointer[uint64]
	for more := true; more && ctx.Err() == nil && failedAt.Load() == nil; {
		part := store.Range{From: gap.To - min(gap.To-gap.From, s.span()-1), To: gap.To}
		more, gap.To = part.From > gap.From, part.From-1
		group.Go(func() error {
			if failedAt.Load() != nil {
				return nil // it failed while this part waited for its turn
			}
			next := part.To
			err := s.each(ctx, part, head, func(b *ingest.Batch) error {
				select {
				case out <- b:
					next = b.From - 1
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
			if err != nil {
				failedAt.CompareAndSwap(nil, &next)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return *failedAt.Load(), err
	}
	return 0, nil
}

// commitAll writes batches as they come, joining those that are waiting.
func (x *Indexer) commitAll(ctx context.Context, on *branch, batches <-chan *ingest.Batch) error {
	for b := range batches {
		joined := []*ingest.Batch{b}
		for logs := logCount(b); logs < logsPerCommit && len(batches) > 0; logs += logCount(b) {
			b = <-batches
			joined = append(joined, b)
		}
		if err := x.awaitRoom(ctx); err != nil {
			return err
		}
		if err := x.commit(ctx, on, joined...); err != nil {
			return err
		}
	}
	return nil
}
