package graph

import (
	"math/big"
	"slices"

	"github.com/hookline/hookline/routing/internal/snapshot"
)

// modePenalty is how much better a plan must be to be worth trading in the mode that was not asked for.
const modePenalty = 0.005

// OtherMode restates the trade in the other swap mode, if the best plan needs a pool that
// takes only that. The new fixed amount is what that plan would give or cost, moved
// against the trader by the slippage, so that the amount asked for becomes the limit.
func (c Chooser) OtherMode(slippage float64, minOut *big.Int) (other Chooser, needed bool) {
	if !slices.ContainsFunc(c.edges, func(e *edge) bool { return e.wrongMode }) {
		return other, false
	}
	asked, best := c.bestWithinLimits(allowed), c.bestWithinLimits(unbarred)
	if best == nil && c.LastResort {
		best = c.best(func(*edge) bool { return true })
	}
	if best == nil || !slices.ContainsFunc(best.edges, func(e *edge) bool { return e.wrongMode }) {
		return other, false
	}
	sought := snapshot.Float(best.Sought())
	if asked != nil && c.worth(best)-c.worth(asked) <= modePenalty*sought {
		return other, false
	}

	t := c.Trade
	if t.ExactOutput = !t.ExactOutput; !t.ExactOutput {
		t.Amount = snapshot.Int(sought*(1+slippage) + 1)
	} else if t.Amount = snapshot.Int(sought * (1 - slippage)); minOut != nil && minOut.Cmp(t.Amount) > 0 {
		t.Amount = minOut
	}
	if t.Amount.Sign() == 0 {
		return other, false
	}
	other = c
	other.Graph, other.GasCost = c.mirrored(t), c.GasCost*snapshot.Float(c.Amount)/sought
	return other, true
}

// mirrored is the same graph, with its samples, seen from the trade's other end.
func (g *Graph) mirrored(t Trade) *Graph {
	m := &Graph{Trade: t, nodes: slices.Clone(g.nodes)}
	slices.Reverse(m.nodes[:2])
	for _, e := range g.edges {
		m.edges = append(m.edges, &edge{Hop: e.Hop, from: mirror(e.to), to: mirror(e.from), probe: e.probe, overcharges: e.overcharges})
	}
	m.Refresh()
	return m
}

// refusesMode reports whether a hop cannot run in the graph's swap mode.
func (g *Graph) refusesMode(e *edge) bool {
	if e.probe != nil && e.probe.Flipped {
		return e.probe.ExactOutput == g.ExactOutput
	}
	// An exact output pays its debt to the unit, which a token that rounds cannot.
	return g.ExactOutput && g.InputRounds && e.In() == g.TokenIn
}
