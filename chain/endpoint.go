package chain

import (
	"math/rand/v2"
	"net/url"
	"sync"
	"time"

	"github.com/hookline/hookline/chain/internal/adapt"
	"github.com/hookline/hookline/chain/internal/refusal"
)

const (
	maxPause = 30 * time.Second
	// An endpoint that failed is passed over for minBench, doubling to maxBench.
	minBench = 2 * time.Second
	maxBench = 5 * time.Minute
)

// endpoint is one URL and all that has been learnt about it.
type endpoint struct {
	url, name string
	redactor
	timescale
	// Each is a semaphore. Only one goroutine at a time checks the chain id.
	foregroundSlots, checking chan struct{}
	limitKey                  string
	logsOnly                  bool // see Profile.LogURLs

	mu         sync.Mutex
	stats      EndpointStats
	chainID    uint64 // zero until checked
	head       uint64
	overrides  support
	methods    map[string]*methodRecord
	batches    batchLimits
	jobs       map[string]JobStats
	limit      *adapt.Limit
	queue      *adapt.Queue
	queueMoved chan struct{} // closed and replaced whenever the queue changes
	throttles  int           // in a row
	holdUntil  time.Time     // the endpoint's Retry-After, which binds every call
	quietUntil time.Time     // our own pause after a throttle, which binds background calls
	callHealth health
	logHealth  health // apart, because some endpoints serve calls and no logs
	logLimits
	headWatch
}

// support says whether an endpoint has a feature.
type support uint8

const (
	untested support = iota
	supported
	unsupported
)

type health struct {
	failures     int // in a row
	benchedUntil time.Time
}

func newEndpoint(u *url.URL, opts Options, statedLimit float64, learnt map[string]adapt.Learnt) *endpoint {
	e := &endpoint{
		url: u.String(), name: u.Host, redactor: newRedactor(u), timescale: timescale(opts.Backoff),
		foregroundSlots: make(chan struct{}, foregroundConcurrency),
		limitKey:        limitKey(u),
		jobs:            map[string]JobStats{},
		queueMoved:      make(chan struct{}),
		checking:        make(chan struct{}, 1),
		methods:         map[string]*methodRecord{},
		batches:         batchLimits{ceiling: adapt.NewCeiling(maxBatch)},
	}
	e.limit = adapt.NewLimit(e.scale(time.Second), statedLimit, learnt[e.limitKey])
	e.queue = adapt.NewQueue(e.limit, opts.Concurrency)
	return e
}

// locked runs f with the endpoint's state to itself.
func (e *endpoint) locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

func (e *endpoint) lastHead() uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.head
}

func (e *endpoint) health(logs bool) *health {
	if logs {
		return &e.logHealth
	}
	return &e.callHealth
}

// record counts a request and learns the rate limit from its outcome. It says
// whether what is known of the limit has changed.
func (e *endpoint) record(sent time.Time, calls int, f *fault) (learnt bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now, before := time.Now(), e.limit.Learnt
	e.stats.Requests++
	e.stats.Calls += uint64(calls)
	if f != nil && f.retryAfter > 0 {
		if until := now.Add(e.scale(f.retryAfter)); until.After(e.holdUntil) {
			e.holdUntil = until
		}
	}
	if f != nil && f.Kind == refusal.Throttle {
		e.stats.Throttles++
		e.limit.Throttled(now, e.scale(f.retryAfter))
		if now.After(e.quietUntil) {
			e.throttles++
			e.quietUntil = now.Add(e.pause(e.throttles))
		}
		return e.limit.Learnt != before
	}
	if f != nil {
		e.stats.Errors++
	}
	e.throttles = 0
	e.limit.Served(now, sent, adapt.Units(calls))
	return e.limit.Learnt != before
}

// judge benches an endpoint that failed, so that calls prefer another for a while.
func (e *endpoint) judge(logs bool, f *fault) {
	e.mu.Lock()
	defer e.mu.Unlock()
	h := e.health(logs)
	if f == nil {
		*h, e.stats.Failure = health{}, ""
		return
	}
	bench := minBench << min(h.failures, 10)
	switch f.Kind {
	case refusal.Unreachable:
		bench = max(bench, f.lasted*4) // finding out again will take as long
		if !f.timedOut {
			e.chainID = 0 // whatever comes back on this address may be another node
		}
	case refusal.Unsupported:
		if !logs {
			return
		}
		bench = maxBench
	case refusal.Unknown, refusal.Broken, refusal.Timeout, refusal.Denied:
	case refusal.Throttle:
		e.stats.Failure = f.message
		return
	default:
		return
	}
	e.stats.Failure = f.message
	h.failures++
	h.benchedUntil = time.Now().Add(e.scale(min(bench, maxBench)))
}

// restLeft is how long a throttle still keeps a caller away. The lock must be held.
func (e *endpoint) restLeft(background bool) time.Duration {
	rest := time.Until(e.holdUntil)
	if background {
		rest = max(rest, time.Until(e.quietUntil))
	}
	return max(rest, 0)
}

// timescale is Options.Backoff, with which every pause scales.
type timescale time.Duration

func (t timescale) scale(d time.Duration) time.Duration {
	return time.Duration(float64(d) * float64(t) / float64(defaultBackoff))
}

// pause is the wait after so many failures in a row. Its jitter keeps callers
// that failed together from returning together.
func (t timescale) pause(failures int) time.Duration {
	full := t.scale(min(defaultBackoff<<min(failures-1, 10), maxPause))
	return full - rand.N(full/4+1)
}
