package indexer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer/internal/clock"
	"github.com/hookline/hookline/store"
)

func headOf(status store.Status) chain.Header {
	return chain.Header{Number: status.HeadBlock, Time: status.HeadTime}
}

// moveHistory finds and records the block at which the kept history begins.
func (x *Indexer) moveHistory(ctx context.Context, on *branch, c *clock.Clock, status store.Status, head chain.Header) (uint64, error) {
	block := status.StartBlock
	if seconds := uint64(status.History / time.Second); seconds > 0 && seconds < head.Time && block < head.Number {
		var err error
		// It only moves forward, so the search may start where it stands.
		if block, err = c.BlockAt(ctx, head.Time-seconds, status.HistoryBlock, head.Number); err != nil {
			return 0, err
		}
	}
	if status.HistoryKnown && block == status.HistoryBlock {
		return block, nil
	}
	return block, x.write(on, func() error { return x.store.SetHistoryBlock(ctx, block) })
}

// ageOut deletes the raw swaps that are older than the kept history.
func (x *Indexer) ageOut(ctx context.Context) (bool, error) {
	on := x.current.Load()
	status, err := x.store.Status(ctx)
	if err != nil || status.Empty() {
		return false, err
	}
	before, err := x.moveHistory(ctx, on, on.settled, status, headOf(status))
	if err != nil {
		return false, err
	}
	old := store.Ranges{{To: status.HeadBlock}}.Without(store.Range{From: before, To: math.MaxInt64})
	if x.opts.Archive != nil {
		if _, err := x.rankNow(ctx); err != nil { // which gives swaps their dollar value
			return false, err
		}
		if err := x.opts.Archive(ctx); err != nil {
			return false, fmt.Errorf("nothing ages out until it is archived: %w", err)
		}
		if len(status.Missing(store.V4Pools)) > 0 {
			return false, nil // some swaps do not have their hook and value yet
		}
		// Only what was there before the archive was written: the backfill may have added more.
		old = old.Without(slices.Concat(status.Missing(store.Swaps), status.Missing(store.V3Swaps), status.Coverage[store.Provisional])...)
	}
	for _, r := range old {
		if err := x.store.Prune(ctx, r); err != nil {
			return false, err
		}
	}
	return false, nil
}
