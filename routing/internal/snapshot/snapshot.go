// Package snapshot holds what a quote knows about pools at one block, and the
// questions that it still has for the chain. It does no I/O.
package snapshot

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

// Ether is native ETH, and the asset that WETH counts as.
var Ether common.Address

// Asset returns the token that stands for a currency in a search: ETH for WETH.
func Asset(currency, weth common.Address) common.Address {
	if currency == weth {
		return Ether
	}
	return currency
}

// Pool is a candidate and its state.
type Pool struct {
	uniswap.Pool
	// Assets are the pool's two currencies, with ETH for WETH.
	Assets [2]common.Address
	// Rank is the pool's place among those of its pair, from 0.
	Rank int
	// Barred is why the pool must not be used, or "".
	Barred string
	State  uniswap.State
}

// NewPool returns a pool whose state is not read yet.
func NewPool(p uniswap.Pool, weth common.Address) *Pool {
	return &Pool{Pool: p, Assets: [2]common.Address{Asset(p.Key.Currency0, weth), Asset(p.Key.Currency1, weth)}}
}

// Exists reports whether the chain has the pool.
func (p *Pool) Exists() bool { return !p.State.SqrtPriceX96.IsZero() }

// Opaque reports whether a hook runs during a swap, so that only the chain can price it.
func (p *Pool) Opaque() bool {
	return uniswap.HookFlags(p.Key.Hooks).Has(uniswap.BeforeSwap | uniswap.AfterSwap)
}

// Hops returns both directions of the pool.
func (p *Pool) Hops() [2]Hop { return [2]Hop{{p, true}, {p, false}} }

// Hop is a pool in one direction.
type Hop struct {
	*Pool
	ZeroForOne bool
}

// In returns the asset that the hop sells.
func (h Hop) In() common.Address { return h.Reverse().Out() }

// Out returns the asset that the hop buys.
func (h Hop) Out() common.Address {
	if h.ZeroForOne {
		return h.Assets[1]
	}
	return h.Assets[0]
}

// Reverse returns the other direction.
func (h Hop) Reverse() Hop { return Hop{h.Pool, !h.ZeroForOne} }

// Probe asks the chain for swaps of several sizes in one pool.
type Probe struct {
	Hop         Hop
	ExactOutput bool
	// Shares are the sizes, as ascending fractions of the whole.
	Shares []float64
	// Whole is the size that a share of 1 stands for, or zero if that is not known. Where
	// hooks stand on the way to the pool, the chain improves on it by running Amount through each lead.
	Whole, Amount float64
	Leads         [][]Hop
	// AndBack adds, after each swap, that of its output in the other direction.
	AndBack bool

	// Fills is the answer.
	Fills []Fill
	// First is one of those swaps again, and Second ran after it: the same swap if First moved the
	// pool's price, and otherwise the swap back, as an exact input. Both fail with AndBack.
	First, Second Fill
	// Flipped is true if the pool takes only the other swap mode. The fills read as if it took this one.
	Flipped bool
}

// Answer stores what the chain returned.
func (p *Probe) Answer(fills []Fill) {
	n := len(fills) - 2
	p.Fills, p.First, p.Second = fills[:n], fills[n], fills[n+1]
	p.Flipped = !p.AndBack && slices.ContainsFunc(p.Fills, func(f Fill) bool { return f.Flipped })
}

// Fill is a swap that ran on the chain: its fixed amount, its other amount and its gas.
type Fill struct {
	Given, Sought, Gas *big.Int
	// SqrtPriceX96 is a hooked pool's price afterwards, and FeeGrowth what the swap
	// added to its fees in the sold token, per unit of liquidity and times 2^128.
	SqrtPriceX96, FeeGrowth *big.Int
	LPFee                   uint32 // that the pool stores afterwards
	Flipped                 bool
}

// OK reports whether the swap succeeded.
func (f Fill) OK() bool { return f.Given != nil && f.Given.Sign() > 0 }

// Amounts returns what the swap sold and bought.
func (f Fill) Amounts(exactOutput bool) (in, out float64) {
	if exactOutput {
		return Float(f.Sought), Float(f.Given)
	}
	return Float(f.Given), Float(f.Sought)
}

// Step is one leg of a plan, in the order that leads away from the trade's fixed amount.
type Step struct {
	Hop
	// From and To number the assets; the fixed amount starts at 0.
	From, To int
	// Given is the leg's fixed amount and Sought its other one.
	Given, Sought *big.Int
	// Fill is set once the leg has run on the chain.
	Fill *Fill
}

// Float returns the nearest float to an amount.
func Float(amount *big.Int) float64 {
	f, _ := amount.Float64()
	return f
}

// Int returns an amount rounded down, and at most 2^127, which is more than any pool takes.
func Int(amount float64) *big.Int {
	if !(amount > 0) {
		return new(big.Int)
	}
	i, _ := big.NewFloat(min(amount, 0x1p127)).Int(nil)
	return i
}
