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
)

const (
	maxHops = 3
	// band is how much worse than the pool's price a trade may be, fees included, to count as depth.
	band = 1.25
	// minDepth is the least depth, in dollars, that sets a price.
	minDepth = 50
	// solidDepth is the depth from which a path without hooks wins over any path with one.
	solidDepth = 1000
)

// Price is the value of a token's smallest unit.
type Price struct {
	USD float64
	// Hops leads from the token to USDG.
	Hops []snapshot.Hop

	depth, ownDepth float64 // in dollars: of the whole path, and of its first pool
}

func (p Price) solid() bool {
	return p.depth >= solidDepth && !slices.ContainsFunc(p.Hops, snapshot.Hop.Hooked)
}

func (p Price) beats(other Price) bool {
	switch {
	case p.solid() != other.solid():
		return p.solid()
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
type market struct{ price, depth float64 }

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
	prices := map[common.Address]Price{b.dollar: {USD: b.unit, depth: math.Inf(1)}}
	for range maxHops {
		shorter := maps.Clone(prices)
		for _, h := range b.hops {
			base, priced := shorter[h.Out()]
			if !priced || h.Barred != "" || h.In() == b.dollar || passes(base.Hops, h.In()) {
				continue
			}
			m := b.market(h)
			p := Price{USD: m.price * base.USD, Hops: append([]snapshot.Hop{h}, base.Hops...), ownDepth: m.depth * base.USD}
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
	sell, buy := curve.FromState(&h.State, h.ZeroForOne), curve.FromState(&h.State, !h.ZeroForOne)
	if sell.Limit() == 0 || buy.Limit() == 0 {
		return market{}
	}
	bids := sell.At(sell.Until(price / band))
	asks := buy.At(buy.Until(1/price/band)) * price
	return market{price, min(bids, asks)}
}
