package graph

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

// Bounds on what one quote asks in its second round trip.
const (
	maxProbes       = 48
	maxBarredProbes = 16
	maxFarReads     = 32
	maxLeads        = 3
)

// shares are the sizes at which a hooked pool is sampled. The smallest give its marginal
// price. The last two serve pools further along, whose load is only estimated.
var shares = []float64{1.0 / 4096, 1.0 / 256, 1.0 / 32, 1.0 / 8, 1.0 / 4, 1.0 / 2, 3.0 / 4, 1, 3.0 / 2, 4}

// Sought estimates the trade's sought amount, or returns zero.
func (g *Graph) Sought() float64 { return g.sizes()[search.Sought] }

// sizes estimates the most that the trade could bring to each node through the pools whose
// curves are known. It follows a small part of the amount, since the whole would be split.
func (g *Graph) sizes() (sizes [search.MaxNodes]float64) {
	for _, parts := range []float64{8, 1024} {
		var found [search.MaxNodes]float64
		found[search.Fixed] = snapshot.Float(g.Amount)
		for range 3 {
			before := found
			for _, e := range g.edges {
				if part := before[e.from] / parts; allowed(e) && part > 0 && part <= e.curve.Limit() {
					if size := e.curve.At(part) * parts; g.better(size, found[e.to]) {
						found[e.to] = size
					}
				}
			}
		}
		for node := range sizes {
			sizes[node] = cmp.Or(sizes[node], found[node])
		}
	}
	return sizes
}

// Probes returns the samples that the opaque pools need. Refresh reads their answers.
func (g *Graph) Probes() (probes []*snapshot.Probe) {
	opaque := slices.DeleteFunc(slices.Clone(g.edges), func(e *edge) bool { return !e.Opaque() })
	slices.SortStableFunc(opaque, func(a, b *edge) int { return cmp.Compare(a.priority(), b.priority()) })

	sizes := g.sizes()
	room := map[bool]int{true: maxProbes, false: maxBarredProbes}
	for _, e := range opaque {
		if room[allowed(e)]--; room[allowed(e)] < 0 {
			continue
		}
		e.probe = &snapshot.Probe{Hop: e.Hop, ExactOutput: g.ExactOutput, Shares: shares, Whole: sizes[e.from]}
		if e.from == search.Fixed {
			// The float may have lost the amount's last digits, and the curve must reach it.
			e.probe.Shares, e.probe.Whole = shares[:len(shares)-2], e.probe.Whole*(1+1e-12)
		} else {
			e.probe.Amount, e.probe.Leads = sizes[search.Fixed], g.leads(e.from, sizes[e.from] > 0)
		}
		probes = append(probes, e.probe)
	}
	return probes
}

// priority is lower for pools that lead their pair and lie on short routes.
func (e *edge) priority() int {
	detours := 1
	if e.from != search.Fixed {
		detours++
	}
	if e.to != search.Sought {
		detours++
	}
	return (e.Rank + 1) * detours
}

// leads returns the likeliest paths from the fixed amount to a node that sizes could not follow.
func (g *Graph) leads(node int, sized bool) [][]snapshot.Hop {
	var paths [][]*edge
	for _, last := range g.edges {
		switch {
		case last.to != node:
		case last.from == search.Fixed:
			paths = append(paths, []*edge{last})
		default:
			for _, first := range g.edges {
				if first.from == search.Fixed && first.to == last.from {
					paths = append(paths, []*edge{first, last})
				}
			}
		}
	}
	paths = slices.DeleteFunc(paths, func(path []*edge) bool {
		barred := slices.ContainsFunc(path, func(e *edge) bool { return !allowed(e) })
		return sized && (barred || !slices.ContainsFunc(path, (*edge).Opaque))
	})
	slices.SortStableFunc(paths, func(a, b []*edge) int { return cmp.Compare(doubt(a), doubt(b)) })

	var leads [][]snapshot.Hop
	for _, path := range paths[:min(len(paths), maxLeads)] {
		lead := make([]snapshot.Hop, len(path))
		for i, e := range path {
			lead[i] = e.Hop
		}
		leads = append(leads, lead)
	}
	return leads
}

// doubt is lower for a path that is short, allowed, and made of live pools that lead their pairs.
func doubt(path []*edge) (total int) {
	for _, e := range path {
		total += 3 + e.Rank
		if !allowed(e) {
			total += 100
		}
		if !e.Opaque() && e.State.Liquidity.IsZero() {
			total += 1000
		}
	}
	return total
}

// Far returns the hops along which the trade may run past the known ticks. A pool is spared
// if others of its pair can take the whole amount before their rate falls to where its ticks end.
func (g *Graph) Far() []snapshot.Hop {
	sizes := g.sizes()
	var short []*edge
	for _, e := range g.edges {
		horizon := curve.Horizon(&e.State, e.ZeroForOne)
		// An opaque pool's ticks only give a shape to its samples.
		if horizon == 0 || e.Opaque() && (e.State.Liquidity.IsZero() || !allowed(e)) {
			continue
		}
		if g.ExactOutput {
			horizon = 1 / horizon
		}
		if need := 2 * sizes[e.from]; need == 0 || g.room(e, horizon) < need || e.Opaque() && e.shape.Limit() < need {
			short = append(short, e)
		}
	}
	slices.SortStableFunc(short, func(a, b *edge) int {
		return cmp.Compare(doubt([]*edge{a}), doubt([]*edge{b}))
	})

	hops := make([]snapshot.Hop, min(len(short), maxFarReads))
	for i := range hops {
		hops[i] = short[i].Hop
	}
	return hops
}

// room returns how much the pools beside an edge, and it too, take at better than a rate.
func (g *Graph) room(like *edge, rate float64) (total float64) {
	for _, e := range g.edges {
		if e.from == like.from && e.to == like.to && (!e.Hooked() || e == like) {
			total += e.shape.Until(rate)
		}
	}
	return total
}
