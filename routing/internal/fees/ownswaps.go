package fees

import (
	"math"

	"github.com/hookline/hookline/routing/internal/snapshot"
)

const (
	// tickSlack is how far a swap's amounts may be from those that the pool's ticks give.
	tickSlack = 1.01
	// floatError is the relative change in a price that may be mere rounding.
	floatError = 1e-10
)

// findOwnSwaps sets lead and trail from a small swap that moved the price further
// than its amounts can.
func (m *Meter) findOwnSwaps() {
	p, first := m.probe, m.after(m.probe.First)
	in, out := p.First.Amounts(p.ExactOutput)
	if taken, paid := m.feeless.Between(m.spot, first); taken <= in*tickSlack && out <= paid*tickSlack {
		return
	}
	whole := first / m.spot
	traders := whole // the part of that move which the trader's swap made

	// A hook that sells what it has collected does so in the first of two equal swaps, so the
	// second shows the trader's own effect. Its rate then tells where the first was filled.
	if p.Second.OK() {
		if again := m.after(p.Second) / first; exceeds(whole/again, again, 0.25) {
			once, filledAt := whole/again, first*m.rateBeforeLPFee(p.First)/m.rateBeforeLPFee(p.Second)
			traders, m.lead = again, min(max(filledAt/m.spot, min(once, 1)), max(once, 1))
		}
	}
	// A move that comes with every swap is taken to follow it. If it goes before,
	// every trader pays for it, and it counts as the fee that it is.
	if bySize, known := m.moveBySize(); known && exceeds(traders/bySize, bySize, 4) {
		traders = bySize
	}
	m.trail = whole / traders / m.lead
}

// moveBySize is the factor by which the amount of the first swap moves the price,
// going by how much further the next larger sample moves it.
func (m *Meter) moveBySize() (factor float64, known bool) {
	first := m.probe.First
	for _, f := range m.probe.Fills {
		if f.OK() && f.Given.Cmp(first.Given) > 0 {
			size := snapshot.Float(first.Given)
			return math.Pow(m.after(f)/m.after(first), size/(snapshot.Float(f.Given)-size)), true
		}
	}
	return 0, false
}

// rateBeforeLPFee makes two swaps comparable where the hook stores a new fee for each.
func (m *Meter) rateBeforeLPFee(f snapshot.Fill) float64 {
	return rate(f, m.probe.ExactOutput) / max(1-float64(f.LPFee)*lpStep, lpStep)
}

// exceeds reports whether one move of a price is over so many times the size of another.
func exceeds(move, other, times float64) bool {
	return math.Abs(math.Log(move)) > times*math.Abs(math.Log(other))+floatError
}
