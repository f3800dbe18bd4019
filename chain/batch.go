package chain

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/chain/internal/adapt"
	"github.com/hookline/hookline/chain/internal/refusal"
)

const (
	// maxBatch is the official endpoint's cap.
	maxBatch = 100
	// pacedBatch keeps one background request from draining a rate limit's burst.
	pacedBatch = 25
	// batchHold is how long after a refusal no larger batch is tried, since each try may cost a quote a round trip.
	batchHold = time.Minute
)

// Do makes one call, and returns either kind of failure that [Client.Batch] tells apart.
func (c *Client) Do(ctx context.Context, call *Call) error {
	if err := c.Batch(ctx, call); err != nil {
		return err
	}
	return call.Err
}

// Batch makes any number of calls, in one round trip where the endpoint allows.
// The calls may reach different nodes, in any order.
//
// A call's own failure is in its Err: a [*RevertError], [ErrNotFound] or a
// mistake in its parameters. If some call got no usable answer Batch returns an
// error, which is also that call's Err; the other calls keep their results.
func (c *Client) Batch(ctx context.Context, calls ...*Call) error {
	if len(calls) == 0 {
		return nil
	}
	b := &batch{left: calls, absent: map[*Call]bool{}}
	err := c.retry(ctx, operation{name: calls[0].Method, history: readHistory(calls), attempt: b.attempt})
	if err == nil {
		return nil
	}
	var unanswered error
	for _, call := range b.left {
		if b.absent[call] && ctx.Err() == nil {
			call.Err = ErrNotFound
		} else {
			call.Err, unanswered = err, err
		}
	}
	return unanswered
}

// readHistory says whether the calls ask only for the headers of numbered blocks.
func readHistory(calls []*Call) bool {
	return !slices.ContainsFunc(calls, func(call *Call) bool {
		header, ok := call.Result.(*headerResult)
		return !ok || header.asked == Latest
	})
}

// batch is the state of one Batch between attempts.
type batch struct {
	left   []*Call
	absent map[*Call]bool // answered null by some node
}

func (b *batch) attempt(ctx context.Context, l link) *fault {
	if slices.ContainsFunc(b.left, func(call *Call) bool { return call.overrides }) {
		if f := l.requireOverrides(ctx); f != nil {
			return f
		}
	}
	var f *fault
	before := len(b.left)
	b.left, f = l.sendAtHead(ctx, b.left)
	for _, call := range b.left {
		if last, ok := errors.AsType[*fault](call.Err); ok && last.null {
			b.absent[call] = true
		}
	}
	if f != nil && len(b.left) < before {
		f.adapted = true
	}
	return f
}

// send makes each call once, in as many concurrent requests as the endpoint's
// batch size needs.
func (l link) send(ctx context.Context, calls []*Call) (left []*Call, worst *fault) {
	chunks := slices.Collect(slices.Chunk(calls, l.batchSize(ctx)))
	lefts, faults := make([][]*Call, len(chunks)), make([]*fault, len(chunks))
	var mu sync.Mutex
	next, halted := 0, false
	work := func() {
		mu.Lock()
		defer mu.Unlock()
		for next < len(chunks) && !halted {
			i := next
			next++
			mu.Unlock()
			lefts[i], faults[i] = l.exchange(ctx, chunks[i])
			mu.Lock()
			// The requests not yet sent would fare no better.
			halted = halted || faults[i] != nil && (faults[i].whole || faults[i].Kind == refusal.Unreachable || faults[i].Kind == refusal.Throttle)
		}
	}
	var workers sync.WaitGroup
	concurrency := foregroundConcurrency
	if l.client.background {
		concurrency = l.client.opts.Concurrency
	}
	for range min(len(chunks), concurrency) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()

	l.locked(func() { l.batches.learn(chunks[:next], lefts, faults) })
	for i := range next {
		left, worst = append(left, lefts[i]...), worse(worst, faults[i])
	}
	left = append(left, slices.Concat(chunks[next:]...)...)
	if worst != nil && l.client.background {
		worst.futile = l.neverAnswers(left)
	}
	return left, worst
}

func (l link) batchSize(ctx context.Context) int {
	_, paced := l.client.jobOf(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	size := int(l.batches.ceiling.Size())
	if paced && l.limit.Rate > 0 {
		return min(size, pacedBatch)
	}
	return size
}

// batchLimits is what is known of one endpoint's batches. The endpoint's lock guards it.
type batchLimits struct {
	ceiling *adapt.Ceiling
	taken   bool // some batch has been answered
	failing bool // the last batch failed as a whole
	refused time.Time
}

// learn shrinks batches when one is refused for its size. Not every endpoint
// says so: the official one answers 429, and others a bare error or an error
// page, or hang up on every batch. So the second batch in a row to fail as a whole
// is taken to be too large.
func (b *batchLimits) learn(chunks, lefts [][]*Call, faults []*fault) {
	again := b.failing
	for i, chunk := range chunks {
		size, f := uint64(len(chunk)), faults[i]
		var stated uint64
		hungUp := f != nil && f.Kind == refusal.Unreachable && !f.timedOut && !b.taken
		switch {
		case f == nil || f.Kind != refusal.Batch && len(lefts[i]) < len(chunk):
			if size > 1 {
				b.taken, b.failing = true, false
			}
			if time.Since(b.refused) > batchHold {
				b.ceiling.Served(size)
			}
			continue
		case size == 1, f.Kind != refusal.Batch && !f.whole && !hungUp:
			continue
		case f.Kind == refusal.Batch:
			stated = f.Limit
		case !again && f.Kind != refusal.Results && f.Kind != refusal.Invalid && f.Kind != refusal.Unsupported:
			b.failing = true
			continue
		}
		b.ceiling.Refused(size, stated)
		b.refused = time.Now()
		if f.adapted = f.Kind != refusal.Throttle; !f.adapted && size >= 8 {
			// Each throttle doubles the pause, so there is time for few more tries.
			b.ceiling.Refused(size/2, 0)
		}
	}
}
