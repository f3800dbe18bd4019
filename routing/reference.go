package routing

import (
	"cmp"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/pricing"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// Reference is what a token of a trade is worth by something other than the trade's route.
type Reference struct {
	// USD is the value of one base unit, or zero if that is unknown.
	USD float64
	// Checked is true if a feed or other pools say so. Otherwise USD follows the
	// route's own prices, fees apart, from the nearest token that has a value.
	Checked bool
	// ByRefusedRoute is true if what says so is a route that pays more, but is barred or charges too much.
	ByRefusedRoute bool
	// Basis lists the currencies that the value rests on. The last is USDG, or a token with a feed.
	Basis []common.Address
}

// references values the trade's tokens, and its gas. It returns the prices that owe nothing to the route.
func (s *Survey) references(quote *Quote, best *graph.Option, found Findings) map[common.Address]pricing.Price {
	checked, assets := s.checkedPrices(quote, found), []common.Address{s.in, s.out}
	for _, leg := range quote.Plan.Legs {
		assets = append(assets, s.router.asset(leg.CurrencyIn()))
	}
	values := map[common.Address]Reference{}
	for _, asset := range assets {
		if low, high := checked[asset].Bounds(); low > 0 && low == high {
			values[asset] = Reference{USD: low, Checked: true, Basis: basis(asset, checked[asset])}
		}
	}
	checks := len(values)
	for _, asset := range assets {
		if price := s.prices[asset]; len(values) == 0 && price.USD > 0 {
			values[asset] = Reference{USD: price.USD, Basis: basis(asset, price)}
		}
	}
	if best != nil {
		mids := best.Mids()
		spread(values, mids)
		for _, mid := range mids {
			quote.HookShift = max(quote.HookShift, mid.Shift)
		}
	}
	// Pools with a high fee only bound a price.
	for _, asset := range []common.Address{s.in, s.out} {
		if low, high := checked[asset].Bounds(); low < high && values[asset].USD > 0 {
			values[asset], checks = Reference{USD: min(max(values[asset].USD, low), high), Checked: true, Basis: basis(asset, checked[asset])}, checks+1
		}
	}
	quote.ReferenceIn, quote.ReferenceOut, quote.PriceChecked = values[s.in], values[s.out], checks > 1
	quote.GasUSD = float64(quote.Gas) * snapshot.Float(quote.GasPrice) * cmp.Or(checked[snapshot.Ether].USD, s.prices[snapshot.Ether].USD)
	return checked
}

// checkByRefusedRoute bounds a value that no feed fixes by what a refused route pays.
// Without this, a launch's anti-snipe fee or its untrusted hook would send a trader to any
// stranger's pool, at any price.
func (s *Survey) checkByRefusedRoute(q *Quote, chooser graph.Chooser, checked map[common.Address]pricing.Price, found Findings) {
	in, out := &q.ReferenceIn, &q.ReferenceOut
	if in.USD == 0 || out.USD == 0 {
		return
	}
	ends := map[common.Address]float64{s.in: in.USD, s.out: out.USD}
	usd := func(asset common.Address) float64 {
		return cmp.Or(ends[asset], checked[asset].USD, s.prices[asset].USD)
	}
	for _, token := range []common.Address{s.out, s.in} {
		low, high := checked[token].Bounds()
		confirmed, chooser := low > 0 && low == high, chooser
		if confirmed && checked[token].Hops == nil { // by a feed, or at par
			continue
		}
		if confirmed { // only the token's main market overrules its other pools, and no fee shows that
			chooser.Limits = graph.Limits{}
		}
		doubted := func(p uniswap.Pool) bool { return confirmed || found.Cheats != nil && found.Cheats(p) }
		switch rate := chooser.RefusedRate(s.book.Backed(token, doubted, usd)); {
		case rate <= in.USD/out.USD:
		case token == s.in:
			in.USD, in.Checked, in.ByRefusedRoute, q.PriceChecked = out.USD*rate, true, true, true
		default:
			out.USD, out.Checked, out.ByRefusedRoute, q.PriceChecked = in.USD/rate, true, true, true
		}
	}
}

func (q *Quote) uses(p uniswap.Pool) bool {
	return slices.ContainsFunc(q.Plan.Legs, func(leg uniswap.Leg) bool { return leg.Pool == p })
}

// checkedPrices are those that owe nothing to a quote's pools.
func (s *Survey) checkedPrices(quote *Quote, found Findings) map[common.Address]pricing.Price {
	feeds := map[common.Address]float64{}
	for token, usd := range found.Feeds {
		feeds[s.router.asset(token)] = usd
	}
	checked := s.book.Checked(feeds, quote.uses)
	for token, usd := range found.OldFeeds {
		if asset := s.router.asset(token); checked[asset].USD == 0 {
			checked[asset] = pricing.Given(usd)
		}
	}
	return checked
}

// spread gives each asset without a value that of its neighbour on the route.
func spread(values map[common.Address]Reference, mids []graph.Mid) {
	for grown := true; grown; {
		before := len(values)
		for _, mid := range mids {
			in, hasIn := values[mid.In]
			out, hasOut := values[mid.Out]
			switch {
			case hasIn && !hasOut:
				values[mid.Out] = Reference{USD: in.USD / mid.Price, Basis: in.Basis}
			case hasOut && !hasIn:
				values[mid.In] = Reference{USD: out.USD * mid.Price, Basis: out.Basis}
			}
		}
		grown = len(values) > before
	}
}

func basis(asset common.Address, price pricing.Price) []common.Address {
	currencies := []common.Address{asset}
	for _, hop := range hopsOf(price.Hops) {
		currencies = append(currencies, hop.TokenIn, hop.TokenOut)
	}
	if n := len(price.Hops); n > 0 { // ETH's feed, where the last pool holds WETH
		currencies = append(currencies, price.Hops[n-1].Out())
	}
	return slices.Compact(currencies)
}
