// Package fees measures what a pool charges for a swap, from swaps that ran on the chain.
// It does no I/O.
//
// The fee is whatever the trader got short of the average price at which the pool itself
// traded. That holds however a hook takes it: on the input or the output, before or after
// the swap, or as an LP fee. Where the hook trades from its own curve and the pool stands
// still, the fee comes from what a round trip loses.
package fees

import (
	"math"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// Fee is what a swap pays, as fractions. LP includes the protocol's fee.
type Fee struct{ LP, Hook float64 }

// Total is both fees, one after the other.
func (f Fee) Total() float64 { return 1 - (1-f.LP)*(1-f.Hook) }

// Stated is the fee of a pool in which no hook runs.
func Stated(h snapshot.Hop) Fee { return Fee{LP: 1 - curve.Kept(&h.State, h.ZeroForOne)} }

// Meter measures swaps in one hooked pool, in one direction.
type Meter struct {
	probe   *snapshot.Probe
	feeless *curve.Curve
	spot    float64
	// lead and trail are the factors by which the hook's own swaps move the price, before
	// and after the trader's. They are no part of the fee.
	lead, trail float64
}

// NewMeter returns the meter of a probe that has its answer.
func NewMeter(p *snapshot.Probe) *Meter {
	h := p.Hop
	m := &Meter{probe: p, feeless: curve.Feeless(&h.State, h.ZeroForOne), spot: curve.Spot(&h.State, h.ZeroForOne), lead: 1, trail: 1}
	if !m.moves(p.First) {
		return m
	}
	// A swap crosses a range without liquidity for nothing, and trades from where that ends.
	if h.State.Liquidity.IsZero() && m.feeless.Limit() > 0 && m.after(p.First) <= m.feeless.Rate(0)*(1+floatError) {
		m.spot = m.feeless.Rate(0)
	}
	m.findOwnSwaps()
	return m
}

// Start returns the price from which a swap was filled, fees apart, and the factor by which
// the hook had first moved it. It is zero for a swap that the hook filled itself.
func (m *Meter) Start(f snapshot.Fill) (price, lead float64) {
	if !m.moves(f) {
		return 0, 1
	}
	return m.spot * m.lead, m.lead
}

// Of returns the fee of a swap that began on the probe's state.
func (m *Meter) Of(f snapshot.Fill, exactOutput bool) (fee Fee, known bool) {
	if !m.moves(f) {
		kept, known := m.ownCurve()
		return Fee{Hook: round(1-kept, hookStep)}, known
	}
	kept, deeper := m.kept(f, exactOutput)
	// Nothing shows where a hook put liquidity for this swap alone, so its average price is a guess.
	// That of a small swap is not, and a large one is taken to pay no less if its shortfall allows.
	if p := m.probe; deeper && m.moves(p.First) {
		small, _ := m.kept(p.First, p.ExactOutput)
		kept = min(kept, max(small, generousRate(f, exactOutput)/(m.spot*m.lead)))
	}

	h := m.probe.Hop
	switch takes := uniswap.HookFlags(h.Key.Hooks).Has(uniswap.BeforeSwapReturnDelta | uniswap.AfterSwapReturnDelta); {
	case h.Key.Fee != uniswap.DynamicFee:
		fee = Stated(h)
	case !takes:
		return Fee{LP: round(1-kept, lpStep)}, true
	default:
		fee.LP = round(min(m.dynamicFee(f), 1-kept), lpStep)
	}
	fee.Hook = round(1-kept/(1-fee.LP), hookStep)
	return fee, true
}

// kept compares a swap's rate with the average price at which the pool traded.
// Deeper is true if the pool paid more than its ticks hold between the two prices.
func (m *Meter) kept(f snapshot.Fill, exactOutput bool) (kept float64, deeper bool) {
	start := m.spot * m.lead
	end := min(m.after(f)/m.trail, start)
	_, out := f.Amounts(exactOutput)
	_, held := m.feeless.Between(start, end)
	return min(generousRate(f, exactOutput)/m.feeless.Average(start, end), 1), out > held*tickSlack
}

// dynamicFee compares how the pool's fees grew with how its price moved. Both are per unit of
// liquidity, so neither the liquidity nor the hook's take matters. The hook's own swaps blur
// that, and then a fee that the pool stores is the better guide.
func (m *Meter) dynamicFee(f snapshot.Fill) float64 {
	const blur = 0.05
	with := func(lpFee uint32) float64 {
		state := m.probe.Hop.State
		state.LPFee = lpFee
		return 1 - curve.Kept(&state, m.probe.Hop.ZeroForOne)
	}
	stored, from := with(f.LPFee), m.spot
	if m.lead != 1 || m.trail != 1 {
		if f.LPFee > 0 || !m.probe.Second.OK() {
			return stored
		}
		f, from = m.probe.Second, m.after(m.probe.First)
	}
	earned := math.Ldexp(snapshot.Float(f.FeeGrowth), -128)
	swapped := 1/math.Sqrt(m.after(f)) - 1/math.Sqrt(from)
	measured := 1 - (1-with(0))*swapped/(swapped+earned)
	if swapped <= 0 || math.Abs(measured-stored) <= blur*stored {
		return stored
	}
	return measured
}

// ownCurve returns what a swap keeps when the hook fills it. The pool's price divides the
// spread between the two directions if it lies within it. Otherwise each has half.
func (m *Meter) ownCurve() (kept float64, known bool) {
	const noise = 1e-4
	p := m.probe
	if !p.First.OK() {
		return 0, false
	}
	var points []curve.Point
	for _, f := range p.Fills {
		if in, out := f.Amounts(p.ExactOutput); f.OK() {
			points = append(points, curve.Point{X: in, Y: out})
		}
	}
	ofSpot := max(curve.Marginal(points), rate(p.First, p.ExactOutput)) / m.spot
	if m.moves(p.First) || !p.Second.OK() {
		return ofSpot, ofSpot <= 1+noise
	}
	roundTrip := rate(p.First, p.ExactOutput) * rate(p.Second, false)
	if ofSpot >= roundTrip-noise && ofSpot <= 1+noise {
		return ofSpot, true
	}
	return math.Sqrt(roundTrip), true
}

// moves reports whether a swap went through the pool's own liquidity.
func (m *Meter) moves(f snapshot.Fill) bool {
	return f.OK() && f.SqrtPriceX96.Cmp(m.probe.Hop.State.SqrtPriceX96.ToBig()) != 0
}

// after is the pool's price after a swap, as output per unit of input.
func (m *Meter) after(f snapshot.Fill) float64 {
	return curve.Price(snapshot.Float(f.SqrtPriceX96), m.probe.Hop.ZeroForOne)
}

func rate(f snapshot.Fill, exactOutput bool) float64 {
	in, out := f.Amounts(exactOutput)
	return out / in
}

// generousRate allows a unit either way for the pool's rounding, which is no fee.
func generousRate(f snapshot.Fill, exactOutput bool) float64 {
	in, out := f.Amounts(exactOutput)
	return (out + 1) / max(in-1, 1)
}

// Fees are rounded, so that one that is exactly at a limit is not measured above it.
const (
	lpStep   = 1e-6
	hookStep = 1e-5
)

func round(fee, step float64) float64 { return max(math.Round(fee/step)*step, 0) }
