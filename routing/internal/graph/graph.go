// Package graph turns a snapshot of pools into a search problem, and the search's
// answers into plans with exact amounts. It does no I/O.
package graph

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/fees"
	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// Gas of the parts of a transaction through the Universal Router. Crossed ticks and hooks come on top.
const (
	BaseGas = 80_000
	V3Gas   = 90_000
	V4Gas   = 65_000
	WrapGas = 45_000
	MixGas  = 35_000 // for using both protocols
)

// Trade is what to route.
type Trade struct {
	TokenIn, TokenOut common.Address
	Amount            *big.Int
	ExactOutput       bool
	// Via are the assets that a route may pass through.
	Via  []common.Address
	WETH common.Address
	// InputRounds says that a transfer of TokenIn may arrive a unit short.
	InputRounds bool
}

// Graph holds the hops that could serve a trade.
type Graph struct {
	Trade
	nodes []common.Address // assets, numbered as in package search
	edges []*edge
}

// edge is a hop seen from the trade's fixed amount, so an exact output crosses it backwards.
type edge struct {
	snapshot.Hop
	from, to int
	// shape is what the pool does without a hook. For an opaque pool, curve is empty until it is sampled.
	shape, curve *curve.Curve
	probe        *snapshot.Probe
	meter        *fees.Meter

	overcharges string // why the hook's fee bars this direction
	wrongMode   bool   // the hop runs only in the other swap mode
}

// New returns the graph of those pools that lie on a path of up to three hops.
func New(t Trade, pools []*snapshot.Pool) *Graph {
	g := &Graph{Trade: t, nodes: []common.Address{snapshot.Asset(t.TokenIn, t.WETH), snapshot.Asset(t.TokenOut, t.WETH)}}
	if t.ExactOutput {
		slices.Reverse(g.nodes)
	}
	g.nodes = append(g.nodes, t.Via[:min(len(t.Via), search.MaxNodes-2)]...)

	var linked [search.MaxNodes][search.MaxNodes]bool
	for _, p := range pools {
		for _, h := range p.Hops() {
			from, to := slices.Index(g.nodes, h.In()), slices.Index(g.nodes, h.Out())
			if t.ExactOutput {
				from, to = to, from
			}
			if p.Exists() && min(from, to) >= 0 && from != to && from != search.Sought && to != search.Fixed {
				g.edges = append(g.edges, &edge{Hop: h, from: from, to: to})
				linked[from][to] = true
			}
		}
	}
	g.edges = slices.DeleteFunc(g.edges, func(e *edge) bool { return !onRoute(&linked, e.from, e.to) })
	g.edges = g.edges[:min(len(g.edges), search.MaxEdges)]
	g.Refresh()
	return g
}

func onRoute(linked *[search.MaxNodes][search.MaxNodes]bool, from, to int) bool {
	first, last := from == search.Fixed, to == search.Sought
	if (first || linked[search.Fixed][from]) && (last || linked[to][search.Sought]) {
		return true
	}
	for via := search.Sought + 1; via < search.MaxNodes; via++ {
		if first && linked[to][via] && linked[via][search.Sought] || last && linked[search.Fixed][via] && linked[via][from] {
			return true
		}
	}
	return false
}

// Pools returns the pools of the graph. One that serves in both directions comes twice.
func (g *Graph) Pools() []*snapshot.Pool {
	pools := make([]*snapshot.Pool, len(g.edges))
	for i, e := range g.edges {
		pools[i] = e.Pool
	}
	return pools
}

// Barred yields each pool that could have served the trade but is barred, and why.
func (g *Graph) Barred(yield func(*snapshot.Pool, string) bool) {
	for _, e := range g.edges {
		if !unbarred(e) && !yield(e.Pool, cmp.Or(e.Barred, e.overcharges)) {
			return
		}
	}
}

// Refresh rebuilds the curves from the pools' states and the probes' fills.
func (g *Graph) Refresh() {
	for _, e := range g.edges {
		e.shape = curve.FromState(&e.State, e.ZeroForOne)
		if g.ExactOutput {
			e.shape = e.shape.Inverse()
		}
		if e.curve = e.shape; e.Opaque() {
			e.curve = curve.FromSamples(e.points(g.ExactOutput), e.shape)
		}
		e.wrongMode = g.refusesMode(e)
	}
}

// points returns the samples as a trade in one swap mode sees them.
func (e *edge) points(exactOutput bool) (points []curve.Point) {
	if e.probe == nil {
		return nil
	}
	for _, f := range e.probe.Fills {
		if f.OK() {
			// A sample's gas includes the pool's own part, which the leg already counts.
			hookGas := max(snapshot.Float(f.Gas)-V4Gas, 0)
			x, y := f.Amounts(exactOutput != e.probe.ExactOutput)
			points = append(points, curve.Point{X: x, Y: y, Gas: hookGas})
		}
	}
	return points
}

// filter says which edges a search may use.
type filter func(*edge) bool

func unbarred(e *edge) bool { return e.Barred == "" && e.overcharges == "" }

func allowed(e *edge) bool { return unbarred(e) && !e.wrongMode }

func (f filter) and(other filter) filter { return func(e *edge) bool { return f(e) && other(e) } }

// problem is the search over some edges. gasCost is the price of one gas in the sought token.
func (g *Graph) problem(gasCost float64, use filter) search.Problem {
	p := search.Problem{
		Edges: make([]search.Edge, len(g.edges)), Amount: snapshot.Float(g.Amount), ExactOutput: g.ExactOutput,
		GasCost: gasCost, Form: g.form(g.TokenIn) | g.form(g.TokenOut), WrapGas: WrapGas, MixGas: MixGas,
	}
	for i, e := range g.edges {
		p.Edges[i] = search.Edge{From: e.from, To: e.to, Gas: V4Gas, Form: g.formOf(e)}
		if e.Protocol == uniswap.V3 {
			p.Edges[i].Gas = V3Gas
		}
		if use(e) {
			p.Edges[i].Curve = e.curve
		}
	}
	return p
}

func (g *Graph) formOf(e *edge) search.Form {
	form := g.form(e.Key.Currency0) | g.form(e.Key.Currency1)
	if e.Protocol == uniswap.V3 {
		return form | search.V3
	}
	return form | search.V4
}

func (g *Graph) form(currency common.Address) search.Form {
	switch currency {
	case snapshot.Ether:
		return search.Native
	case g.WETH:
		return search.Wrapped
	}
	return 0
}

// better reports whether a is a better sought amount than b. Zero is no amount at all.
func (g *Graph) better(a, b float64) bool {
	return a > 0 && (b == 0 || a != b && a < b == g.ExactOutput)
}
