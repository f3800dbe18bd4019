// Package report puts what the index knows into words and tables, the same for
// the terminal, the demo and the explorer.
package report

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/store"
)

// maxName is the most characters shown of a stranger's name for a hook.
const maxName = 48

// Count groups a number's digits.
func Count[T int | int64 | uint64](n T) string { return humanize.Comma(int64(n)) }

// Plural is a count and its noun, as in "1 swap" and "2,000 swaps".
func Plural[T int | int64 | uint64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// USD rounds an estimate to what it is good for. Nil is unpriced, which is not zero.
func USD(usd *float64) string {
	switch {
	case usd == nil:
		return "unpriced"
	case *usd == 0:
		return "$0"
	case *usd < 0: // a hook may give more than it keeps
		return "-" + USD(new(-*usd))
	case *usd < 0.01:
		return "<$0.01"
	case *usd < 99.995:
		return fmt.Sprintf("$%.2f", *usd)
	case *usd < 999_999.5:
		return "$" + Count(int64(*usd+0.5))
	case *usd < 999_995_000:
		return fmt.Sprintf("$%.2fM", *usd/1e6)
	case *usd < 1e12:
		return fmt.Sprintf("$%.2fB", *usd/1e9)
	}
	return fmt.Sprintf("$%.2e", *usd)
}

// Price keeps five digits that count, however small it is.
func Price(price float64) string {
	if price >= 1e12 || price < 1e-12 {
		return strconv.FormatFloat(price, 'e', 2, 64)
	}
	const roundsUp = 1.000005 // 0.999996 has as many digits as 1
	return strconv.FormatFloat(price, 'f', max(0, 4-int(math.Floor(math.Log10(price*roundsUp)))), 64)
}

// Volume is an activity's dollars, with a plus if unpriced swaps come on top.
func Volume(a store.Activity) string {
	if a.VolumeUSD != nil && *a.VolumeUSD > 0 && a.UnpricedSwaps > 0 {
		return USD(a.VolumeUSD) + "+"
	}
	return USD(a.VolumeUSD)
}

// Percent spells basis points.
func Percent(bps int) string { return strconv.FormatFloat(float64(bps)/100, 'f', -1, 64) + "%" }

// Time spells a Unix time to the second.
func Time(unix uint64) string { return time.Unix(int64(unix), 0).UTC().Format(time.DateTime) + " UTC" }

// Span spells a length of time as --history takes it.
func Span(d time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d > 0 && d%unit.size == 0 {
			return fmt.Sprint(int64(d/unit.size), unit.name)
		}
	}
	return d.String()
}

// Fact is a labelled line. Its value is sanitised, and Link, if set, is a web address about it.
type Fact struct{ Label, Value, Link string }
