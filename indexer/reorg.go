package indexer

import (
	"context"
	"errors"
	"slices"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer/internal/clock"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

// finalityDepth is twice the distance at which this chain's blocks are final. It
// bounds a reorg that reaches below every checkpoint.
const finalityDepth = 20_000

// checkShorter rolls the index back if a chain that ends before the index's head
// is another branch, and not the same one seen by a node that lags.
func (x *Indexer) checkShorter(ctx context.Context, on *branch, head chain.Header) error {
	known, err := x.store.Checkpoints(ctx, head.Number, 1)
	if err != nil {
		return err
	}
	witnesses, err := x.store.Witnesses(ctx, store.Range{To: head.Number})
	if err != nil {
		return err
	}
	if err := x.check(ctx, on, append(known, witnesses[max(0, len(witnesses)-1):]...)...); err != nil {
		return err
	}

	// The blocks since those have no stored hash, but may show it in other ways.
	status, err := x.store.Status(ctx)
	if err != nil {
		return err
	}
	if head.Time > status.HeadTime {
		return x.rewind(ctx, on, head.Number) // along one branch, time never runs backwards
	}
	read := slices.Concat(status.Coverage[store.Provisional], status.Coverage[store.Swaps])
	unsure := x.source(x.newBranch(), store.Provisional) // its headers must not time the index's swaps
	b, err := unsure.newest(ctx, store.Range{From: head.Number - min(head.Number, store.ProvisionalBlocks), To: head.Number}, head.Number)
	if err != nil {
		return err
	}
	mismatches, err := x.store.Compare(ctx, b)
	for _, m := range mismatches {
		if !m.Surplus && len(read.Within(m.Block, m.Block)) > 0 {
			return x.rewind(ctx, on, m.Block)
		}
	}
	return err
}

// check rolls the index back if one of these blocks is no longer on the chain.
func (x *Indexer) check(ctx context.Context, on *branch, blocks ...ingest.BlockID) error {
	for _, block := range blocks {
		var header chain.Header
		if err := x.client.Do(ctx, chain.HeaderAt(block.Number, &header)); err != nil {
			return err
		}
		if header.Hash != block.Hash {
			return x.rewind(ctx, on, block.Number)
		}
	}
	return nil
}

// rewind rolls the index back to before a block that the chain has lost. It
// returns errReorg once it has, since its caller's work is void.
func (x *Indexer) rewind(ctx context.Context, on *branch, lost uint64) error {
	fork, err := x.findFork(ctx, lost)
	if err != nil {
		return err
	}
	return x.write(on, func() error {
		if fork > 0 {
			// The last kept blocks were timed by a header that may be lost.
			kept := fork - 1
			if err := x.store.Unsettle(ctx, store.Range{From: kept - kept%clock.CellSize, To: kept}); err != nil {
				return err
			}
		}
		if err := x.store.Rewind(ctx, fork); err != nil {
			return err
		}
		x.current.Store(x.newBranch())
		x.reorgs.Add(1)
		x.log.Warn("the chain reorganised", "rolledBackFrom", fork)
		return errReorg
	})
}

// findFork returns the block after the newest checkpoint that is still on the chain.
func (x *Indexer) findFork(ctx context.Context, lost uint64) (uint64, error) {
	for limit := 4; lost > 0; limit = min(2*limit, 64) {
		ours, err := x.store.Checkpoints(ctx, lost-1, limit)
		if err != nil {
			return 0, err
		}
		if len(ours) == 0 {
			break
		}
		theirs, calls := make([]chain.Header, len(ours)), make([]*chain.Call, len(ours))
		for i := range ours {
			calls[i] = chain.HeaderAt(ours[i].Number, &theirs[i])
		}
		if err := x.client.Batch(ctx, calls...); err != nil {
			return 0, err
		}
		for i, call := range calls {
			if call.Err != nil && !errors.Is(call.Err, chain.ErrNotFound) {
				return 0, call.Err
			}
			if theirs[i].Hash == ours[i].Hash {
				return ours[i].Number + 1, nil
			}
			lost = ours[i].Number
		}
	}
	return lost - min(lost, finalityDepth), nil
}
