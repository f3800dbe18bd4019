package pricing

import (
	"maps"
	"math"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

const (
	// tightKept is the least that a path's fees may leave for its price to be taken as it is.
	tightKept = 0.97
	// minShare is how deep a path must be beside the pools that it checks, so that
	// a little money cannot get an honest trade refused.
	minShare = 0.1
)

// Bounds returns the range in which a price puts the market's: nothing holds a pool
// closer to that than its fee. The two are equal where the fee is small.
func (p Price) Bounds() (low, high float64) {
	if p.kept >= tightKept {
		return p.USD, p.USD
	}
	return p.USD * p.kept, p.USD / p.kept
}

// Given returns a price that rests on no pool.
func Given(usd float64) Price { return Price{USD: usd, depth: math.Inf(1), kept: 1} }

// Checked returns the prices that owe nothing to a route's pools: those of the dollar and
// of the feeds, and those that other pools of real depth give in them.
func (b *Book) Checked(feeds map[common.Address]float64, onRoute func(uniswap.Pool) bool) map[common.Address]Price {
	anchors := maps.Clone(feeds)
	anchors[b.dollar] = b.unit
	all := b.from(anchors, func(uniswap.Pool) bool { return false })
	routeDepth := map[common.Address]float64{}
	for _, h := range b.hops {
		if onRoute(h.Pool.Pool) {
			depth := max(b.market(h).depth, fromState(h).depth) * all[h.Out()].USD
			routeDepth[h.In()] = max(routeDepth[h.In()], depth)
		}
	}
	prices := b.from(anchors, onRoute)
	maps.DeleteFunc(prices, func(asset common.Address, p Price) bool {
		return p.depth < max(solidDepth, minShare*routeDepth[asset])
	})
	return prices
}
