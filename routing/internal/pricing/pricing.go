// Package pricing values tokens in US dollars from a snapshot of pools. It does no I/O.
//
// A token takes the marginal price of the deepest path of up to three pools to USDG.
// A pool's depth is the lesser of what it buys and what it sells near its price. That is
// what defeats a dust pool: an absurdly high price needs real money to bid with, and at
// an absurdly low price whatever it offers is worth nothing.
package pricing

import (
	"maps"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

const (
	maxHops = 3
	// band is how much worse than the pool's price a trade may be, fees apart, to count as depth.
	band = 1.25
	// minDepth is the least depth, in dollars, that sets a price.
	minDepth = 50
	// solidDepth is the depth from which a path without hooks wins over any path with one.
	solidDepth = 1000
	// A path whose fees leave less than usualKept yields to any solid one, since its price can
	// stand far from the market's at no cost. A pool that leaves baitKept or less sets no price.
	usualKept = 0.9
	baitKept  = 0.1 + 1e-9
)

// Price is the value of a token's base unit.
type Price struct {
	USD float64
	// Hops leads from the token to USDG.
	Hops []snapshot.Hop

	depth, ownDepth float64 // in dollars: of the whole path, and of its first pool
	kept            float64 // after the fees of the whole path
}

// HighFee reports whether the price comes from pools that charge over 10%.
func (p Price) HighFee() bool { return p.kept < usualKept }

func (p Price) firm() bool { return p.depth >= solidDepth && !p.HighFee() }

func (p Price) solid() bool {
	return p.firm() && !slices.ContainsFunc(p.Hops, snapshot.Hop.Hooked)
}

func (p Price) beats(other Price) bool {
	switch {
	case p.solid() != other.solid():
		return p.solid()
	case p.firm() != other.firm():
		return p.firm()
	case p.depth != other.depth:
		return p.depth > other.depth
	}
	return p.ownDepth > other.ownDepth
}

// Book prices the assets of some pools.
type Book struct {
	dollar common.Address
	unit   float64
	hops   []snapshot.Hop
	probes map[snapshot.Hop]*snapshot.Probe // by the hop that sells the token
	local  map[snapshot.Hop]market
}

// market is what a pool says of the token that a hop sells, in units of the token that it buys.
type market struct{ price, depth, kept float64 }

// New returns a book in which dollar, a token with so many decimals, is worth one dollar.
func New(pools []*snapshot.Pool, dollar common.Address, decimals int) *Book {
	b := &Book{
		dollar: dollar, unit: math.Pow10(-decimals),
		probes: map[snapshot.Hop]*snapshot.Probe{}, local: map[snapshot.Hop]market{},
	}
	for _, p := range pools {
		if p.Exists() && p.Assets[0] != p.Assets[1] {
			both := p.Hops()
			b.hops = append(b.hops, both[:]...)
		}
	}
	return b
}

// Prices returns the price of every asset that has one. No barred pool sets a price.
func (b *Book) Prices() map[common.Address]Price {
	return b.from(map[common.Address]float64{b.dollar: b.unit}, func(uniswap.Pool) bool { return false })
}

// from prices every asset that some pools lead from to an anchor, whose price is given.
func (b *Book) from(anchors map[common.Address]float64, skip func(uniswap.Pool) bool) map[common.Address]Price {
	prices := map[common.Address]Price{}
	for asset, usd := range anchors {
		prices[asset] = Given(usd)
	}
	for range maxHops {
		shorter := maps.Clone(prices)
		for _, h := range b.hops {
			base, priced := shorter[h.Out()]
			if !priced || h.Barred != "" || anchors[h.In()] > 0 || skip(h.Pool.Pool) || passes(base.Hops, h.In()) {
				continue
			}
			m := b.market(h)
			p := Price{USD: m.price * base.USD, Hops: append([]snapshot.Hop{h}, base.Hops...), ownDepth: m.depth * base.USD, kept: m.kept * base.kept}
			if p.depth = min(p.ownDepth, base.depth); p.depth >= minDepth && p.beats(prices[h.In()]) {
				prices[h.In()] = p
			}
		}
	}
	return prices
}

func passes(hops []snapshot.Hop, asset common.Address) bool {
	return slices.ContainsFunc(hops, func(h snapshot.Hop) bool { return h.Out() == asset })
}

func (b *Book) market(h snapshot.Hop) market {
	if h.Opaque() {
		return sampled(h, b.probes[h])
	}
	m, known := b.local[h]
	if !known {
		m = fromState(h)
		b.local[h] = m
	}
	return m
}

func fromState(h snapshot.Hop) market {
	price := curve.Spot(&h.State, h.ZeroForOne)
	kept := min(curve.Kept(&h.State, true), curve.Kept(&h.State, false))
	sell, buy := curve.Feeless(&h.State, h.ZeroForOne), curve.Feeless(&h.State, !h.ZeroForOne)
	if kept <= baitKept || sell.Limit() == 0 || buy.Limit() == 0 {
		return market{}
	}
	bids := sell.At(sell.Until(price / band))
	asks := buy.At(buy.Until(1/price/band)) * price
	return market{price, min(bids, asks) * kept, kept}
}
