package earnings

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hookline/hookline/uniswap"
)

// A swap's time may be a minute off, so points closer than this are told apart by blocks.
const exactSeconds = 600

type point struct {
	Place
	value float64
	// ofInput marks the ratio of a fee that was taken from the input.
	ofInput bool
}

func (s *Sample) pointAt(p Place) point { return point{p, s.ratio(), s.Kept[1-side(s.ZeroForOne)] > 0} }

// curve joins its points by fees that move evenly, and is level beyond them.
type curve []point

func (c curve) at(p Place) float64 {
	next := sort.Search(len(c), func(i int) bool { return c[i].compare(p) > 0 })
	a, b := c[max(next-1, 0)], c[min(next, len(c)-1)]
	gone, whole := p.Time-a.Time, b.Time-a.Time
	if whole < exactSeconds && p.Block != 0 {
		gone, whole = p.Block-a.Block, b.Block-a.Block
	}
	if whole == 0 {
		return a.value
	}
	between := func(from, to float64) float64 { return from + (to-from)*min(max(float64(gone)/float64(whole), 0), 1) }
	if (a.ofInput || b.ofInput) && min(a.value, b.value) >= 0 {
		fee := between(a.value/(1+a.value), b.value/(1+b.value))
		return fee / (1 - fee)
	}
	return between(a.value, b.value)
}

// curveOf joins one direction's trades with the probes. A probe has one figure for
// both directions and all sizes, so a trade beside it says what it means for these.
func curveOf(hook uniswap.Flags, trades, probes []Sample) (c curve) {
	for _, s := range trades {
		c = append(c, s.pointAt(s.Place))
	}
	for _, p := range probes {
		near := around(trades, p.Place)
		switch i := slices.IndexFunc(near[:], p.allows); {
		case i >= 0:
			c = append(c, near[i].pointAt(p.Place))
		case p.Least < p.Take/2-rounding: // it is only a ceiling
		case hook&uniswap.AfterSwapReturnDelta == 0 && p.Take < 1: // it can only take from the input
			c = append(c, point{p.Place, p.Take / (1 - p.Take), true})
		default:
			c = append(c, point{p.Place, p.Take, false})
		}
	}
	slices.SortFunc(c, func(a, b point) int { return cmp.Compare(a.compare(b.Place), 0) })
	return c
}

// rounding is that of a verdict, to whole basis points.
const rounding = 1e-4

// allows reports whether a trade paid a take that this probe found.
func (s Sample) allows(trade *Sample) bool {
	return trade != nil && s.Least-rounding <= trade.Take && trade.Take <= s.Take+rounding
}

// around returns the samples just before and just after a place. Either may be nil.
func around(samples []Sample, p Place) (near [2]*Sample) {
	next := sort.Search(len(samples), func(i int) bool { return samples[i].compare(p) > 0 })
	if next > 0 {
		near[0] = &samples[next-1]
	}
	if next < len(samples) {
		near[1] = &samples[next]
	}
	return near
}
