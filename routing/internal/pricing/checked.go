package pricing

import (
	"maps"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

const (
	// tightKept is the least that a path's fees may leave for it to check another price.
	// Nothing holds a pool's price closer to the market than its fee.
	tightKept = 0.97
	// minShare is how deep such a path must be beside the pools that it checks, so that
	// a little money cannot get an honest trade refused.
	minShare = 0.1
)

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
		return p.kept < tightKept || p.depth < max(solidDepth, minShare*routeDepth[asset])
	})
	return prices
}
