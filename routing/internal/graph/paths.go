package graph

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

// Path is the part of an option that follows one sequence of pools, from the input to the output.
type Path struct {
	ShareBps int
	Hops     []snapshot.Hop
}

// Paths describes the option as few end-to-end paths, largest first. Every leg is on
// one of them, and their shares of the input add up to 10,000.
func (o *Option) Paths() []Path {
	steps := o.forwards()
	left := inputShares(steps)
	var paths []Path
	var shares []float64
	for {
		chain := widest(steps, left)
		if chain == nil {
			break
		}
		share := 1.0
		var path Path
		for _, i := range chain {
			share, path.Hops = min(share, left[i]), append(path.Hops, steps[i].Hop)
		}
		for _, i := range chain {
			left[i] -= share
		}
		paths, shares = append(paths, path), append(shares, share)
	}

	rest := 10_000
	for i := range paths {
		paths[i].ShareBps = max(int(shares[i]*10_000+0.5), 1)
		rest -= paths[i].ShareBps
	}
	paths[slices.Index(shares, slices.Max(shares))].ShareBps += rest
	slices.SortStableFunc(paths, func(a, b Path) int { return cmp.Compare(b.ShareBps, a.ShareBps) })
	return paths
}

// forwards returns the steps as an exact input would have them.
func (o *Option) forwards() []snapshot.Step {
	steps := slices.Clone(o.Steps)
	if !o.graph.ExactOutput {
		return steps
	}
	slices.Reverse(steps)
	for i, s := range steps {
		steps[i] = snapshot.Step{Hop: s.Hop, From: mirror(s.To), To: mirror(s.From), Given: s.Sought, Sought: s.Given, Fill: s.Fill}
	}
	return steps
}

// forwardEdges returns the edges of forwards.
func (o *Option) forwardEdges() []*edge {
	edges := slices.Clone(o.edges)
	if o.graph.ExactOutput {
		slices.Reverse(edges)
	}
	return edges
}

func mirror(node int) int {
	if node <= search.Sought {
		return search.Sought - node
	}
	return node
}

// inputShares returns the part of the input that passes through each step.
func inputShares(steps []snapshot.Step) []float64 {
	var sold, reached [search.MaxNodes]float64
	for _, s := range steps {
		sold[s.From] += snapshot.Float(s.Given)
	}
	reached[search.Fixed] = 1
	shares := make([]float64, len(steps))
	for i, s := range steps {
		shares[i] = reached[s.From] * snapshot.Float(s.Given) / sold[s.From]
		reached[s.To] += shares[i]
	}
	return shares
}

// widest follows the step with the most left from each node, and returns nil when nothing is left.
func widest(steps []snapshot.Step, left []float64) (chain []int) {
	for node := search.Fixed; node != search.Sought; {
		best, most := -1, 1e-14
		for i, s := range steps {
			if s.From == node && left[i] > most {
				best, most = i, left[i]
			}
		}
		if best < 0 {
			return nil
		}
		chain, node = append(chain, best), steps[best].To
	}
	return chain
}
