package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	rounding  map[common.Address]float64 // of the two tokens
	tax       map[common.Address]float64 // likewise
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

// Time is that of the block, in Unix seconds.
func (s *Survey) Time() uint64 { return s.session.Time }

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
// A caller that learns more from trying that plan may ask again, for one more.
func (s *Survey) Quote(ctx context.Context, found Findings) (*Quote, error) {
	for _, p := range s.pools {
		if p.Barred == "" && found.Bar != nil {
			p.Barred = found.Bar(p.Pool)
		}
	}
	if err := s.allowForTransfers(found.NoV3Sale); err != nil {
		return nil, err
	}
	s.graph.Refresh()
	s.prices = s.book.Prices()
	if s.isWrap() {
		quote := s.wrapQuote()
		s.references(quote, nil, found)
		return quote, nil
	}
	if s.req.BarHookFee != nil {
		s.graph.BarHookFees(s.req.BarHookFee)
	}
	chooser := graph.Chooser{
		Graph: s.graph, GasCost: s.gasCost(), LastResort: s.req.LastResort,
		Limits: graph.Limits{MaxFee: s.req.MaxFee, BarHookFee: s.req.BarHookFee},
	}
	if s.req.MaxFee != nil && found.Tax > 0 {
		chooser.MaxFee = new(1 - (1-*s.req.MaxFee)/(1-found.Tax))
	}
	other, otherMode := chooser.OtherMode(s.req.Slippage, s.req.MinOut)
	if otherMode {
		confirmed, _, err := s.confirm(ctx, other)
		if err != nil {
			return nil, err
		}
		if confirmed = slices.DeleteFunc(confirmed, s.missesAmount); other.PickConfirmed(confirmed...) != nil {
			return s.describe(other, confirmed, found), nil
		}
	}
	confirmed, failed, err := s.confirm(ctx, chooser)
	if err != nil {
		return nil, err
	}
	if chooser.PickConfirmed(confirmed...) == nil {
		return nil, s.noPlan(chooser, failed, otherMode)
	}
	quote := s.describe(chooser, confirmed, found)
	quote.OtherModeBetter = otherMode
	return quote, nil
}

// missesAmount reports whether a plan in the other swap mode breaks the limit that the request's amount sets.
func (s *Survey) missesAmount(o *graph.Option) bool {
	in, out := o.Amounts()
	if s.req.ExactOutput {
		return out.Cmp(s.graph.Amount) < 0
	}
	return in.Cmp(s.graph.Amount) > 0
}
