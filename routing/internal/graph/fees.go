package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/hookline/hookline/routing/internal/fees"
	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

// Fees is what an option pays, as fractions of what it sells.
type Fees struct {
	// Total is all fees together. LP and Hook are what each kind would take alone.
	Total, LP, Hook float64
	// Legs are in the order of the plan.
	Legs []fees.Fee
}

// Fees measures the option's fees: from its own fills once it is confirmed, and before
// that from the samples. It returns nil if a leg's fee is unknown.
func (o *Option) Fees() *Fees {
	steps, edges := o.forwards(), o.forwardEdges()
	legs := make([]fees.Fee, len(steps))
	for i, e := range edges {
		var known bool
		if legs[i], known = o.graph.fee(e, steps[i]); !known {
			return nil
		}
	}
	// What a node passes on is shared among its legs as their inputs are.
	lost := func(fee func(fees.Fee) float64) float64 {
		var sold, kept [search.MaxNodes]float64
		for _, s := range steps {
			sold[s.From] += snapshot.Float(s.Given)
		}
		kept[search.Fixed] = 1
		for i, s := range steps {
			kept[s.To] += kept[s.From] * snapshot.Float(s.Given) / sold[s.From] * (1 - fee(legs[i]))
		}
		return max(math.Round((1-kept[search.Sought])*1e6)/1e6, 0)
	}
	return &Fees{
		Total: lost(fees.Fee.Total), LP: lost(func(f fees.Fee) float64 { return f.LP }),
		Hook: lost(func(f fees.Fee) float64 { return f.Hook }), Legs: legs,
	}
}

// fee is that of a step that runs forwards. Until it has run, the next larger sample stands for it.
func (g *Graph) fee(e *edge, step snapshot.Step) (fee fees.Fee, known bool) {
	switch {
	case !e.Opaque():
		return fees.Stated(e.Hop), true
	case e.probe == nil:
		return fee, false
	case step.Fill != nil:
		return e.measure().Of(*step.Fill, g.ExactOutput)
	}
	var sample *snapshot.Fill
	for _, f := range e.probe.Fills {
		if f.OK() {
			sample = &f
			if in, _ := f.Amounts(e.probe.ExactOutput); in >= snapshot.Float(step.Given)*(1-1e-6) {
				break
			}
		}
	}
	if sample == nil {
		return fee, false
	}
	return e.measure().Of(*sample, e.probe.ExactOutput)
}

func (e *edge) measure() *fees.Meter {
	if e.meter == nil {
		e.meter = fees.NewMeter(e.probe)
	}
	return e.meter
}

// sampledFees returns the fees of the samples that are large enough to show them precisely.
func (e *edge) sampledFees() (all []fees.Fee) {
	const precise = 1e5
	if e.probe == nil {
		return nil
	}
	for _, f := range e.probe.Fills {
		if in, out := f.Amounts(false); min(in, out) >= precise {
			if fee, known := e.measure().Of(f, e.probe.ExactOutput); known {
				all = append(all, fee)
			}
		}
	}
	return all
}

// BarHookFees bars each hop whose hook keeps too much at every size.
func (g *Graph) BarHookFees(bar func(fee float64) (reason string)) {
	for _, e := range g.edges {
		if sampled := e.sampledFees(); len(sampled) > 0 {
			e.overcharges = bar(slices.MinFunc(sampled, func(a, b fees.Fee) int { return cmp.Compare(a.Hook, b.Hook) }).Hook)
		}
	}
}
