package adapt

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// Rates are in units a second, and times in seconds.
const (
	// officialRate and officialBurst describe the official endpoint's token
	// bucket, which holds 15 s of its rate. One refusal cannot tell a rate from
	// a burst, so an unknown limit is taken to be of this shape, and no lower.
	officialRate  = 10
	officialBurst = 15
	minRate       = 2

	// A lockout is a refusal of everything that lasts, or is announced to last, this long.
	lockout = 3
	// The official endpoint throttles one request in seventy at any rate. So it
	// takes this many of the last 16 to show a limit, or of the last 32 to lower a ceiling.
	throttlesToLimit = 3
	throttlesToLower = 8
	cut              = 0.8

	// A rate under the ceiling is held, then raised in steps while it is in use.
	firstHold   = 60
	refusedHold = 24 * 3600
	loweredHold = 7 * 24 * 3600
	step        = 30
	rise        = 1.5
	risesToFree = 10 // in a row, after which the limit is taken to be gone

	trafficMemory = 300
)

// Units is what a request of so many calls costs, as the official endpoint
// counts: it holds ten requests a second, or a hundred calls every six.
func Units(calls int) float64 { return 1 + 0.6*float64(calls-1) }

// Learnt is what is known of a rate limit, and worth keeping across restarts.
type Learnt struct {
	// Rate is the limit that requests stay under. Zero is none.
	Rate float64 `json:"unitsPerSecond"`
	// Ceiling is a limit that was stated, or that cost a lockout. Rate never rises past it.
	Ceiling float64 `json:"ceiling,omitempty"`
	// HoldUntil is when Rate may rise.
	HoldUntil time.Time `json:"holdUntil,omitzero"`
}

// Limit infers an endpoint's rate limit from its throttles. Until it throttles
// there is none. A limit that locks clients out is learnt once and never tested
// again. One that only refuses the excess costs a quote no more than a retry,
// so a guess at it is raised until it is refused.
type Limit struct {
	Learnt
	second time.Duration
	served []traffic // oldest first
	recent uint32    // a bit for each of the last requests, set if it was throttled
	rises  int

	// The present run of throttles: when it began, and whether it has lowered the rate.
	refusedSince time.Time
	lowered      bool
}

// traffic is the units served in the second that began at a time.
type traffic struct {
	at    time.Time
	units float64
}

// NewLimit starts from what an earlier run learnt, unless another limit has been
// stated since. Either may be zero. Tests shorten the second.
func NewLimit(second time.Duration, stated float64, learnt Learnt) *Limit {
	if stated > 0 && learnt.Ceiling != stated || learnt.Rate < minRate {
		learnt = Learnt{Rate: stated, Ceiling: stated}
	}
	return &Limit{Learnt: learnt, second: second}
}

// Served records a request that was not throttled, and when it was sent.
func (l *Limit) Served(now, sent time.Time, units float64) {
	l.recent <<= 1
	if !sent.Before(l.refusedSince) { // else it was in flight beside the throttles
		l.refusedSince, l.lowered = time.Time{}, false
	}
	if n := len(l.served); n == 0 || now.Sub(l.served[n-1].at) >= l.second {
		l.served = append(l.served[max(n-trafficMemory, 0):], traffic{at: now})
	}
	l.served[len(l.served)-1].units += units

	if l.Rate == l.Ceiling || now.Before(l.HoldUntil) || !l.inUse(now) {
		return
	}
	l.Rate, l.HoldUntil = l.Rate*rise, now.Add(step*l.second)
	if l.rises++; l.Ceiling > 0 {
		l.Rate = min(l.Rate, l.Ceiling)
	} else if l.rises >= risesToFree {
		l.Learnt, l.rises = Learnt{}, 0
	}
}

// Throttled records a throttle, and how long the endpoint asked to be left alone.
func (l *Limit) Throttled(now time.Time, retryAfter time.Duration) {
	l.recent = l.recent<<1 | 1
	if l.refusedSince.IsZero() {
		l.refusedSince = now
	}
	lockedOut := max(retryAfter, now.Sub(l.refusedSince)) >= lockout*l.second
	frequent := bits.OnesCount16(uint16(l.recent)) >= throttlesToLimit
	if l.Ceiling > 0 {
		frequent = bits.OnesCount32(l.recent) >= throttlesToLower
	}
	// An outage, or another client's excess, says nothing about our own rate.
	if !l.lowered && (frequent && l.inUse(l.refusedSince) || lockedOut && l.provoked()) {
		l.lower(now)
	}
	if l.lowered && lockedOut && l.Ceiling == 0 {
		l.Ceiling = l.Rate
	}
}

func (l *Limit) lower(now time.Time) {
	hold := firstHold
	switch {
	case l.Ceiling > 0:
		hold = loweredHold
	case l.rises > 0:
		hold = refusedHold
	}
	if estimate := l.estimate(l.refusedSince); l.Rate == 0 {
		l.Rate = max(estimate, officialRate)
	} else {
		l.Rate = max(min(estimate, l.Rate*cut), l.Rate/2, min(l.Rate, minRate))
	}
	l.HoldUntil, l.rises, l.recent, l.lowered = now.Add(time.Duration(hold)*l.second), 0, 0, true
}

// inUse says whether the traffic up to a time was heavy enough to test the limit.
func (l *Limit) inUse(until time.Time) bool {
	return l.unitsSince(until.Add(-5*l.second)) >= 2*cmp.Or(l.Rate, officialRate)
}

// provoked also counts one sudden burst, which is all that a small bucket serves before a lockout.
func (l *Limit) provoked() bool {
	return l.inUse(l.refusedSince) || l.unitsSince(l.refusedSince.Add(-2*l.second)) >= queueShare*cmp.Or(l.Rate, officialRate)
}

func (l *Limit) unitsSince(since time.Time) (units float64) {
	for _, t := range slices.Backward(l.served) {
		if t.at.Before(since) {
			break
		}
		units += t.units
	}
	return units
}

// estimate is the lowest rate at which a bucket of the official shape could have
// served the traffic up to a time.
func (l *Limit) estimate(until time.Time) (rate float64) {
	var units float64
	for _, t := range slices.Backward(l.served) {
		units += t.units
		seconds := float64(max(until.Sub(t.at), 0)) / float64(l.second)
		rate = max(rate, units/(seconds+officialBurst))
	}
	return rate
}
