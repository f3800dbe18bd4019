package adapt

import (
	"math"
	"math/bits"
	"time"
)

// Rates are in requests a second, and times in seconds.
const (
	// SharedRate is under the ten requests a second that the official endpoint is reported to hold.
	SharedRate = 7
	minRate    = 2
	// share is how much of the rate at which throttling began background work
	// may take. The rest is for quotes, which another process may be making.
	share = 0.6
	// callCost is what each further call of a batch counts for: the official
	// endpoint holds a hundred every six seconds.
	callCost = 0.6
	// Three throttles in sixteen requests are a limit, or two with Retry-After.
	// Fewer are noise, which the official endpoint makes at any rate.
	throttlesInLimit = 3

	burst  = 2  // how far background work may run ahead of its rate
	memory = 10 // over which traffic is measured

	// Just under a limit, background requests take every free place without being
	// throttled themselves, and quotes starve unseen. So the rate does not creep
	// up. It holds for a long time, then climbs in large steps until it is refused.
	firstHold   = 60
	longestHold = 3600
	step        = 30
	rise        = 1.5
	risesToFree = 10 // in a row, after which the limit is taken to be gone
)

// Pace spaces background requests under a rate limit that it infers from
// throttles. Until an endpoint throttles there is no limit.
type Pace struct {
	second  time.Duration
	rate    float64   // zero is unlimited
	due     time.Time // when the requests booked so far will have been paid for
	changed time.Time
	hold    time.Duration
	rises   int
	recent  uint16 // a bit for each of the last requests, set if it was throttled

	traffic  float64 // cost served, fading over memory
	measured time.Time
}

// NewPace starts at a rate, or with no limit if it is zero. Tests shorten the second.
func NewPace(second time.Duration, rate float64) *Pace {
	return &Pace{second: second, rate: rate, hold: firstHold * second}
}

// Limited says whether background requests are being spaced.
func (p *Pace) Limited() bool { return p.rate != 0 }

// Book reserves a background request of so many calls, and returns how long it must wait.
func (p *Pace) Book(now time.Time, calls int) time.Duration {
	if p.rate == 0 {
		return 0
	}
	start := later(p.due, now.Add(-burst*p.second))
	p.due = start.Add(p.seconds(cost(calls) / p.rate))
	return max(start.Sub(now), 0)
}

// Yield makes background work give way to a foreground request, which never
// waits. It gives way by a second at most, so that it cannot starve.
func (p *Pace) Yield(now time.Time, calls int) {
	if before, most := p.due, now.Add(p.second); p.rate != 0 && before.Before(most) {
		if p.Book(now, calls); p.due.After(most) {
			p.due = most
		}
	}
}

// Served records a request that was not throttled.
func (p *Pace) Served(now time.Time, calls int) {
	p.recent <<= 1
	p.fade(now)
	p.traffic += cost(calls)
	if p.changed.IsZero() {
		p.changed = now
	}
	wait := step * p.second
	if p.rises == 0 {
		wait = p.hold
	}
	// A rate that is not being used has not been tested.
	if p.rate == 0 || now.Sub(p.changed) < wait || p.traffic/memory < p.rate/2 {
		return
	}
	p.rate, p.changed = p.rate*rise, now
	if p.rises++; p.rises >= risesToFree {
		p.rate = 0
	}
}

// Throttled records a throttle.
func (p *Pace) Throttled(now time.Time, retryAfter bool) {
	p.recent = p.recent<<1 | 1
	if n := bits.OnesCount16(p.recent); n < throttlesInLimit && (n < 2 || !retryAfter) {
		return
	}
	if p.rate != 0 && now.Sub(p.changed) < p.second {
		return // the requests in flight all hit the same limit
	}
	p.fade(now)
	switch {
	case p.rate == 0:
		p.rate = max(p.traffic/memory*share, SharedRate)
	case p.rises > 0:
		held := p.rate / math.Pow(rise, float64(p.rises))
		p.rate, p.hold = max(p.rate/rise*share, held), min(p.hold*4, longestHold*p.second)
	default:
		p.rate, p.hold = max(p.rate*share, minRate), firstHold*p.second
	}
	p.changed, p.rises, p.recent, p.due = now, 0, 0, later(p.due, now)
}

func (p *Pace) fade(now time.Time) {
	p.traffic /= 1 + float64(max(now.Sub(p.measured), 0))/float64(memory*p.second)
	p.measured = now
}

func (p *Pace) seconds(n float64) time.Duration { return time.Duration(n * float64(p.second)) }

func cost(calls int) float64 { return 1 + callCost*float64(calls-1) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
