package graph

import (
	"math/big"
	"slices"

	"github.com/hookline/hookline/routing/internal/search"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// refundPenalty handicaps an exact-output plan that the router cannot run backwards. Such
// a plan must sell its spare slippage back, which costs gas and fees and may fail.
const refundPenalty = 0.005

// Chooser picks among the options of a graph, at one price of gas.
type Chooser struct {
	*Graph
	// GasCost is the price of one gas in the sought token.
	GasCost float64
	Limits
	// LastResort offers a plan beyond the limits, or through barred pools, when there is no other.
	LastResort bool
}

// Shortlist returns the best allowed option, and stand-ins in case a hook does not keep to its
// samples: the best without hooks, and the best unsplit paths. It is empty if nothing can fill the trade.
func (c Chooser) Shortlist() []*Option {
	best := c.bestWithinLimits(allowed)
	if best == nil && c.LastResort {
		best = c.best(allowed)
	}
	if best == nil && c.LastResort {
		best = c.Unbarred()
	}
	if best == nil {
		return nil
	}
	options := []*Option{best}
	if !best.Hooked() {
		return options
	}
	others := append(c.Singles(2), c.bestWithinLimits(func(e *edge) bool { return allowed(e) && !e.Hooked() }))
	for _, o := range others {
		if o != nil && !slices.ContainsFunc(options, func(other *Option) bool { return slices.Equal(o.edges, other.edges) }) {
			options = append(options, o)
		}
	}
	return options
}

// Singles returns up to n allowed unsplit paths, best first.
func (c Chooser) Singles(n int) []*Option { return c.singles(allowed, n) }

func (c Chooser) singles(use filter, n int) (options []*Option) {
	for _, f := range search.Singles(c.problem(c.GasCost, use), n) {
		if o := c.Fill(f); o != nil {
			options = append(options, o)
		}
	}
	return options
}

// Pick returns the best of some options, which may be nil, or nil if there is none.
func (c Chooser) Pick(options ...*Option) (best *Option) {
	for _, o := range options {
		if o != nil && (best == nil || c.worth(o) > c.worth(best)) {
			best = o
		}
	}
	return best
}

func (c Chooser) worth(o *Option) float64 {
	if c.needsRefund(o) {
		return o.Net(c.GasCost) * (1 + refundPenalty)
	}
	return o.Net(c.GasCost)
}

func (c Chooser) needsRefund(o *Option) bool {
	return c.ExactOutput && !o.Plan().RunsBackward(c.WETH)
}

func (c Chooser) best(use filter) *Option {
	// The search cannot see how pools round, so exact amounts decide between its answer and simpler ones.
	options := append(c.singles(use, 3), c.Fill(search.Pair(c.problem(c.GasCost, use))))
	searched := c.search(use)
	if searched != nil && c.needsRefund(searched) {
		options = append(options, c.singles(use, 16)...)
		for _, kind := range c.reversibleKinds() {
			options = append(options, c.search(use.and(kind)))
		}
	}
	return c.Pick(append(options, searched)...)
}

func (c Chooser) search(use filter) *Option { return c.Fill(search.Best(c.problem(c.GasCost, use))) }

// reversibleKinds are sets of pools whose plans tend to run backwards: beside the direct
// pools, those of one protocol that meet in one form of ETH.
func (c Chooser) reversibleKinds() []filter {
	kind := func(protocol uniswap.Protocol, avoid search.Form) filter {
		if c.form(c.TokenIn)|c.form(c.TokenOut) != 0 {
			avoid = 0 // ETH is not an intermediate
		}
		return func(e *edge) bool {
			direct := e.from == search.Fixed && e.to == search.Sought
			return direct || e.Protocol == protocol && c.formOf(e)&avoid == 0
		}
	}
	return []filter{kind(uniswap.V4, search.Wrapped), kind(uniswap.V4, search.Native), kind(uniswap.V3, 0)}
}

// Unbarred returns the best option if barred pools were allowed, or nil if it needs none of them.
func (c Chooser) Unbarred() *Option {
	barred := func(e *edge) bool { return !unbarred(e) && e.curve.Limit() > 0 }
	if !slices.ContainsFunc(c.edges, barred) {
		return nil
	}
	if o := c.best(func(e *edge) bool { return !e.wrongMode }); o != nil && slices.ContainsFunc(o.edges, barred) {
		return o
	}
	return nil
}

// Forgone estimates how much better than an option the sought amount could be with barred pools.
func (c Chooser) Forgone(o *Option) *big.Int {
	gain := new(big.Int)
	if unbarred := c.Unbarred(); unbarred != nil {
		if gain.Sub(unbarred.Sought(), o.Sought()); c.ExactOutput {
			gain.Neg(gain)
		}
	}
	if gain.Sign() < 0 {
		return new(big.Int)
	}
	return gain
}

// Connected reports whether allowed pools that can trade join the two tokens, at any size.
func (g *Graph) Connected() bool { return search.Connected(g.problem(0, unbarred)) }

// DeadEnd returns a pool whose samples all failed, if no other pool trades its end of the trade.
func (g *Graph) DeadEnd() *snapshot.Pool {
	for _, end := range []int{search.Fixed, search.Sought} {
		there := slices.DeleteFunc(slices.Clone(g.edges), func(e *edge) bool { return e.from != end && e.to != end })
		works := slices.ContainsFunc(there, func(e *edge) bool { return e.curve.Limit() > 0 })
		if i := slices.IndexFunc(there, func(e *edge) bool { return e.probe != nil && len(e.probe.Fills) > 0 }); i >= 0 && !works {
			return there[i].Pool
		}
	}
	return nil
}

// TooSmall reports whether the amount is so small that some path would give nothing for it.
func (g *Graph) TooSmall() bool {
	sought := g.Sought()
	return !g.ExactOutput && sought > 0 && (sought < 8 || g.Amount.BitLen() < 4)
}

// Drop takes the edges of some pools out of every later search.
func (g *Graph) Drop(drop func(uniswap.Pool) bool) {
	g.edges = slices.DeleteFunc(g.edges, func(e *edge) bool { return drop(e.Pool.Pool) })
}
