package routing

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/pricing"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

const maxCandidates = 8

func (s *Survey) emptyQuote() *Quote {
	return &Quote{
		Block: s.session.Block, BlockTime: s.session.Time, GasPrice: s.session.GasPrice,
		Excluded: s.excluded(), Forgone: new(big.Int),
		PriceEther: priceOf(snapshot.Ether, s.prices[snapshot.Ether], s.session.Block),
		PriceIn:    priceOf(s.req.TokenIn, s.prices[s.in], s.session.Block),
		PriceOut:   priceOf(s.req.TokenOut, s.prices[s.out], s.session.Block),
	}
}

// describe makes a quote of the best of the confirmed options.
func (s *Survey) describe(chooser graph.Chooser, confirmed []*graph.Option) *Quote {
	best := chooser.Pick(confirmed...)
	quote := s.emptyQuote()
	quote.Plan, quote.Gas, quote.Forgone = best.Plan(), best.Gas, chooser.Forgone(best)
	quote.AmountIn, quote.AmountOut = best.Amounts()
	if impact, known := best.Impact(func(asset common.Address) float64 { return s.prices[asset].USD }); known {
		quote.Impact = &impact
	}
	for _, path := range best.Paths() {
		quote.Paths = append(quote.Paths, Path{ShareBps: path.ShareBps, Hops: hopsOf(path.Hops)})
	}
	if unhooked := chooser.Pick(slices.DeleteFunc(confirmed, (*graph.Option).Hooked)...); unhooked != nil {
		quote.BestUnhooked = unhooked.Sought()
	}
	for _, single := range chooser.Singles(maxCandidates) {
		in, out := single.Amounts()
		quote.Candidates = append(quote.Candidates, Candidate{Hops: hopsOf(single.Paths()[0].Hops), AmountIn: in, AmountOut: out})
	}
	// The search ranks them net of gas, which a list of amounts does not show.
	slices.SortStableFunc(quote.Candidates, func(a, b Candidate) int {
		return b.AmountOut.Cmp(a.AmountOut) + a.AmountIn.Cmp(b.AmountIn)
	})
	return quote
}

// excluded lists the barred hooks of the pools that could have served the trade.
func (s *Survey) excluded() (excluded []Exclusion) {
	for _, p := range s.graph.Pools() {
		if x := (Exclusion{p.Key.Hooks, p.Barred}); p.Barred != "" && p.Hooked() && !slices.Contains(excluded, x) {
			excluded = append(excluded, x)
		}
	}
	return excluded
}

func priceOf(token common.Address, p pricing.Price, block uint64) Price {
	return Price{Token: token, USD: p.USD, Hops: hopsOf(p.Hops), Block: block}
}

func hopsOf(hops []snapshot.Hop) (public []Hop) {
	for _, h := range hops {
		leg := uniswap.Leg{Pool: h.Pool.Pool, ZeroForOne: h.ZeroForOne}
		public = append(public, Hop{Pool: leg.Pool, TokenIn: leg.CurrencyIn(), TokenOut: leg.CurrencyOut()})
	}
	return public
}
