package pricing

import "math"

const (
	// A feed that has not moved for stoppedAfter hours may have closed, as those of
	// shares do at weekends. After deadAfter hours it says nothing of the present.
	stoppedAfter = 6
	deadAfter    = 96
)

// Feed is an answer of a token's price feed. The zero value bounds nothing.
type Feed struct {
	USD float64
	// The feed took this price in UpdatedHour, and still gave it in ReadHour.
	UpdatedHour, ReadHour int64
}

// Distance is the hours between one and the time for which the answer stood.
func (f Feed) Distance(hour int64) int64 {
	return max(0, f.UpdatedHour-hour, hour-min(f.ReadHour, f.UpdatedHour+deadAfter))
}

// Allows reports whether a price in that hour is believable: within 10% of the
// feed's, or 25% of a stopped feed's, and more with the root of the distance.
func (f Feed) Allows(usd float64, hour int64) bool {
	band := 0.1
	if hour-f.UpdatedHour > stoppedAfter {
		band = 0.25
	}
	return f.USD == 0 || apart(usd, f.USD) <= 1+band+0.03*math.Sqrt(float64(f.Distance(hour)))
}
