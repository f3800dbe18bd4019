package chain

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// fault is why an endpoint gave no usable answer.
type fault struct {
	refusal.Refusal
	endpoint string
	message  string // free of keys, and safe to show

	retryAfter time.Duration
	lasted     time.Duration
	timedOut   bool // our own timeout, which says nothing about the request's size
	whole      bool // the request failed as a whole, not call by call
	null       bool // the answer was null
	wrongChain bool
	stuck      bool // the endpoint trails another
	futile     bool // the endpoint has never answered such a call, and has often been asked
	// adapted is set by an attempt that has changed what the next one will ask,
	// or has done part of the work. Such a failure is progress.
	adapted bool
}

func (f *fault) Error() string { return f.endpoint + ": " + f.message }

func (e *endpoint) fault(kind refusal.Kind, format string, args ...any) *fault {
	return &fault{Refusal: refusal.Refusal{Kind: kind}, endpoint: e.name, message: e.clean(fmt.Sprintf(format, args...))}
}

// worse picks the fault that should decide the reaction to a request, either of which may be nil.
func worse(a, b *fault) *fault {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if b.urgency() > a.urgency() {
		return b
	}
	return a
}

func (f *fault) urgency() int {
	switch {
	case f.Kind == refusal.Batch:
		return 3
	case f.Kind == refusal.Throttle:
		return 2
	case f.null:
		return 0
	}
	return 1
}

// tries is how often one endpoint may fail in this way before a call gives up
// on it. With the default backoff, a foreground call's five tries take three
// seconds and a background call's twelve take about three minutes.
func (f *fault) tries(background bool) int {
	foreground, patient := 5, 12
	switch f.Kind {
	case refusal.Unsupported, refusal.Invalid, refusal.Selectors:
		return 1
	case refusal.Pruned, refusal.Results, refusal.Range:
		return 3 // a balancer may have a better node
	case refusal.Denied, refusal.Unknown:
		foreground, patient = 3, 7
	case refusal.Behind:
		foreground, patient = 7, 12
	case refusal.Throttle:
		foreground, patient = 8, 30
	}
	if background {
		return patient
	}
	return foreground
}
