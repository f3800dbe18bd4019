package server

import (
	"fmt"
	"maps"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/tools"
)

const (
	// groupEndpoint counts every request that is not a REST operation.
	groupEndpoint tools.Group = "endpoint"

	window = time.Minute

	// maxWindows bounds the limiter's memory. While that many are open, newcomers
	// share one allowance: a flood of addresses can neither grow the table nor
	// push out the counts that are in it.
	maxWindows = 100_000
)

// Limits are the requests that one client may make in a minute, by group. Zero
// is no limit.
type Limits map[tools.Group]int

// ParseLimits applies entries such as "quote=10" to the defaults.
func ParseLimits(entries []string) (Limits, error) {
	limits := Limits{groupEndpoint: 120, tools.GroupRead: 120, tools.GroupQuote: 60, tools.GroupSwap: 30}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		group := tools.Group(strings.ToLower(strings.TrimSpace(name)))
		n, err := strconv.Atoi(strings.TrimSpace(value))
		if _, known := limits[group]; !known || err != nil || n < 0 {
			return nil, fmt.Errorf("limit %q must be endpoint, read, quote or swap, then = and a whole number", text.Sanitize(entry, 60))
		}
		limits[group] = n
	}
	return limits, nil
}

// limiter counts requests in windows that open with a client's first request.
// Unlike a token bucket, that admits exactly the stated number in the minute.
type limiter struct {
	limits Limits

	mu      sync.Mutex
	windows map[allowance]usage
	swept   time.Time
}

type allowance struct {
	client netip.Addr
	group  tools.Group
}

type usage struct {
	until time.Time
	count int
}

func newLimiter(limits Limits) *limiter {
	return &limiter{limits: limits, windows: map[allowance]usage{}}
}

// take counts a request and returns zero, or returns how long the client must wait.
func (l *limiter) take(client netip.Addr, group tools.Group, now time.Time) time.Duration {
	limit := l.limits[group]
	if limit == 0 {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) >= window/4 {
		maps.DeleteFunc(l.windows, func(_ allowance, u usage) bool { return !now.Before(u.until) })
		l.swept = now
	}
	key := allowance{client, group}
	if _, known := l.windows[key]; !known && len(l.windows) >= maxWindows {
		key.client = netip.Addr{}
	}
	u := l.windows[key]
	if !now.Before(u.until) {
		u = usage{until: now.Add(window)}
	}
	if u.count >= limit {
		return u.until.Sub(now)
	}
	u.count++
	l.windows[key] = u
	return 0
}
