package uniswap

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// ether is native ETH as a currency.
var ether common.Address

// graph is a plan seen as tokens and the legs between them.
type graph struct {
	Plan
	weth common.Address
}

// node returns the token that stands for a currency: ETH for WETH.
func (g graph) node(currency common.Address) common.Address {
	if currency == g.weth {
		return ether
	}
	return currency
}

func (g graph) source() common.Address { return g.node(g.TokenIn) }
func (g graph) sink() common.Address   { return g.node(g.TokenOut) }

// sellers returns the nodes that legs leave, each after all that feed it. The
// first is the source.
func (g graph) sellers() (nodes []common.Address) {
	for _, leg := range g.Legs {
		nodes = appendNew(nodes, g.node(leg.CurrencyIn()))
	}
	return nodes
}

func (g graph) outOf(node common.Address) []Leg {
	return filter(g.Legs, func(l Leg) bool { return g.node(l.CurrencyIn()) == node })
}

func (g graph) into(node common.Address) []Leg {
	return filter(g.Legs, func(l Leg) bool { return g.node(l.CurrencyOut()) == node })
}

// check finds what breaks the promises of a Plan.
func (g graph) check() error {
	switch {
	case g.TokenIn == g.TokenOut:
		return errors.New("it buys the token that it sells")
	case len(g.Legs) == 0 && g.source() != g.sink():
		return errors.New("it has no legs")
	}
	used := map[Pool]bool{}
	bought := map[common.Address]bool{g.source(): true}
	sold := map[common.Address]bool{}
	for _, leg := range g.Legs {
		if err := leg.check(); err != nil {
			return fmt.Errorf("pool %s: %w", leg.Pool, err)
		}
		from, to := g.node(leg.CurrencyIn()), g.node(leg.CurrencyOut())
		sold[from] = true
		switch {
		case used[leg.Pool]:
			return fmt.Errorf("it uses pool %s twice", leg.Pool)
		case !bought[from]:
			return fmt.Errorf("it sells %s before buying it", leg.CurrencyIn())
		case sold[to]:
			return fmt.Errorf("it buys %s after selling it", leg.CurrencyOut())
		case from == g.sink():
			return errors.New("it sells its own output")
		}
		used[leg.Pool], bought[to] = true, true
	}
	for _, leg := range g.Legs {
		if to := g.node(leg.CurrencyOut()); to != g.sink() && !sold[to] {
			return fmt.Errorf("it buys %s and never sells it", leg.CurrencyOut())
		}
	}
	return nil
}

func (l Leg) check() error {
	switch {
	case l.Pool.Protocol != V3 && l.Pool.Protocol != V4:
		return fmt.Errorf("unknown protocol %s", l.Pool.Protocol)
	case l.Pool.Protocol == V3 && (l.Pool.Key.Currency0 == ether || l.Pool.Hooked()):
		return errors.New("a v3 pool has neither native ETH nor a hook")
	case !isAmount(l.AmountIn) || !isAmount(l.AmountOut) || l.AmountIn.Sign() == 0 || l.AmountOut.Sign() == 0:
		// To the router, zero would mean "whatever is open".
		return errors.New("a leg's amounts must be from 1 to 2^127-1")
	}
	return l.Pool.Key.Validate()
}

// isAmount reports whether the PoolManager can account for v.
func isAmount(v *big.Int) bool { return v != nil && v.Sign() >= 0 && v.BitLen() <= 127 }

// RunsBackward reports whether the router can run the plan from its output to its
// input, and so spend only what an exact output needs. Every path must then stay in one
// protocol, make no change between ETH and WETH, and share no v3 pool with another path.
func (p Plan) RunsBackward(weth common.Address) bool {
	return p.ExactOutput && graph{p, weth}.reversible()
}

// Refund returns the further swaps of an exact output that cannot run backwards. Such
// a plan sells all of MaxIn, and these sell what it did not need back into the input,
// each through the largest leg that bought it. They have no amounts.
func (p Plan) Refund(terms Terms) (legs []Leg) {
	g := graph{p, terms.WETH}
	if !p.ExactOutput || g.check() != nil || g.reversible() || totalIn(g.outOf(g.source())).Cmp(terms.MaxIn) == 0 {
		return nil
	}
	returned := map[common.Address]bool{}
	for _, node := range slices.Backward(g.sellers()[1:]) {
		if out := g.outOf(node); returned[node] || len(filter(out, g.isFinal)) == len(out) {
			largest := slices.MaxFunc(g.into(node), func(a, b Leg) int { return a.AmountOut.Cmp(b.AmountOut) })
			legs = append(legs, Leg{Pool: largest.Pool, ZeroForOne: !largest.ZeroForOne})
			returned[g.node(largest.CurrencyIn())] = true
		}
	}
	return legs
}

// isFinal reports whether a leg buys the output.
func (g graph) isFinal(l Leg) bool { return g.node(l.CurrencyOut()) == g.sink() }

func (g graph) reversible() bool {
	if _, ok := g.v3Paths(); !ok {
		return false
	}
	v4 := filter(g.Legs, isV4)
	for _, leg := range v4 {
		for _, currency := range []common.Address{leg.CurrencyIn(), leg.CurrencyOut()} {
			if node := g.node(currency); node == g.source() || node == g.sink() {
				continue
			}
			if totalOut(buying(v4, currency)).Cmp(totalIn(selling(v4, currency))) != 0 {
				return false
			}
		}
	}
	return true
}

// v3Paths joins the v3 legs into paths from the source to the sink, each leg
// selling exactly what the one before it bought. It fails if a leg is left over.
func (g graph) v3Paths() (paths [][]Leg, ok bool) {
	for _, leg := range g.Legs {
		switch {
		case isV4(leg):
		case g.node(leg.CurrencyIn()) == g.source():
			paths = append(paths, []Leg{leg})
		default:
			i := slices.IndexFunc(paths, func(path []Leg) bool {
				last := path[len(path)-1]
				return last.CurrencyOut() == leg.CurrencyIn() && last.AmountOut.Cmp(leg.AmountIn) == 0
			})
			if i < 0 {
				return nil, false
			}
			paths[i] = append(paths[i], leg)
		}
	}
	return paths, !slices.ContainsFunc(paths, func(path []Leg) bool { return !g.isFinal(path[len(path)-1]) })
}

func isV4(l Leg) bool { return l.Pool.Protocol == V4 }

func selling(legs []Leg, currency common.Address) []Leg {
	return filter(legs, func(l Leg) bool { return l.CurrencyIn() == currency })
}

func buying(legs []Leg, currency common.Address) []Leg {
	return filter(legs, func(l Leg) bool { return l.CurrencyOut() == currency })
}

func totalIn(legs []Leg) *big.Int {
	sum := new(big.Int)
	for _, leg := range legs {
		sum.Add(sum, leg.AmountIn)
	}
	return sum
}

func totalOut(legs []Leg) *big.Int {
	sum := new(big.Int)
	for _, leg := range legs {
		sum.Add(sum, leg.AmountOut)
	}
	return sum
}

func filter(legs []Leg, keep func(Leg) bool) []Leg {
	return slices.DeleteFunc(slices.Clone(legs), func(l Leg) bool { return !keep(l) })
}

func appendNew(list []common.Address, a common.Address) []common.Address {
	if slices.Contains(list, a) {
		return list
	}
	return append(list, a)
}
