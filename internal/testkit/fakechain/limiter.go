package fakechain

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// RateLimit is a token bucket of units. A request costs one, and each further call of a batch PerCall.
type RateLimit struct {
	Rate, Burst, PerCall float64
	// Lockout is how long everything is refused after an excess. Zero refuses only the excess.
	Lockout time.Duration
	// RetryAfter says in a header when the lockout ends.
	RetryAfter bool
	// Latency delays every request.
	Latency time.Duration
}

// OfficialLimit models Robinhood Chain's public endpoint, from its users' reports.
func OfficialLimit() RateLimit {
	return RateLimit{Rate: 10, Burst: 150, PerCall: 0.6, Lockout: time.Minute, Latency: 200 * time.Millisecond}
}

// Usage is the traffic that has reached a Limiter.
type Usage struct {
	// Requests includes those Refused, and Units does not.
	Requests, Refused, Lockouts int
	Units                       float64
}

// Limiter puts a rate limit before any JSON-RPC handler. It is an http.Handler,
// and an http.RoundTripper for use without sockets, as on a virtual clock.
type Limiter struct {
	next  http.Handler
	limit RateLimit

	mu          sync.Mutex
	bucket      *rate.Limiter
	lockedUntil time.Time
	usage       Usage
}

// tokensPerUnit lets a bucket of whole tokens count fractions of a unit.
const tokensPerUnit = 100

// NewLimiter starts with a full bucket.
func NewLimiter(next http.Handler, limit RateLimit) *Limiter {
	return &Limiter{next: next, limit: limit, bucket: rate.NewLimiter(rate.Limit(limit.Rate*tokensPerUnit), int(limit.Burst*tokensPerUnit))}
}

// Usage returns the traffic so far.
func (l *Limiter) Usage() Usage {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.usage
}

func (l *Limiter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the handler reports a broken request
	calls, _, _ := readCalls(bytes.NewReader(body))
	admitted, lockout := l.admit(1 + l.limit.PerCall*float64(max(len(calls)-1, 0)))
	select {
	case <-time.After(l.limit.Latency):
	case <-r.Context().Done():
		return
	}
	if admitted {
		passed := r.Clone(r.Context())
		passed.Body = io.NopCloser(bytes.NewReader(body))
		l.next.ServeHTTP(w, passed)
		return
	}
	if l.limit.RetryAfter {
		w.Header().Set("Retry-After", strconv.Itoa(int(lockout/time.Second)+1))
	}
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = w.Write(appendJSON(nil, map[string]any{"jsonrpc": "2.0", "error": OfficialWords.throttle()})) // the client has left
}

// admit charges a request, or says how much of a lockout is left.
func (l *Limiter) admit(units float64) (admitted bool, lockout time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.usage.Requests++
	if !now.Before(l.lockedUntil) {
		if l.bucket.AllowN(now, int(units*tokensPerUnit+0.5)) {
			l.usage.Units += units
			return true, 0
		}
		if l.lockedUntil = now.Add(l.limit.Lockout); l.limit.Lockout > 0 {
			l.usage.Lockouts++
		}
	}
	l.usage.Refused++
	return false, l.lockedUntil.Sub(now)
}

// RoundTrip answers a request in process.
func (l *Limiter) RoundTrip(r *http.Request) (response *http.Response, err error) {
	defer r.Body.Close()
	defer func() {
		cause := recover()
		if abort, _ := cause.(error); errors.Is(abort, http.ErrAbortHandler) {
			err = cmp.Or(r.Context().Err(), errReset)
		} else if cause != nil {
			panic(cause)
		}
	}()
	recorder := httptest.NewRecorder()
	if l.ServeHTTP(recorder, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return recorder.Result(), nil
}
