package search

import (
	"math"
	"slices"
)

// How finely spread divides the amount: while sets are compared, and for the answer.
const (
	roughGrain = 1.0 / (1 << 14)
	fineGrain  = 1.0 / (1 << 24)
)

// maxRounds bounds the exchanges at one size of slice, against curves that are not concave.
const maxRounds = 64

// move is a slice of the trade on one path: what enters each edge, and what comes out at the end.
type move struct {
	hops   int
	edges  [maxHops]int
	loads  [maxHops]float64
	result float64
}

// spread divides the amount over a set of edges, ignoring gas. It pours the amount in
// coarse slices, then moves ever finer slices from the path where they earn least to the
// path where they earn most. Each slice is priced on top of what its pools already carry,
// which accounts for pools that paths share.
func (s *solver) spread(edges set, grain float64) []Leg {
	routes := s.routesOf(edges)
	clear(s.load)
	clear(s.yield)
	left := 1.0 // halving keeps it exact
	for slice := 1.0 / 2; slice >= grain; slice /= 2 {
		for left >= slice {
			m, ok := s.bestAddition(routes, slice*s.Amount)
			if !ok {
				break
			}
			s.apply(&m, 1)
			left -= slice
		}
		for range maxRounds {
			if !s.exchange(routes, slice*s.Amount) {
				break
			}
		}
	}
	if left > 0 {
		return nil
	}

	var legs []Leg
	for e, load := range s.load {
		if load > 0 {
			legs = append(legs, Leg{e, load})
		}
	}
	return s.withoutStubs(legs)
}

// exchange offers one slice of each route to the best path, and reports whether any moved.
func (s *solver) exchange(routes []route, amount float64) (moved bool) {
	for _, r := range routes {
		taken, ok := s.cheapestRemoval(r, amount)
		if !ok {
			continue
		}
		s.apply(&taken, -1)
		put, ok := s.bestAddition(routes, amount)
		if ok && put.edges != taken.edges && s.sign*(put.result-taken.result) > 1e-9*taken.result {
			taken, moved = put, true
		}
		s.apply(&taken, 1)
	}
	return moved
}

func (s *solver) bestAddition(routes []route, amount float64) (best move, found bool) {
	var first *link // routes that start alike are neighbours
	var firstEdge int
	var firstYield float64
	for _, r := range routes {
		if r[0] != first {
			first = r[0]
			firstEdge, firstYield = s.addTo(first, amount)
		}
		m := move{hops: 1, edges: [maxHops]int{firstEdge, -1, -1}, loads: [maxHops]float64{amount}, result: firstYield}
		for ; m.hops < len(r) && m.result > 0; m.hops++ {
			m.loads[m.hops] = m.result
			m.edges[m.hops], m.result = s.addTo(r[m.hops], m.result)
		}
		if m.result > 0 && (!found || s.sign*m.result > s.sign*best.result) {
			best, found = m, true
		}
	}
	return best, found
}

// addTo returns the edge of a link that does best with more load, and what that yields: zero if none has room.
func (s *solver) addTo(l *link, amount float64) (edge int, yield float64) {
	s.work += len(l.edges)
	for _, e := range l.edges {
		c, load := s.Edges[e].Curve, s.load[e]+amount
		if load > s.limit[e] {
			continue
		}
		if y := c.At(load) - s.yield[e]; y > 0 && (yield == 0 || s.sign*y > s.sign*yield) {
			edge, yield = e, y
		}
	}
	return edge, yield
}

func (s *solver) cheapestRemoval(r route, amount float64) (move, bool) {
	m := move{hops: len(r), edges: [maxHops]int{-1, -1, -1}, result: amount}
	for hop, l := range r {
		amount, lost := m.result, math.Inf(int(s.sign))
		for _, e := range l.edges {
			if s.load[e] < amount*(1-1e-9) {
				continue
			}
			s.work++
			if y := s.yield[e] - s.Edges[e].Curve.At(max(s.load[e]-amount, 0)); s.sign*y < s.sign*lost {
				m.edges[hop], lost = e, y
			}
		}
		if m.edges[hop] < 0 || lost <= 0 {
			return m, false
		}
		m.loads[hop], m.result = amount, lost
	}
	return m, true
}

func (s *solver) apply(m *move, direction float64) {
	for hop, e := range m.edges[:m.hops] {
		load := s.load[e] + direction*m.loads[hop]
		if load < m.loads[hop]*1e-9 {
			load = 0
		}
		s.load[e], s.yield[e] = load, s.Edges[e].Curve.At(load)
	}
}

// withoutStubs drops the traces that rounding can leave on a leg that nothing feeds or follows.
func (s *solver) withoutStubs(legs []Leg) []Leg {
	for {
		var fed, drained [MaxNodes]bool
		fed[Fixed], drained[Sought] = true, true
		for _, leg := range legs {
			fed[s.Edges[leg.Edge].To], drained[s.Edges[leg.Edge].From] = true, true
		}
		before := len(legs)
		legs = slices.DeleteFunc(legs, func(leg Leg) bool {
			return !fed[s.Edges[leg.Edge].From] || !drained[s.Edges[leg.Edge].To]
		})
		if len(legs) == before {
			return legs
		}
	}
}
