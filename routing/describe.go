package routing

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/onchain"
	"github.com/hookline/hookline/routing/internal/pricing"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

const maxCandidates = 8

func (s *Survey) emptyQuote() *Quote {
	return &Quote{
		Block: s.session.Block, BlockTime: s.session.Time, GasPrice: s.session.GasPrice,
		Excluded: s.excluded(), Forgone: new(big.Int),
		RoundingIn: snapshot.Int(s.rounding[s.in]), RoundingOut: snapshot.Int(s.rounding[s.out]),
		TaxIn: s.tax[s.in], TaxOut: s.tax[s.out],
		PriceEther: priceOf(snapshot.Ether, s.prices[snapshot.Ether], s.session),
		PriceIn:    priceOf(s.req.TokenIn, s.prices[s.in], s.session),
		PriceOut:   priceOf(s.req.TokenOut, s.prices[s.out], s.session),
	}
}

// describe makes a quote of the best of the confirmed options.
func (s *Survey) describe(chooser graph.Chooser, confirmed []*graph.Option, found Findings) *Quote {
	best := chooser.PickConfirmed(confirmed...)
	quote := s.emptyQuote()
	quote.Plan, quote.Gas, quote.Forgone = best.Plan(), best.Gas, chooser.Forgone(best)
	quote.AmountIn, quote.AmountOut = best.Amounts()
	if impact, known := best.Impact(func(asset common.Address) float64 { return s.prices[asset].USD }); known {
		quote.Impact = &impact
	}
	if fees := best.Fees(); fees != nil {
		quote.Fees = &Fees{Total: fees.Total, LP: fees.LP, Hook: fees.Hook}
		for _, leg := range fees.Legs {
			quote.Fees.HookByLeg = append(quote.Fees.HookByLeg, leg.Hook)
		}
	}
	s.checkByRefusedRoute(quote, chooser, s.references(quote, best, found), found)
	// Anyone can keep a pool with a high fee at any price, so it sizes no trade that goes elsewhere.
	for asset, price := range map[common.Address]*Price{s.in: &quote.PriceIn, s.out: &quote.PriceOut} {
		if len(price.Hops) > 0 && s.prices[asset].HighFee() && !quote.uses(price.Hops[0].Pool) {
			price.USD, price.Hops = 0, nil
		}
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

// excluded lists the barred hooked pools that could have served the trade.
func (s *Survey) excluded() (excluded []Exclusion) {
	for p, reason := range s.graph.Barred {
		if x := (Exclusion{p.Pool, reason}); p.Hooked() && !slices.Contains(excluded, x) {
			excluded = append(excluded, x)
		}
	}
	return excluded
}

func priceOf(token common.Address, p pricing.Price, at *onchain.Session) Price {
	return Price{Token: token, USD: p.USD, Hops: hopsOf(p.Hops), Block: at.Block, BlockTime: at.Time}
}

func hopsOf(hops []snapshot.Hop) (public []Hop) {
	for _, h := range hops {
		leg := uniswap.Leg{Pool: h.Pool.Pool, ZeroForOne: h.ZeroForOne}
		public = append(public, Hop{Pool: leg.Pool, TokenIn: leg.CurrencyIn(), TokenOut: leg.CurrencyOut()})
	}
	return public
}

// wrapQuote answers a swap between ETH and WETH, which needs no pool.
func (s *Survey) wrapQuote() *Quote {
	quote := s.emptyQuote()
	quote.Plan = uniswap.Plan{TokenIn: s.req.TokenIn, TokenOut: s.req.TokenOut, ExactOutput: s.req.ExactOutput}
	amount := func() *big.Int { return new(big.Int).Set(s.req.Amount) }
	quote.AmountIn, quote.AmountOut, quote.BestUnhooked = amount(), amount(), amount()
	quote.Fees = &Fees{}
	quote.Gas, quote.Impact, quote.Paths = graph.BaseGas, new(0.0), []Path{{ShareBps: 10_000}}
	return quote
}
