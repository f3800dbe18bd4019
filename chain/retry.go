package chain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// An endpoint is chosen by the fewest penalty points, then by the profile's order.
const (
	penaltyPerFailure = 2 // of this operation
	penaltyBenched    = 3
	penaltyResting    = 4
	penaltyNarrow     = 5
	penaltyTrailing   = 6
	penaltyPruned     = 8
	penaltyWrongChain = 1000
)

// spillAfter is the longest throttle that background work waits out rather than
// move to the next endpoint, which may be a paid one.
const spillAfter = 2 * time.Second

// operation is one piece of work that any endpoint might do.
type operation struct {
	name string
	logs bool
	// history is set for calls that go with logs, which endpoints kept for logs may serve too.
	history bool
	// attempt tries the work once. It must keep each request within the timeout.
	attempt func(ctx context.Context, l link) *fault
	// penalty, if set, says how badly an endpoint suits the work.
	penalty func(e *endpoint) int
}

// candidate is how an endpoint has fared with one operation.
type candidate struct {
	*endpoint
	failures  map[refusal.Kind]int
	points    int
	timeouts  int
	notBefore time.Time
	last      *fault
	spent     bool
}

// retry runs an operation until an attempt succeeds or every endpoint has had its tries.
func (c *Client) retry(ctx context.Context, op operation) error {
	candidates := c.candidates(op.logs || op.history)
	deadline := time.Now().Add(c.opts.Timeout)
	for ctx.Err() == nil {
		next, wait := c.choose(op, candidates, deadline)
		if next == nil {
			return giveUp(op.name, candidates)
		}
		if !sleep(ctx, wait) {
			break
		}
		l := link{c, next.endpoint, c.requestTimeout(next, candidates, deadline)}
		f := l.checkChain(ctx)
		if f == nil {
			f = op.attempt(ctx, l)
		}
		if f != nil && ctx.Err() != nil {
			break
		}
		next.judge(op.logs, f)
		if f == nil {
			return nil
		}
		c.opts.Logger.Debug("RPC request failed", "call", op.name, "endpoint", f.endpoint, "error", f.message)
		next.failed(f, c.background)
		if f.adapted && !f.timedOut {
			deadline = time.Now().Add(c.opts.Timeout)
		}
	}
	return fmt.Errorf("%s: %w", op.name, ctx.Err())
}

func (c *Client) candidates(logs bool) []*candidate {
	endpoints := c.endpoints
	if !logs {
		endpoints = c.callEndpoints()
	}
	candidates := make([]*candidate, len(endpoints))
	for i, e := range endpoints {
		candidates[i] = &candidate{endpoint: e}
	}
	return candidates
}

// choose returns the endpoint to try next and how long to wait first, or nil if none is left.
func (c *Client) choose(op operation, candidates []*candidate, deadline time.Time) (best *candidate, wait time.Duration) {
	fewest := 0
	for _, k := range candidates {
		points, rest := c.standing(k.endpoint, op.logs)
		rest = max(rest, time.Until(k.notBefore))
		// An attempt with next to no time left would only hide the real cause behind a timeout.
		if k.spent || !c.background && rest+c.opts.Timeout/10 > time.Until(deadline) {
			continue
		}
		points += k.points
		if op.penalty != nil {
			points += op.penalty(k.endpoint)
		}
		if best == nil || points < fewest {
			best, fewest, wait = k, points, rest
		}
	}
	return best, wait
}

// standing gives the penalty points that an endpoint has earned from other
// operations, and how long a throttle still closes it.
func (c *Client) standing(e *endpoint, logs bool) (points int, rest time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.chainID != 0 && e.chainID != c.chainID {
		points += penaltyWrongChain
	}
	if time.Now().Before(e.health(logs).benchedUntil) {
		points += penaltyBenched
	}
	if e.trailing && !logs {
		points += penaltyTrailing
	}
	if rest = e.restLeft(c.background); rest > e.scale(spillAfter) || rest > 0 && !c.background {
		points += penaltyResting
	}
	return points, rest
}

// requestTimeout shares a foreground call's time with an endpoint not yet
// tried, so that one that hangs cannot use it all. A background request gets
// longer after each timeout, in case the line is merely slow.
func (c *Client) requestTimeout(next *candidate, candidates []*candidate, deadline time.Time) time.Duration {
	if c.background {
		return 3 * c.opts.Timeout << min(next.timeouts, 2)
	}
	left := max(time.Until(deadline), c.opts.Timeout/10)
	if slices.ContainsFunc(candidates, func(k *candidate) bool { return k != next && k.last == nil }) {
		return left * 6 / 10
	}
	return left
}

func (k *candidate) failed(f *fault, background bool) {
	k.last = f
	if f.timedOut {
		k.timeouts++
	}
	sized := f.Kind == refusal.Range || f.Kind == refusal.Results || f.Kind == refusal.Batch
	if f.adapted && sized {
		return // the endpoint is well, and has only told us its limits
	}
	if f.Kind != refusal.Throttle || !background {
		k.points += penaltyPerFailure
	}
	if k.failures == nil || f.adapted {
		k.failures = map[refusal.Kind]int{}
	}
	k.failures[f.Kind]++
	n := k.failures[f.Kind]
	k.spent = f.wrongChain || f.futile && !f.adapted || n >= f.tries(background) && !f.adapted

	pause := k.pause(n)
	if f.Kind == refusal.Behind {
		pause = k.pause(min(n, 3)) / 2 // blocks come ten a second
	}
	k.notBefore = time.Now().Add(pause)
}

// sleep returns false if the context ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
