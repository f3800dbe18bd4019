package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxWork is the number of curve evaluations after which no new edges are tried.
	maxWork = 400_000
	// maxTrials is how many additions to a flow are tried before it counts as the best.
	maxTrials = 12
)

// negligible is a gain too small to search for: a hundredth of a basis point.
func (s *solver) negligible(f Flow) float64 { return f.Result * 1e-6 }

// solve returns the best flow over a set of edges, whatever gas it takes.
func (s *solver) solve(edges set) Flow {
	f, seen := s.known[edges]
	if !seen {
		f = s.untangle(edges, s.spread(edges, roughGrain))
		f = s.trim(f)
		s.known[edges] = f
	}
	return f
}

// trim holds legs just short of a tick where crossing it costs more gas than it gains.
// That can tip the balance between small flows only.
func (s *solver) trim(f Flow) Flow {
	const smallFlow = 5
	if len(f.Legs) < 2 || len(f.Legs) > smallFlow {
		return f
	}
	legs := f.Legs
	for _, leg := range legs {
		f = s.shorten(f, leg)
	}
	for _, leg := range legs {
		s.limit[leg.Edge] = s.Edges[leg.Edge].Curve.Limit()
	}
	return f
}

// shorten gives up one tick of a leg after another while that gains, and leaves the leg's limit there.
func (s *solver) shorten(f Flow, leg Leg) Flow {
	c := s.Edges[leg.Edge].Curve
	for load := leg.Load; ; {
		short, before := c.Cheaper(load), s.limit[leg.Edge]
		if short <= 0 || short >= load || (c.Gas(load)-c.Gas(short))*s.GasCost < s.negligible(f) {
			return f
		}
		s.limit[leg.Edge] = short
		trial := noFlow
		if legs := s.spread(set{}.with(f), roughGrain); len(legs) > 0 {
			trial = s.measure(legs)
		}
		if trial.Net <= f.Net {
			s.limit[leg.Edge] = before
			return f
		}
		f, load = trial, short
	}
}

// untangle resolves two links between intermediates that follow one another, which would
// make a cycle or a fourth hop, by giving up the one that is worth less.
func (s *solver) untangle(edges set, legs []Leg) Flow {
	for {
		first, second := s.tangle(legs)
		if first == nil {
			break
		}
		one, other := s.withoutLink(edges, first), s.withoutLink(edges, second)
		oneLegs, otherLegs := s.spread(one, roughGrain), s.spread(other, roughGrain)
		edges, legs = one, oneLegs
		if s.gross(otherLegs) > s.gross(oneLegs) {
			edges, legs = other, otherLegs
		}
	}
	if len(legs) == 0 {
		return noFlow
	}
	return s.measure(legs)
}

func (s *solver) tangle(legs []Leg) (first, second *Edge) {
	var into, outOf [MaxNodes]*Edge
	for _, leg := range legs {
		if e := &s.Edges[leg.Edge]; e.stage() == 1 {
			into[e.To], outOf[e.From] = e, e
		}
	}
	for node := range into {
		if into[node] != nil && outOf[node] != nil {
			return into[node], outOf[node]
		}
	}
	return nil, nil
}

func (s *solver) withoutLink(edges set, like *Edge) set {
	for i, e := range s.Edges {
		if e.From == like.From && e.To == like.To {
			edges.remove(i)
		}
	}
	return edges
}

func (s *solver) gross(legs []Leg) float64 {
	if len(legs) == 0 {
		return math.Inf(-1)
	}
	total := 0.0
	for _, leg := range legs {
		if e := &s.Edges[leg.Edge]; e.To == Sought {
			total += e.Curve.At(leg.Load)
		}
	}
	return s.sign * total
}

// prune drops legs that do not pay for their gas. Their load may move to the spare edges.
func (s *solver) prune(f Flow, spare set) Flow {
	var needed set
	for {
		e, ok := s.weakest(f, needed)
		if !ok {
			break
		}
		edges := spare.with(f)
		edges.remove(e)
		without := s.solve(edges)
		if without.Net > f.Net || without.Found() && len(f.Legs) > MaxLegs {
			f = without
			spare.remove(e)
		} else {
			needed.add(e)
		}
	}
	if len(f.Legs) > MaxLegs {
		return noFlow
	}
	return f
}

// weakest returns the leg that is likeliest not to pay for itself. A leg earns at least what it
// yields beyond its marginal rate, and one that earns a whole path's gas is not worth testing.
func (s *solver) weakest(f Flow, skip set) (edge int, found bool) {
	var arriving, worth [MaxNodes]float64
	for _, leg := range f.Legs {
		arriving[s.Edges[leg.Edge].To] += s.Edges[leg.Edge].Curve.At(leg.Load)
	}
	worth[Sought] = f.Result

	least := math.Inf(1)
	for _, leg := range slices.Backward(f.Legs) {
		e := &s.Edges[leg.Edge]
		price, yield := worth[e.To]/max(arriving[e.To], 1e-18), e.Curve.At(leg.Load)
		worth[e.From] += price * yield
		earns := price * (s.sign*(yield-leg.Load*e.Curve.Rate(leg.Load)) - 1)
		saves := (maxHops*s.gasOf(leg.Edge, leg.Load) + s.WrapGas + s.MixGas) * s.GasCost
		if skip.has(leg.Edge) || earns > saves && len(f.Legs) <= MaxLegs {
			continue
		}
		if rank := earns + price*yield*1e-4; rank < least {
			edge, found, least = leg.Edge, true, rank
		}
	}
	return edge, found
}

// improve adds paths to a flow, pruning after each, while that gains. No flow exceeds the ceiling.
func (s *solver) improve(f Flow, ceiling float64) Flow {
	for gained := f.Found(); gained && ceiling-f.Net > s.negligible(f); {
		gained = false
		for _, added := range s.additions(f) {
			if s.work > maxWork {
				return f
			}
			if trial := s.prune(s.solve(added.with(f)), added); trial.Net > f.Net {
				f, gained = trial, true
				break
			}
		}
	}
	return f
}

// polish divides the amount more finely among the legs that were chosen.
func (s *solver) polish(f Flow) Flow {
	legs := s.spread(set{}.with(f), fineGrain)
	if len(legs) == 0 {
		return f
	}
	return better(f, s.measure(legs))
}

// additions returns the most promising sets of new edges, each of which completes one path.
func (s *solver) additions(f Flow) []set {
	m := s.marginsOf(f)
	promise := map[set]float64{}
	var order []set
	for _, r := range s.routesOf(s.all) {
		for share := 1.0; share > 1e-3; share /= 3 {
			for added, result := range m.variants(r, share*s.Amount) {
				gain := s.sign * (result - share*s.Amount*m.rate)
				before, seen := promise[added]
				if gain < -f.Gas*s.GasCost || seen && before >= gain {
					continue // not even the gas of the whole flow would make up for it
				}
				if promise[added] = gain; !seen {
					order = append(order, added)
				}
			}
		}
	}
	slices.SortStableFunc(order, func(a, b set) int { return cmp.Compare(promise[b], promise[a]) })
	return order[:min(len(order), maxTrials)]
}
