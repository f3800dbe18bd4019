package search

import (
	"cmp"
	"slices"
)

func (s *solver) bestPair() Flow {
	const parts = 10
	type offer struct {
		edge int
		net  [parts]float64 // by the number of parts
		most int
	}
	var offers []offer
	for i, e := range s.Edges {
		if !s.all.has(i) || e.From != Fixed || e.To != Sought {
			continue
		}
		o := offer{edge: i}
		for n := 1; n < parts && s.Amount*float64(n)/parts <= e.Curve.Limit(); n++ {
			load := s.Amount * float64(n) / parts
			o.net[n], o.most = s.sign*e.Curve.At(load)-s.gasOf(i, load)*s.GasCost, n
		}
		offers = append(offers, o)
	}

	best := noFlow
	for i, a := range offers {
		for _, b := range offers[:i] {
			for n := parts - b.most; n <= a.most; n++ {
				if a.net[n]+b.net[parts-n] > best.Net {
					load := s.Amount * float64(n) / parts
					best = better(best, s.measure([]Leg{{a.edge, load}, {b.edge, s.Amount - load}}))
				}
			}
		}
	}
	return best
}

// restart escapes a flow that no single path improves, by searching afresh without each
// of its legs in turn. That matters only where gas is a real part of the trade.
func (s *solver) restart(f Flow, ceiling float64) Flow {
	const worthwhile = 0.5e-4
	var tried set
	for s.work < maxWork && ceiling-f.Net > worthwhile*f.Result {
		i := slices.IndexFunc(f.Legs, func(leg Leg) bool { return !tried.has(leg.Edge) })
		if i < 0 {
			break
		}
		edges := s.all
		edges.remove(f.Legs[i].Edge)
		tried.add(f.Legs[i].Edge)
		f = better(f, s.improve(s.prune(s.solve(edges), set{}), ceiling))
	}
	return f
}

func (s *solver) singles(n int) []Flow {
	var flows []Flow
	var follow func(r route, legs []Leg, amount float64)
	follow = func(r route, legs []Leg, amount float64) {
		if len(r) == 0 {
			if f := s.measure(slices.Clone(legs)); f.Found() {
				flows = append(flows, f)
			}
			return
		}
		// Only the few best edges of a link can be part of the few best paths.
		for _, e := range s.bestEdges(r[0], amount, max(n, 3)/(len(legs)+len(r))+1) {
			follow(r[1:], append(legs, Leg{e, amount}), s.Edges[e].Curve.At(amount))
		}
	}
	for _, r := range s.routesOf(s.all) {
		follow(r, nil, s.Amount)
	}
	slices.SortStableFunc(flows, func(a, b Flow) int { return cmp.Compare(b.Net, a.Net) })
	return flows[:min(n, len(flows))]
}

// bestEdges returns the n edges of a link that do best with amount, and then the
// best of each kind that costs less gas, since a small trade may prefer that.
func (s *solver) bestEdges(l *link, amount float64, n int) []int {
	able := slices.DeleteFunc(slices.Clone(l.edges), func(e int) bool { return amount > s.Edges[e].Curve.Limit() })
	slices.SortStableFunc(able, func(a, b int) int {
		return cmp.Compare(s.sign*s.Edges[b].Curve.At(amount), s.sign*s.Edges[a].Curve.At(amount))
	})
	var chosen []int
	for i, e := range able {
		outdone := slices.ContainsFunc(chosen, func(c int) bool {
			return s.Edges[c].Form == s.Edges[e].Form && s.gasOf(c, amount) <= s.gasOf(e, amount)
		})
		if i < n || !outdone {
			chosen = append(chosen, e)
		}
	}
	return chosen
}
