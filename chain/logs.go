package chain

import (
	"context"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain/internal/adapt"
	"github.com/hookline/hookline/chain/internal/refusal"
)

// strikesToShrink is how much unexplained failure a range takes before a smaller
// one is tried: two errors in unknown words, or four broken replies.
const strikesToShrink = 4

// Logs returns the newest part of the range from..to that one reply can hold.
// Call it again with to = Page.From-1 for the rest. To may be [Latest].
//
// It never asks an endpoint for blocks past its head. Unless the filter is
// Provisional, the endpoint must show that it keeps blocks that old, and an
// answer that is empty, or oddly silent at either end, is asked for again:
// lagging and pruned nodes give those without an error. A node that lags by
// only a few blocks goes unnoticed, so read the newest blocks again later.
func (c *Client) Logs(ctx context.Context, f Filter, from, to uint64) (Page, error) {
	if to == Latest {
		if err := c.Do(ctx, blockNumber(&to)); err != nil {
			return Page{}, err
		}
	}
	if from > to {
		return Page{}, fmt.Errorf("the range of blocks %d to %d is backwards", from, to)
	}
	if len(f.Topics) > maxTopics {
		return Page{}, fmt.Errorf("a filter has at most %d topic positions, not %d", maxTopics, len(f.Topics))
	}
	q := &logQuery{filter: f, key: f.key(), from: from, to: to, trials: map[*endpoint]*trial{}}
	err := c.retry(ctx, operation{name: "eth_getLogs", logs: true, attempt: q.attempt, penalty: func(e *endpoint) int {
		return c.logsPenalty(e, q.key, from, to)
	}})
	if err == nil {
		return q.page, nil
	}
	if a, b, ok := f.split(); ok && (failedWith(err, refusal.Selectors) || failedWith(err, refusal.Results)) {
		return c.logsOfBoth(ctx, f, a, b, from, to)
	}
	return Page{}, err
}

// logsOfBoth reads a filter that is too large for one request as its two halves.
func (c *Client) logsOfBoth(ctx context.Context, whole, a, b Filter, from, to uint64) (Page, error) {
	first, err := c.Logs(ctx, a, from, to)
	if err != nil {
		return Page{}, err
	}
	second, err := c.Logs(ctx, b, first.From, to)
	if err != nil {
		return Page{}, err
	}
	return newPage(whole, second.From, to, append(first.Logs, second.Logs...))
}

// Span is how many blocks of a filter's logs one reply is expected to hold now,
// at least 1. It makes no request. Use it to plan ranges to read concurrently.
func (c *Client) Span(f Filter) uint64 {
	key := f.key()
	best, _ := c.Background().choose(operation{logs: true, penalty: func(e *endpoint) int {
		return c.logsPenalty(e, key, 0, adapt.MaxSpan)
	}}, c.candidates(true), time.Time{})
	return best.span(key)
}

func blockNumber(out *uint64) *Call { return newCall("eth_blockNumber", (*hexutil.Uint64)(out)) }

// logQuery is the state of one Logs call between attempts.
type logQuery struct {
	filter   Filter
	key      filterKey
	from, to uint64
	trials   map[*endpoint]*trial
	page     Page
	source   *endpoint // of a page that awaits confirmation
}

// trial narrows one query on one endpoint on suspicion alone. The endpoint's
// limits learn of it only if that helped, so an outage cannot shrink them.
type trial struct {
	strikes int
	span    uint64 // zero until narrowed
	failed  uint64 // the narrowest range that failed unexplained
}

func (q *logQuery) attempt(ctx context.Context, l link) *fault {
	if q.trials[l.endpoint] == nil {
		q.trials[l.endpoint] = new(trial)
	}
	t := q.trials[l.endpoint]
	if q.source != l.endpoint {
		if f := q.fetch(ctx, l, t); f != nil {
			return f
		}
		q.source = l.endpoint
	}
	if q.filter.Provisional {
		return nil
	}
	f := q.confirm(ctx, l, t)
	if f != nil && f.Kind != refusal.Throttle && f.Kind != refusal.Batch {
		q.source = nil
	}
	return f
}

func (q *logQuery) fetch(ctx context.Context, l link, t *trial) *fault {
	if f := l.reach(ctx, q.to); f != nil {
		return f
	}
	span := l.span(q.key)
	if t.span != 0 {
		span = min(span, t.span)
	}
	from := newestPart(q.from, q.to, span)
	blocks := q.to - from + 1

	var logs logsResult
	f := l.ask(ctx, q.filter.call(from, q.to, &logs))
	if f != nil {
		q.adapt(l.endpoint, t, f, from)
		return f
	}
	page, err := newPage(q.filter, from, q.to, logs)
	if err != nil {
		return l.fault(refusal.Behind, "%v", err)
	}
	q.page = page
	l.locked(func() {
		if t.failed > blocks {
			l.ceiling(q.key).Guessed(blocks, t.failed)
		}
		l.ceiling(q.key).Served(blocks)
		l.density(q.key).Served(blocks, len(page.Logs))
	})
	return nil
}

// reach returns a fault unless the endpoint has been seen to have the block.
func (l link) reach(ctx context.Context, block uint64) *fault {
	head := l.lastHead()
	if head < block {
		if f := l.ask(ctx, blockNumber(&head)); f != nil {
			return f
		}
	}
	if head < block {
		return l.fault(refusal.Behind, "has reached block %d, not yet %d", head, block)
	}
	return nil
}

// adapt decides what the failure of the range from..q.to says about its size.
// A throttle, a lost connection and our own timeout say nothing.
func (q *logQuery) adapt(e *endpoint, t *trial, f *fault, from uint64) {
	blocks := q.to - from + 1
	if f.Kind == refusal.Pruned {
		e.notePruned(from)
	}
	if blocks == 1 {
		if f.Kind == refusal.Unknown && q.from < q.to {
			t.failed = 0
			e.locked(func() { e.ceiling(q.key).Cleared() })
		}
		return
	}
	switch f.Kind {
	case refusal.Range:
		e.locked(func() { e.ceiling(q.key).Refused(blocks, f.Limit) })
		t.span, f.adapted = blocks-1, true
	case refusal.Results:
		e.locked(func() { e.density(q.key).Overflowed(blocks, f.Limit, f.Fit) })
		t.span, f.adapted = blocks-1, true
	case refusal.Pruned:
		if !e.lacks(q.to) { // the newest blocks may still be there
			t.span, f.adapted = max(blocks/8, 1), true
		}
	case refusal.Unknown, refusal.Timeout:
		t.strike(f, strikesToShrink/2, blocks)
	case refusal.Broken:
		t.strike(f, 1, blocks)
	}
}

func (t *trial) strike(f *fault, weight int, blocks uint64) {
	if t.strikes += weight; t.strikes >= strikesToShrink && blocks > 1 {
		t.span, t.failed, f.adapted = adapt.Shrink(blocks), blocks, true
	}
}
