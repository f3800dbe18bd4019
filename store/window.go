package store

import (
	"math"
	"time"

	"github.com/hookline/hookline/internal/index"
)

// Window is a span of time that ends at the newest indexed block.
type Window string

// The windows that hooks are ranked over.
const (
	LastHour Window = "1h"
	LastDay  Window = "24h"
	LastWeek Window = "7d"
	AllTime  Window = "all"
)

// Windows lists them, the default first.
var Windows = []Window{LastDay, LastHour, LastWeek, AllTime}

var spans = map[Window]time.Duration{LastHour: time.Hour, LastDay: 24 * time.Hour, LastWeek: 7 * 24 * time.Hour}

// Span is the window's length, and 0 for AllTime.
func (w Window) Span() time.Duration { return spans[w] }

// Start is the Unix time after which a window that ends at another lies. For
// AllTime it is before any.
func (w Window) Start(end int64) int64 {
	if w == AllTime {
		return math.MinInt32 * index.SecondsPerHour
	}
	return end - int64(w.Span().Seconds())
}
