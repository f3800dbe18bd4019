package graph

import (
	"math/big"
	"slices"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// Option is one way to make the trade. Its amounts are exact where no hook runs, and
// estimates elsewhere until it is confirmed.
type Option struct {
	Steps []snapshot.Step
	Gas   uint64

	graph *Graph
	edges []*edge // of the steps
}

// Fill gives a flow whole amounts. It returns nil if a pool cannot fill its part.
func (g *Graph) Fill(f search.Flow) *Option {
	if !f.Found() {
		return nil
	}
	var held, planned [search.MaxNodes]big.Int
	held[search.Fixed].Set(g.Amount)
	weights := make([]*big.Int, len(f.Legs))
	for i, leg := range f.Legs {
		from := g.edges[leg.Edge].from
		weights[i] = weight(leg.Load)
		planned[from].Add(&planned[from], weights[i])
	}

	o := &Option{graph: g, Gas: BaseGas + uint64(f.Gas)}
	for i, leg := range f.Legs {
		e := g.edges[leg.Edge]
		given := new(big.Int).Mul(&held[e.from], weights[i])
		given.Div(given, &planned[e.from])
		planned[e.from].Sub(&planned[e.from], weights[i])
		held[e.from].Sub(&held[e.from], given)
		sought := g.swap(e, given)
		if sought == nil || sought.Sign() == 0 {
			return nil
		}
		held[e.to].Add(&held[e.to], sought)
		o.Steps = append(o.Steps, snapshot.Step{Hop: e.Hop, From: e.from, To: e.to, Given: given, Sought: sought})
		o.edges = append(o.edges, e)
	}
	return o
}

// weight turns a load into a positive integer that keeps its fraction.
func weight(load float64) *big.Int {
	w, _ := big.NewFloat(load*0x1p32 + 1).Int(nil)
	return w
}

// swap returns the sought amount of one leg, or nil if the pool cannot fill it.
func (g *Graph) swap(e *edge, given *big.Int) *big.Int {
	if e.Opaque() {
		return snapshot.Int(e.curve.At(min(snapshot.Float(given), e.curve.Limit())))
	}
	amount, overflow := uint256.FromBig(given)
	swap := e.State.ExactIn
	if g.ExactOutput {
		swap = e.State.ExactOut
	}
	fill, err := swap(e.ZeroForOne, amount)
	switch {
	case overflow || err != nil || fill.Stop != uniswap.Filled:
		return nil
	case g.ExactOutput:
		return fill.In.ToBig()
	}
	return fill.Out.ToBig()
}

// Confirm replaces the option's amounts with those that the chain gave. If the option
// failed there, it returns the pool at fault instead.
func (o *Option) Confirm(fills []snapshot.Fill) (failed *snapshot.Pool) {
	if len(fills) != len(o.Steps) {
		return o.Steps[0].Pool
	}
	if i := slices.IndexFunc(fills, func(f snapshot.Fill) bool { return !f.OK() }); i >= 0 {
		return o.Steps[i].Pool
	}
	for i, f := range fills {
		o.Steps[i].Given, o.Steps[i].Sought, o.Steps[i].Fill = f.Given, f.Sought, &f
	}
	return nil
}

// Sought returns the output, or the input of an exact output.
func (o *Option) Sought() *big.Int {
	total := new(big.Int)
	for _, step := range o.Steps {
		if step.To == search.Sought {
			total.Add(total, step.Sought)
		}
	}
	return total
}

// Amounts returns what the option sells and what it buys.
func (o *Option) Amounts() (in, out *big.Int) {
	if o.graph.ExactOutput {
		return o.Sought(), new(big.Int).Set(o.graph.Amount)
	}
	return new(big.Int).Set(o.graph.Amount), o.Sought()
}

// Net is the sought amount after gas, negated for an exact output, so more is better.
func (o *Option) Net(gasCost float64) float64 {
	sought := snapshot.Float(o.Sought())
	if o.graph.ExactOutput {
		sought = -sought
	}
	return sought - float64(o.Gas)*gasCost
}

// Hooked reports whether any pool of the option has a hook.
func (o *Option) Hooked() bool { return slices.ContainsFunc(o.edges, (*edge).Hooked) }

// Plan returns the option as legs from the input to the output.
func (o *Option) Plan() uniswap.Plan {
	g := o.graph
	plan := uniswap.Plan{TokenIn: g.TokenIn, TokenOut: g.TokenOut, ExactOutput: g.ExactOutput}
	for _, step := range o.Steps {
		leg := uniswap.Leg{Pool: step.Pool.Pool, ZeroForOne: step.ZeroForOne, AmountIn: step.Given, AmountOut: step.Sought}
		if g.ExactOutput {
			leg.AmountIn, leg.AmountOut = leg.AmountOut, leg.AmountIn
		}
		plan.Legs = append(plan.Legs, leg)
	}
	if g.ExactOutput {
		slices.Reverse(plan.Legs)
	}
	return plan
}
