package search

import (
	"cmp"
	"math"
	"slices"
)

// set is a set of edges. It is comparable, so it can key a map.
type set [MaxEdges / 64]uint64

func (s *set) has(e int) bool { return s[e/64]&(1<<(e%64)) != 0 }
func (s *set) add(e int)      { s[e/64] |= 1 << (e % 64) }
func (s *set) remove(e int)   { s[e/64] &^= 1 << (e % 64) }

// with returns the set and the edges of a flow together.
func (s set) with(f Flow) set {
	for _, leg := range f.Legs {
		s.add(leg.Edge)
	}
	return s
}

// link holds the edges from one node to another.
type link struct {
	from, to int
	edges    []int
}

// route is a chain of links from Fixed to Sought.
type route []*link

type solver struct {
	Problem
	sign  float64 // makes more better
	all   set
	known map[set]Flow
	// work counts curve evaluations. It bounds the search without a clock, so answers repeat.
	work int
	// load and yield are what enters and leaves each edge during spread.
	load, yield []float64
	// limit is the most that spread puts on each edge.
	limit []float64
}

func newSolver(p Problem) *solver {
	p.Edges = p.Edges[:min(len(p.Edges), MaxEdges)]
	s := &solver{
		Problem: p, sign: 1, known: map[set]Flow{},
		load: make([]float64, len(p.Edges)), yield: make([]float64, len(p.Edges)), limit: make([]float64, len(p.Edges)),
	}
	if p.ExactOutput {
		s.sign = -1
	}
	for i, e := range p.Edges {
		if e.Curve != nil && e.Curve.Limit() > 0 {
			s.all.add(i)
			s.limit[i] = e.Curve.Limit()
		}
	}
	return s
}

// routesOf returns every route of up to three hops over a set of edges.
func (s *solver) routesOf(edges set) []route {
	var links [MaxNodes][MaxNodes]*link
	for i := range s.Edges {
		if !edges.has(i) {
			continue
		}
		from, to := s.Edges[i].From, s.Edges[i].To
		if links[from][to] == nil {
			links[from][to] = &link{from: from, to: to}
		}
		links[from][to].edges = append(links[from][to].edges, i)
	}

	var routes []route
	keep := func(r ...*link) {
		if !slices.Contains(r, nil) {
			routes = append(routes, slices.Clone(r))
		}
	}
	keep(links[Fixed][Sought])
	for a := Sought + 1; a < MaxNodes; a++ {
		keep(links[Fixed][a], links[a][Sought])
		for b := Sought + 1; b < MaxNodes && links[Fixed][a] != nil; b++ {
			keep(links[Fixed][a], links[a][b], links[b][Sought])
		}
	}
	return routes
}

// stage orders edges: out of Fixed, between intermediates, then into Sought.
func (e *Edge) stage() int {
	switch {
	case e.From == Fixed:
		return 0
	case e.To != Sought:
		return 1
	}
	return 2
}

func (s *solver) gasOf(e int, load float64) float64 {
	return s.Edges[e].Gas + s.Edges[e].Curve.Gas(load)
}

// measure turns legs into a flow. It keeps each node's proportions and rounds as the
// pools do, so that a split which loses more to rounding than it gains shows as a loss.
func (s *solver) measure(legs []Leg) Flow {
	slices.SortStableFunc(legs, func(a, b Leg) int { return cmp.Compare(s.Edges[a.Edge].stage(), s.Edges[b.Edge].stage()) })
	var held, planned [MaxNodes]float64
	for _, leg := range legs {
		planned[s.Edges[leg.Edge].From] += leg.Load
	}
	held[Fixed] = s.Amount

	f, form := Flow{Legs: legs}, s.Form
	for i, leg := range legs {
		e := &s.Edges[leg.Edge]
		load := min(leg.Load*held[e.From]/planned[e.From], e.Curve.Limit())
		yield := s.sign * math.Floor(s.sign*e.Curve.At(load))
		if len(legs) <= maxHops && yield <= 0 {
			return noFlow
		}
		held[e.To] += yield
		legs[i].Load = load
		f.Gas += s.gasOf(leg.Edge, load)
		form |= e.Form
	}
	if form&(Native|Wrapped) == Native|Wrapped {
		f.Gas += s.WrapGas
	}
	if form&(V3|V4) == V3|V4 {
		f.Gas += s.MixGas
	}
	f.Result = held[Sought]
	f.Net = s.sign*f.Result - f.Gas*s.GasCost
	return f
}
