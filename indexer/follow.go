package indexer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

// headJob goes before all other requests.
var headJob = chain.Job{Name: store.HeadJob, Urgent: true}

var errBehind = errors.New("the endpoint is behind the index")

// firstProvisional is the oldest block that must still be read again. One that
// is older than the kept history is old enough, however few blocks followed it.
func firstProvisional(status store.Status, head uint64) uint64 {
	return max(status.HistoryBlock, head+1-min(head+1, store.ProvisionalBlocks))
}

// young is the blocks that are the head's to read, and not the backfill's. One
// that has settled before is not young again when the history grows.
func young(status store.Status, head uint64) store.Ranges {
	return store.Ranges{{To: head}}.Within(firstProvisional(status, head), head).Without(status.Coverage[store.Rollups]...)
}

// start takes the first step, once it is known how far back swaps go.
func (x *Indexer) start(ctx context.Context) error {
	status, err := x.store.Status(ctx)
	if err != nil {
		return err
	}
	if !status.HistoryKnown {
		var head chain.Header
		if err := x.client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
			return err
		}
		on := x.current.Load()
		on.recent.Note(head)
		if _, err := x.moveHistory(ctx, on, on.recent, status, head); err != nil {
			x.fault("find where the history begins", err) // the backfill tries again; the head need not wait
		}
	}
	return x.step(ctx)
}

// follow steps to the head at every poll, until ctx ends.
func (x *Indexer) follow(ctx context.Context) error {
	for wait := x.opts.Poll; pause(ctx, wait); {
		began := time.Now()
		if err := x.persist(ctx, forever, headJob, x.step); err != nil && ctx.Err() == nil {
			return err
		}
		wait = x.opts.Poll - time.Since(began)
	}
	return nil
}

// step moves the index to the chain's head. It reads only provisional blocks:
// an older gap, as after a stop, is the backfill's.
func (x *Indexer) step(ctx context.Context) error {
	on := x.current.Load()
	status, err := x.store.Status(ctx)
	if err != nil {
		return err
	}
	head, err := x.extendingHead(ctx, on, status.HeadBlock)
	if err != nil {
		return err
	}
	on.recent.Note(head)

	var advance *chain.Header
	if head.Number > status.HeadBlock || status.Empty() {
		advance = &head
		x.tail.lastAdvance.Store(time.Now().UnixNano())
	}
	newest := x.source(on, store.Provisional)
	newest.hurried = true
	for _, r := range slices.Backward(young(status, head.Number).Without(status.Coverage[store.Provisional]...)) {
		err := newest.each(ctx, r, head.Number, func(b *ingest.Batch) error {
			b.Head, advance = advance, nil
			return x.commit(ctx, on, b)
		})
		if err != nil {
			return err
		}
	}
	switch {
	case advance != nil:
		return x.commit(ctx, on, &ingest.Batch{Head: advance})
	case status.Lag() >= 2*time.Second:
		return x.store.Touch(ctx)
	}
	return nil
}

// extendingHead returns the chain's head, having checked that the index's own is
// still on the chain. If it is not, the index is rolled back.
func (x *Indexer) extendingHead(ctx context.Context, on *branch, indexed uint64) (head chain.Header, err error) {
	ours, err := x.store.Checkpoints(ctx, indexed, 1)
	if err != nil {
		return head, err
	}
	if len(ours) == 0 {
		err := x.client.Do(ctx, chain.HeaderAt(chain.Latest, &head))
		return head, err
	}

	var theirs chain.Header
	latest, same := chain.HeaderAt(chain.Latest, &head), chain.HeaderAt(ours[0].Number, &theirs)
	switch err := x.client.Batch(ctx, latest, same); {
	case err != nil:
		return head, err
	case latest.Err != nil:
		return head, latest.Err
	case same.Err != nil && !errors.Is(same.Err, chain.ErrNotFound):
		return head, same.Err
	case same.Err == nil && theirs.Hash != ours[0].Hash:
		return head, x.rewind(ctx, on, ours[0].Number)
	case same.Err == nil && head.Number >= indexed:
		return head, nil
	case same.Err != nil && head.Number < indexed:
		// A shorter chain is a node that lags, unless it differs where it has blocks.
		if err := x.checkShorter(ctx, on, head); err != nil {
			return head, err
		}
	}
	return head, fmt.Errorf("%w: its head is block %d, the index's %d", errBehind, head.Number, indexed)
}
