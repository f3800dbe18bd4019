package report

import (
	"fmt"
	"math"

	"github.com/hookline/hookline/store"
)

// Earnings words what a hook kept. A plus means that swaps with an unknown take come on top.
func Earnings(a store.Activity) string {
	switch {
	case a.TakeUSD == nil:
		return "unknown"
	case a.UnknownTakeSwaps > 0:
		return USD(a.TakeUSD) + "+"
	}
	return USD(a.TakeUSD)
}

// Audited says how much of the earnings is exact. Only all of them make 100%.
func Audited(a store.Activity) string {
	if a.TakeUSD == nil || a.AuditedTakeUSD == nil || *a.TakeUSD == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", math.Floor(100*min(max(*a.AuditedTakeUSD / *a.TakeUSD, 0), 1)+1e-9))
}
