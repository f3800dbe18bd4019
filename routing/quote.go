package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/candidates"
	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/onchain"
	"github.com/hookline/hookline/routing/internal/pricing"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// Quote returns the best allowed plan for a swap, net of gas, as it ran on the chain.
// It takes three round trips, or a few more if pools fail or the endpoint is limited.
// When there is no plan, the error is a [*RouteError] or wraps [ErrTransferTax].
func (r *Router) Quote(ctx context.Context, req Request) (*Quote, error) {
	s, err := r.Survey(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := s.Sample(ctx); err != nil {
		return nil, err
	}
	return s.Quote(ctx, Findings{})
}

// Survey is a quote in the making, for a caller that has its own questions for the
// same block. Those can travel beside Sample, and their answers go to Quote.
type Survey struct {
	router  *Router
	req     Request
	in, out common.Address // assets

	pools     []*snapshot.Pool
	session   *onchain.Session
	graph     *graph.Graph
	book      *pricing.Book
	transfers []*onchain.Transfer
	prices    map[common.Address]pricing.Price
}

// Survey picks the candidates and reads them: the first round trip.
func (r *Router) Survey(ctx context.Context, req Request) (s *Survey, err error) {
	switch {
	case req.Amount == nil || req.Amount.Sign() <= 0:
		return nil, errors.New("the amount must be above zero")
	case req.Amount.BitLen() > 127:
		return nil, errors.New("the amount is above 2^127-1 units, the most that Uniswap can trade")
	case req.TokenIn == req.TokenOut:
		return nil, errors.New("the token to sell and the token to buy are the same")
	}
	s = &Survey{router: r, req: req, in: r.asset(req.TokenIn), out: r.asset(req.TokenOut)}
	contracts := &r.profile.Contracts
	trade := graph.Trade{TokenIn: req.TokenIn, TokenOut: req.TokenOut, Amount: req.Amount, ExactOutput: req.ExactOutput, WETH: contracts.WETH.Address}
	finder := r.finder(req.Bar)
	if !s.isWrap() {
		trade.Via, err = finder.AddRoutes(ctx, s.in, s.out, candidates.Rules{Via: req.Via, Extra: req.ExtraVia})
		if err != nil {
			return nil, err
		}
	}
	if err := finder.AddPrices(ctx, []common.Address{s.in, s.out}); err != nil {
		return nil, err
	}
	s.pools = finder.Pools
	s.session, err = onchain.Open(ctx, r.client, contracts, cmp.Or(req.From, r.stranger), req.TokenIn, s.pools)
	if err != nil {
		return nil, fmt.Errorf("read the pools: %w", err)
	}
	s.graph = graph.New(trade, s.pools)
	s.book = pricing.New(s.pools, contracts.USDG.Address, s.session.DollarDecimals)
	return s, nil
}

// Block is the block of every answer.
func (s *Survey) Block() uint64 { return s.session.Block }

// Hooked returns the hooked candidates that are not barred, each pair's best first.
func (s *Survey) Hooked() (pools []uniswap.Pool) {
	for _, p := range s.pools {
		if p.Hooked() && p.Exists() && p.Barred == "" {
			pools = append(pools, p.Pool)
		}
	}
	return pools
}

// Tokens returns the currencies of the candidates.
func (s *Survey) Tokens() (tokens []common.Address) {
	for _, p := range s.pools {
		tokens = append(tokens, p.Key.Currency0, p.Key.Currency1)
	}
	slices.SortFunc(tokens, common.Address.Cmp)
	return slices.Compact(tokens)
}

func (s *Survey) isWrap() bool { return s.in == s.out }

// Sample asks what the pools' states alone cannot tell: the second round trip.
func (s *Survey) Sample(ctx context.Context) error {
	s.transfers = s.transferTests()
	if s.needsLoan() {
		s.session.Lend(s.req.TokenIn)
	}
	err := s.session.Ask(ctx, onchain.Questions{
		Far:       s.graph.Far(),
		Probes:    append(s.graph.Probes(), s.book.Probes([]common.Address{s.in, s.out, snapshot.Ether})...),
		Transfers: s.transfers,
	})
	if err != nil {
		return fmt.Errorf("sample the pools: %w", err)
	}
	return nil
}

// Quote searches the sampled pools and runs the best plan: the third round trip.
func (s *Survey) Quote(ctx context.Context, found Findings) (*Quote, error) {
	for _, p := range s.pools {
		if p.Barred == "" && found.Bar != nil {
			p.Barred = found.Bar(p.Pool)
		}
	}
	s.graph.Refresh()
	s.prices = s.book.Prices()
	if err := s.avoidTaxes(); err != nil {
		return nil, err
	}
	if s.isWrap() {
		return s.wrapQuote(), nil
	}
	chooser := graph.Chooser{Graph: s.graph, GasCost: s.gasCost(), LastResort: s.req.LastResort}
	confirmed, err := s.confirm(ctx, chooser)
	if err != nil {
		return nil, err
	}
	return s.describe(chooser, confirmed), nil
}

// needsLoan reports whether a hook might take more of the input from the PoolManager than it now holds.
func (s *Survey) needsLoan() bool {
	if s.in == snapshot.Ether || s.req.From == (common.Address{}) {
		return false
	}
	sold := snapshot.Float(s.req.Amount)
	if s.req.ExactOutput {
		sold = 2 * s.graph.Sought()
	}
	short := sold == 0 || snapshot.Float(s.session.Reserve) < sold
	return short && slices.ContainsFunc(s.graph.Pools(), func(p *snapshot.Pool) bool {
		takes := uniswap.HookFlags(p.Key.Hooks).Has(uniswap.BeforeSwapReturnDelta | uniswap.AfterSwapReturnDelta)
		return takes && slices.Contains(p.Assets[:], s.in)
	})
}

// gasCost returns the price of one gas in the token whose amount the quote seeks.
func (s *Survey) gasCost() float64 {
	fixed, sought := s.in, s.out
	if s.req.ExactOutput {
		fixed, sought = sought, fixed
	}
	wei := snapshot.Float(s.session.GasPrice)
	inUnitsOf := func(asset common.Address) float64 {
		switch {
		case asset == snapshot.Ether:
			return wei
		case s.prices[asset].USD == 0:
			return 0
		}
		return wei * s.prices[snapshot.Ether].USD / s.prices[asset].USD
	}
	// With no price for either token, a leg must at least earn about half a basis point.
	const unpricedSharePerGas = 0.5e-4 / graph.V4Gas
	result := s.graph.Sought()
	return cmp.Or(inUnitsOf(sought), inUnitsOf(fixed)*result/snapshot.Float(s.req.Amount), result*unpricedSharePerGas)
}

// wrapQuote answers a swap between ETH and WETH, which needs no pool.
func (s *Survey) wrapQuote() *Quote {
	quote := s.emptyQuote()
	quote.Plan = uniswap.Plan{TokenIn: s.req.TokenIn, TokenOut: s.req.TokenOut, ExactOutput: s.req.ExactOutput}
	amount := func() *big.Int { return new(big.Int).Set(s.req.Amount) }
	quote.AmountIn, quote.AmountOut, quote.BestUnhooked = amount(), amount(), amount()
	quote.Gas, quote.Impact, quote.Paths = graph.BaseGas, new(0.0), []Path{{ShareBps: 10_000}}
	return quote
}
