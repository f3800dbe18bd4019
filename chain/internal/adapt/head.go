package adapt

import (
	"cmp"
	"time"
)

const (
	// An endpoint is live while its head gains minBlockRate blocks a second, measured over liveWindow or more.
	liveWindow   = 2 * time.Second
	minBlockRate = 2
	// maxLag is how far, in block time, a live endpoint may be behind. Healthy
	// ones have been seen eight blocks apart, and timestamps are whole seconds.
	maxLag = 2 * time.Second
)

// Head follows one endpoint's latest block. The zero value has seen none.
type Head struct {
	Number uint64
	Time   time.Time
	// Seen is when the endpoint last showed its head, and Moved when that was a new one.
	Seen, Moved time.Time
	live        bool

	windowStart  time.Time
	windowNumber uint64
}

// Saw records the endpoint's latest block.
func (h *Head) Saw(now time.Time, number uint64, blockTime time.Time) {
	if number != h.Number || h.Seen.IsZero() {
		h.Moved = now
	}
	h.Number, h.Time, h.Seen = number, blockTime, now
	if elapsed := now.Sub(h.windowStart); elapsed >= liveWindow {
		h.live = float64(number)-float64(h.windowNumber) >= minBlockRate*elapsed.Seconds()
		h.windowStart, h.windowNumber = now, number
	}
}

// Current says whether the endpoint is plainly at the chain's head, so that no
// other need be asked. On a chain that makes blocks on demand it never is.
func (h *Head) Current(now time.Time) bool {
	return h.live && now.Truncate(time.Second).Sub(h.Time).Abs() <= maxLag
}

// Trails says whether the other endpoint knows a later state. One that has not
// been seen to move gets no allowance: a single block may have moved a price.
func (h *Head) Trails(other Head) bool {
	if h.live {
		return other.Time.Sub(h.Time) > maxLag
	}
	return cmp.Or(h.Time.Compare(other.Time), cmp.Compare(h.Number, other.Number)) < 0
}

// StandsStill says whether the head has been seen not to move.
func (h *Head) StandsStill() bool { return h.Seen.Sub(h.Moved) >= liveWindow }
