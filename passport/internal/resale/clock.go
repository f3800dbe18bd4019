package resale

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hookline/hookline/internal/evm"
)

const (
	day = 24 * time.Hour
	// blockTime is the chain's, and parentBlockTime that of the chain whose height NUMBER gives on Nitro.
	blockTime       = 100 * time.Millisecond
	parentBlockTime = 12 * time.Second
)

// moments are the times after a purchase at which a sale is tried. The last are
// whole weeks, so that a market with opening hours is as open then as it is now.
var moments = []time.Duration{
	0, blockTime, time.Minute, 5 * time.Minute, 20 * time.Minute, time.Hour, 6 * time.Hour,
	day, 3 * day, 7 * day, 28 * day, 91 * day, 364 * day,
}

// firstWeek is the index of the first of those.
var firstWeek = slices.Index(moments, 7*day)

// After returns a fork in which time has passed, and nothing else has happened.
func After(state *evm.State, d time.Duration) *evm.State {
	later, step := state.Fork(), blockTime
	if state.Nitro() {
		step = parentBlockTime
	}
	later.Block.Time += uint64(d / time.Second)
	later.Block.Height += uint64(d / blockTime)
	later.Block.Number += uint64(d / step)
	return later
}

// firstMoment finds the first block at which something holds that does at to, and not at from.
func firstMoment(from, to time.Duration, holds func(time.Duration) bool) time.Duration {
	for to-from > blockTime {
		if middle := (from + (to-from)/2).Truncate(blockTime); holds(middle) {
			to = middle
		} else {
			from = middle
		}
	}
	return to
}

// length spells a time that has passed by the state's clock, or if that alone does not make it hold, in blocks.
func length(state *evm.State, d time.Duration, holds func(*evm.State) bool) string {
	clockOnly := state.Fork()
	if clockOnly.Block.Time += uint64(d / time.Second); holds(clockOnly) {
		return span(d)
	}
	blocks := count(float64(d/blockTime), "block")
	if d < time.Second {
		return blocks
	}
	return fmt.Sprintf("%s (about %s)", blocks, roughly(d))
}

// span spells a duration, as in "10 minutes (600 seconds)".
func span(d time.Duration) string {
	if d < time.Minute || d > day {
		return roughly(d)
	}
	return fmt.Sprintf("%s (%.0f seconds)", roughly(d), d.Seconds())
}

func roughly(d time.Duration) string {
	switch {
	case d >= day:
		return count(d.Hours()/24, "day")
	case d >= time.Hour:
		return count(d.Hours(), "hour")
	case d >= time.Minute:
		return count(d.Minutes(), "minute")
	}
	return count(d.Seconds(), "second")
}

func count(n float64, unit string) string {
	if n = math.Round(n*10) / 10; n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%.10g %s", n, unit)
}
