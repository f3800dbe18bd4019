package quality

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/snapshot"
)

// The near-optimal baseline: simulated annealing over amounts on end-to-end paths. It knows every
// tick and every hook's take, and it may use any set of three-hop paths that has no cycle.

// hop is a pool's direction with a table of swaps at its tick crossings, from the exact math.
type hop struct {
	snapshot.Hop
	from, to      int
	given, sought []float64
	halfway       []float64 // the sought amount midway to the next entry
	gas           []float64
}

// at interpolates within a range of constant liquidity, where d/y is linear in d.
func (h *hop) at(x float64) (y, gas float64, ok bool) {
	i, _ := slices.BinarySearch(h.given, x)
	if i == 0 || i == len(h.given) {
		return 0, 0, false
	}
	width, d := h.given[i]-h.given[i-1], x-h.given[i-1]
	middle, end := width/2/(h.halfway[i-1]-h.sought[i-1]), width/(h.sought[i]-h.sought[i-1])
	return h.sought[i-1] + d/(end+(end-middle)*(d-width)/(width/2)), h.gas[i-1], true
}

// tabulate finds the crossings by bisecting on gas, up to far more than the trade could bring.
func (t *trade) tabulate(h *hop, from common.Address) {
	probe := func(x float64) (y, gas float64) {
		sought, gas := t.swap(h.Hop, snapshot.Int(x))
		if sought == nil {
			return 0, math.Inf(1)
		}
		return snapshot.Float(sought), gas
	}
	h.given, h.sought = []float64{0}, []float64{0}
	most := 30 * t.usd / usd[from]
	for start := 0.0; start < most*0.999; {
		low, high := start+most*1e-7, most
		_, gas := probe(low)
		if math.IsInf(gas, 1) {
			return
		}
		for range 26 {
			if _, g := probe((low + high) / 2); g == gas {
				low = (low + high) / 2
			} else {
				high = (low + high) / 2
			}
		}
		y, _ := probe(low)
		middle, _ := probe((start + low) / 2)
		if before := h.sought[len(h.sought)-1]; before < middle && middle < y {
			h.given, h.sought, h.halfway, h.gas = append(h.given, low), append(h.sought, y), append(h.halfway, middle), append(h.gas, gas)
		}
		start = low
	}
}

type strand struct {
	path   []*hop
	amount float64
}

type annealer struct {
	*trade
	rand  *rand.Rand
	paths [][]*hop
	hops  []*hop
	legs  []leg // of the last evaluation
}

// anneal returns the best net result that several runs of so many steps find.
func (t *trade) anneal(runs, steps int) float64 {
	a := &annealer{trade: t, rand: rand.New(rand.NewPCG(1, 2))}
	nodes := append(slices.Clone(hubs), meme)
	for _, path := range t.paths(3, t.Via) {
		var hops []*hop
		for _, h := range path {
			i := slices.IndexFunc(a.hops, func(known *hop) bool { return known.Hop == h })
			if i < 0 {
				from, to := t.across(h)
				i, a.hops = len(a.hops), append(a.hops, &hop{Hop: h, from: slices.Index(nodes, from), to: slices.Index(nodes, to)})
				t.tabulate(a.hops[i], from)
			}
			hops = append(hops, a.hops[i])
		}
		a.paths = append(a.paths, hops)
	}

	best := math.Inf(-1)
	for range runs {
		if strands := a.start(); strands != nil {
			a.evaluate(a.run(strands, steps))
			net, _ := t.score(a.legs)
			best = max(best, net)
		}
	}
	return best
}

// start pours the amount in equal parts, each on the path that then does best.
func (a *annealer) start() (strands []strand) {
	parts := 1 + a.rand.IntN(8)
	for range parts {
		var chosen []strand
		best := math.Inf(-1)
		for _, path := range a.paths {
			trial := add(slices.Clone(strands), path, snapshot.Float(a.Amount)/float64(parts))
			if net := a.evaluate(trial); net > best {
				chosen, best = trial, net
			}
		}
		if strands = chosen; chosen == nil {
			return nil
		}
	}
	return strands
}

func add(strands []strand, path []*hop, amount float64) []strand {
	if i := slices.IndexFunc(strands, func(s strand) bool { return slices.Equal(s.path, path) }); i >= 0 {
		strands[i].amount += amount
		return strands
	}
	return append(strands, strand{path, amount})
}

func (a *annealer) run(strands []strand, steps int) []strand {
	net := a.evaluate(strands)
	best, bestNet, scale := strands, net, math.Abs(net)
	for step := range steps {
		heat := scale * 1e-4 * math.Pow(1e-5, float64(step)/float64(steps))
		trial := a.mutate(slices.Clone(strands))
		if n := a.evaluate(trial); n > net-heat*a.rand.ExpFloat64() {
			strands, net = trial, n
		}
		if net > bestNet {
			best, bestNet = strands, net
		}
	}
	return best
}

// mutate moves all or part of one strand to another, to a neighbouring path, or to any path.
func (a *annealer) mutate(strands []strand) []strand {
	i := a.rand.IntN(len(strands))
	target := strands[a.rand.IntN(len(strands))].path
	switch a.rand.IntN(4) {
	case 0:
		target = a.paths[a.rand.IntN(len(a.paths))]
	case 1:
		target = slices.Clone(strands[i].path)
		at := a.rand.IntN(len(target))
		for {
			if h := a.hops[a.rand.IntN(len(a.hops))]; h.from == target[at].from && h.to == target[at].to {
				target[at] = h
				break
			}
		}
	}
	amount := strands[i].amount
	if a.rand.IntN(5) == 0 {
		return add(slices.Delete(strands, i, i+1), target, amount)
	}
	amount *= logUniform(a.rand, 1e-3, 0.9)
	strands[i].amount -= amount
	return add(strands, target, amount)
}

// evaluate runs the strands together. Those that share a pool share its output in proportion.
func (a *annealer) evaluate(strands []strand) float64 {
	amounts, at := make([]float64, len(strands)), make([]int, len(strands))
	var waiting [5]int // for each node, the strands that have yet to reach it
	for i, s := range strands {
		amounts[i] = s.amount
		for _, h := range s.path {
			waiting[h.to]++
		}
	}
	next := func(i int) *hop {
		if at[i] == len(strands[i].path) {
			return nil
		}
		return strands[i].path[at[i]]
	}

	a.legs = a.legs[:0]
	gas := 0.0
	for progress := true; progress; {
		progress = false
		for i := range strands {
			h := next(i)
			if h == nil || waiting[h.from] > 0 {
				continue
			}
			load := 0.0
			for j := range strands {
				if next(j) == h {
					load += amounts[j]
				}
			}
			yield, more, ok := h.at(load)
			if !ok {
				return math.Inf(-1)
			}
			for j := range strands {
				if next(j) == h {
					amounts[j] *= yield / load
					at[j]++
					waiting[h.to]--
				}
			}
			a.legs, gas, progress = append(a.legs, leg{h.Hop, load}), gas+more, true
		}
	}
	if waiting != [5]int{} {
		return math.Inf(-1) // a cycle
	}
	return a.sign()*sum(amounts) - (gas+a.fixedGas(a.legs))*a.gasCost
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
