package search

import "iter"

// margins are the rates at which a flow trades its last unit. They price a new path quickly,
// and a little too well, since they suppose that the links in use could take more at no loss.
type margins struct {
	*solver
	used  set
	links [MaxNodes][MaxNodes]float64 // zero for a link not in use
	rate  float64                     // from Fixed to Sought
}

func (s *solver) marginsOf(f Flow) *margins {
	m := &margins{solver: s, used: set{}.with(f)}
	worst := func(old *float64, rate float64) {
		if *old == 0 || s.sign*rate < s.sign**old {
			*old = rate
		}
	}
	for _, leg := range f.Legs {
		e := &s.Edges[leg.Edge]
		worst(&m.links[e.From][e.To], e.Curve.Rate(leg.Load))
	}
	for _, r := range s.routesOf(m.used) {
		rate := 1.0
		for _, l := range r {
			rate *= m.links[l.from][l.to]
		}
		worst(&m.rate, rate)
	}
	return m
}

// variants yields, for each unused edge of a route, the new edges of the best path
// through it and that path's result for amount, after their gas.
func (m *margins) variants(r route, amount float64) iter.Seq2[set, float64] {
	return func(yield func(set, float64) bool) {
		// The usual path takes the links in use as they are, and the best edge of each other link.
		usual := [maxHops]int{-1, -1, -1}
		reach := amount
		for hop, l := range r {
			if rate := m.links[l.from][l.to]; rate > 0 {
				reach *= rate
			} else if usual[hop], reach = m.bestAlone(l, reach); reach == 0 {
				return
			}
		}
		for hop, l := range r {
			for _, e := range l.edges {
				path := usual
				path[hop] = e
				if m.used.has(e) {
					continue
				}
				if added, result, ok := m.follow(r, path, amount); ok && !yield(added, result) {
					return
				}
			}
		}
	}
}

func (m *margins) bestAlone(l *link, amount float64) (edge int, yield float64) {
	for _, e := range l.edges {
		if c := m.Edges[e].Curve; amount <= c.Limit() {
			if y := c.At(amount); yield == 0 || m.sign*y > m.sign*yield {
				edge, yield = e, y
			}
		}
	}
	return edge, yield
}

// follow prices a path. A negative edge stands for the link as it is used now.
func (m *margins) follow(r route, path [maxHops]int, amount float64) (added set, result float64, ok bool) {
	m.work += len(r)
	gas := 0.0
	for hop, l := range r {
		e := path[hop]
		if e < 0 {
			amount *= m.links[l.from][l.to]
			continue
		}
		if amount > m.Edges[e].Curve.Limit() {
			return added, 0, false
		}
		added.add(e)
		gas += m.gasOf(e, amount)
		amount = m.Edges[e].Curve.At(amount)
	}
	return added, amount - m.sign*gas*m.GasCost, true
}
