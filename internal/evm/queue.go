package evm

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A round of fetching waits until every run has stopped for state and none has
// joined for a moment, but not for a run that computes on and on.
const (
	quietPeriod = 3 * time.Millisecond
	longestWait = time.Second
)

// miss is a value that a run needs and its snapshot lacks.
type miss struct {
	from *snapshot
	key  key
}

func (m miss) fetched() bool { return m.from.has(m.key) }

// queue holds the runs that wait for the next round.
type queue struct {
	mu      sync.Mutex
	waiters []*waiter
	serving bool
}

type waiter struct {
	ctx    context.Context
	misses []miss
	done   chan error
}

// fetch returns when the snapshots hold all the values. It consumes the slice.
func (m *Machine) fetch(ctx context.Context, misses []miss) error {
	for {
		if misses = slices.DeleteFunc(misses, miss.fetched); len(misses) == 0 {
			return nil
		}
		w := &waiter{ctx, misses, make(chan error, 1)}
		if m.queue.join(w) {
			go m.serve()
		}
		select {
		case err := <-w.done:
			if err != nil {
				return fmt.Errorf("fetch state: %w", err)
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// join reports whether the queue needs someone to serve it.
func (q *queue) join(w *waiter) (first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiters = append(q.waiters, w)
	first, q.serving = !q.serving, true
	return first
}

func (q *queue) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiters)
}

// take empties the queue. If that yields nobody, its server must stop.
func (q *queue) take() []*waiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiters := slices.DeleteFunc(q.waiters, func(w *waiter) bool { return w.ctx.Err() != nil })
	q.waiters, q.serving = nil, len(waiters) > 0
	return waiters
}

func (m *Machine) serve() {
	for {
		for start, before := time.Now(), -1; time.Since(start) < longestWait; time.Sleep(quietPeriod) {
			now := m.queue.len()
			if now == before && (now == 0 || m.busy.Load() == 0) {
				break
			}
			before = now
		}
		waiters := m.queue.take()
		if len(waiters) == 0 {
			return
		}
		m.answer(waiters)
	}
}

// answer makes one round for the waiters, which ends early if all of them leave.
func (m *Machine) answer(waiters []*waiter) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(waiters[0].ctx))
	defer cancel()
	var gone atomic.Int64
	wanted, seen := map[*snapshot][]key{}, map[miss]bool{}
	for _, w := range waiters {
		defer context.AfterFunc(w.ctx, func() {
			if gone.Add(1) == int64(len(waiters)) {
				cancel()
			}
		})()
		for _, need := range w.misses {
			if !seen[need] && !need.fetched() {
				seen[need], wanted[need.from] = true, append(wanted[need.from], need.key)
			}
		}
	}

	failures := m.round(ctx, wanted)
	for _, w := range waiters {
		var err error
		for _, need := range w.misses {
			if err == nil && !need.fetched() {
				err = failures[need.from]
			}
		}
		w.done <- err
	}
}
