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
	// tightKept is the least that a path's fees may leave for its price to be taken as it is.
	tightKept = 0.97
	// minShare is how deep a path must be beside the pools that it checks, so that
	// a little money cannot get an honest trade refused.
	minShare = 0.1
	// minBacking is the least, in dollars, that a barred pool must trade near its price to dispute another.
	minBacking = 100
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
	routeDepth := b.depths(func(p *snapshot.Pool) bool { return onRoute(p.Pool) }, func(asset common.Address) float64 { return all[asset].USD })
	prices := b.from(anchors, onRoute)
	maps.DeleteFunc(prices, func(asset common.Address, p Price) bool {
		return p.depth < max(solidDepth, minShare*routeDepth[asset])
	})
	return prices
}

// depths returns, in dollars, each asset's deepest market among some pools.
func (b *Book) depths(among func(*snapshot.Pool) bool, usd func(common.Address) float64) map[common.Address]float64 {
	depths := map[common.Address]float64{}
	for _, h := range b.hops {
		if among(h.Pool) {
			depths[h.In()] = max(depths[h.In()], max(b.market(h).depth, fromState(h).depth)*usd(h.Out()))
		}
	}
	return depths
}

// Backed selects the barred hops that hold enough money to dispute the allowed pools' price of a token.
// Their hooks can answer anything, so only the liquidity in the PoolManager counts. One side of
// it is enough, since a launch has no bids. A doubted pool must be the token's main market.
func (b *Book) Backed(token common.Address, doubted func(uniswap.Pool) bool, usd func(common.Address) float64) func(snapshot.Hop) bool {
	allowedDepth := b.depths(func(p *snapshot.Pool) bool { return p.Barred == "" && slices.Contains(p.Assets[:], token) }, usd)[token]
	return func(h snapshot.Hop) bool {
		offer := curve.Feeless(&h.State, h.ZeroForOne)
		if offer.Limit() == 0 || h.In() != token && h.Out() != token {
			return false
		}
		in := offer.Until(offer.Rate(0) / band)
		atRoutePrice := offer.At(in) * usd(h.Out())
		atOwnPrice := atRoutePrice
		if h.Out() == token {
			atOwnPrice = in * usd(h.In())
		}
		if doubted(h.Pool.Pool) {
			return atOwnPrice >= max(solidDepth, allowedDepth/minShare)
		}
		return atOwnPrice >= minBacking && atRoutePrice >= minShare*allowedDepth
	}
}
