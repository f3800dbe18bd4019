// Package earnings works out what a hook kept of a pool's swaps, which their logs
// do not show. An audited swap counts as it was replayed, and any other goes by the
// audits and probes around it. The package does no I/O, and knows no dollars.
package earnings

import (
	"math"

	"github.com/hookline/hookline/uniswap"
)

// Amounts has a figure for currency0 and one for currency1.
type Amounts [2]float64

func (a Amounts) plus(b Amounts) Amounts  { return Amounts{a[0] + b[0], a[1] + b[1]} }
func (a Amounts) minus(b Amounts) Amounts { return a.plus(b.times(-1)) }
func (a Amounts) times(x float64) Amounts { return Amounts{a[0] * x, a[1] * x} }

// Place is when something happened. Block is 0 where only the time is known.
type Place struct{ Block, Index, Time int64 }

func (p Place) compare(q Place) int64 {
	if p.Block == 0 || q.Block == 0 {
		return p.Time - q.Time
	}
	return (p.Block-q.Block)<<32 + p.Index - q.Index
}

// Kind is where a sample comes from.
type Kind string

// The kinds of sample.
const (
	Trade  Kind = "trade"  // a replayed swap
	Worse  Kind = "worse"  // one that was worse than quoted
	Own    Kind = "own"    // one that the pool's hook made, or had made
	Probe  Kind = "probe"  // a verdict, with the highest take over sizes and directions
	Cheats Kind = "cheats" // a verdict whose take is only that of a strike
)

// Sample is one measurement of a pool's take.
type Sample struct {
	Place
	Kind Kind
	// Take is a fraction of the trade, and Least the lowest that a probe found.
	Take, Least float64

	// The rest is of replayed swaps. Traded is what the sender paid and got, and Kept what the hook held back.
	ZeroForOne   bool
	Fee          float64
	Traded, Kept Amounts
	// Filled is true if the hook filled the swap itself, so that Take and Kept are unknown.
	Filled bool
}

func (s Sample) replayed() bool { return s.Kind != Probe && s.Kind != Cheats }

// leg is the pool's own part of the swap, as its log has it.
func (s Sample) leg() Amounts {
	switch {
	case s.Filled:
		return Amounts{}
	case s.ZeroForOne:
		return Amounts{s.Traded[0] - s.Kept[0], s.Traded[1] + s.Kept[1]}
	}
	return Amounts{s.Traded[0] + s.Kept[0], s.Traded[1] - s.Kept[1]}
}

// ratio is the take as a multiple of the leg, which is all that a log shows.
// A fee of 50% is 0.5 of the leg if taken from the output, and 1 if from the input.
func (s Sample) ratio() float64 {
	leg := s.leg()
	return s.Kept[0]/leg[0] + s.Kept[1]/leg[1]
}

// Swap is a Swap log.
type Swap struct {
	Place
	ZeroForOne bool
	Fee        float64
	Leg        Amounts
	// ByHelper is true if its sender and transaction mark it as the hook's own, and
	// Exempt if the hook lets that sender swap for nothing.
	ByHelper, Exempt bool
}

// Sum is the earnings of some swaps. Each amount is given whole in both currencies,
// at the swaps' own rates, so that either side's price can value it.
type Sum struct {
	// Audited and OwnTake are parts of Take.
	Take, Audited, OwnTake Amounts
	// Own is the volume of the hook's own swaps, and Filled that which the logs leave out.
	Own, Filled Amounts
	// FilledSwaps logged 0 and 0 and were audited. UnknownSwaps have no part in Take.
	AuditedSwaps, OwnSwaps, FilledSwaps, UnknownSwaps int64
}

// Add takes in more swaps.
func (s *Sum) Add(o Sum) {
	s.Take, s.Audited, s.OwnTake = s.Take.plus(o.Take), s.Audited.plus(o.Audited), s.OwnTake.plus(o.OwnTake)
	s.Own, s.Filled = s.Own.plus(o.Own), s.Filled.plus(o.Filled)
	s.AuditedSwaps += o.AuditedSwaps
	s.OwnSwaps += o.OwnSwaps
	s.FilledSwaps += o.FilledSwaps
	s.UnknownSwaps += o.UnknownSwaps
}

// Pool is what is known of one pool's take around some time.
type Pool struct {
	hook    uniswap.Flags
	samples []Sample
	audited map[[2]int64]*Sample
	// rates are those of swaps that sell currency1, then currency0.
	rates  [2]rate
	spread curve
}

// NewPool takes samples in the chain's order.
func NewPool(hook uniswap.Flags, samples []Sample) *Pool {
	p := &Pool{hook: hook, samples: samples, audited: map[[2]int64]*Sample{}, rates: ratesOf(hook, samples)}
	for i, s := range samples {
		if s.replayed() {
			p.audited[[2]int64{s.Block, s.Index}] = &samples[i]
		} else if s.Kind == Probe {
			p.spread = append(p.spread, point{Place: s.Place, value: s.Take})
		}
	}
	return p
}

// Of returns the earnings of one swap.
func (p *Pool) Of(s Swap) Sum {
	if sample := p.audited[[2]int64{s.Block, s.Index}]; sample != nil {
		return p.replayed(*sample, s.Leg)
	}
	var sum Sum
	switch rate := p.rates[side(s.ZeroForOne)]; {
	case s.Exempt:
	case len(rate.curve) == 0 || s.Leg == Amounts{} && CanTake(p.hook):
		sum.UnknownSwaps = 1
	default:
		sum.Take = s.Leg.times(rate.of(s))
	}
	if s.ByHelper {
		sum.OwnSwaps, sum.Own, sum.OwnTake = 1, s.Leg, sum.Take
	}
	return sum
}

func (p *Pool) replayed(s Sample, logged Amounts) Sum {
	sum, leg := Sum{AuditedSwaps: 1}, s.leg()
	if s.Filled || s.Take >= 1 {
		if sum.Filled = s.Traded.minus(logged); logged == (Amounts{}) {
			sum.FilledSwaps = 1
		}
	}
	switch {
	case !s.Filled && math.Min(leg[0], leg[1]) > 0:
		sum.Take = leg.times(s.ratio())
		sum.Audited = sum.Take
	case !s.Filled:
		sum.Take, sum.Audited = s.Kept, s.Kept
	case len(p.spread) > 0:
		sum.Take = s.Traded.times(p.spread.at(s.Place))
	default:
		sum.UnknownSwaps = 1
	}
	if s.Kind == Own {
		sum.OwnSwaps, sum.Own, sum.OwnTake = 1, logged.plus(sum.Filled), sum.Take
	}
	return sum
}

// CanTake reports whether the PoolManager lets a hook change what a swap pays or gets.
func CanTake(hook uniswap.Flags) bool {
	return hook&(uniswap.BeforeSwapReturnDelta|uniswap.AfterSwapReturnDelta) != 0
}

func side(zeroForOne bool) int {
	if zeroForOne {
		return 1
	}
	return 0
}
