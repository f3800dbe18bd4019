package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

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
	switch {
	case req.Amount == nil || req.Amount.Sign() <= 0:
		return nil, errors.New("the amount must be above zero")
	case req.Amount.BitLen() > 127:
		return nil, errors.New("the amount is above 2^127-1 units, the most that Uniswap can trade")
	case req.TokenIn == req.TokenOut:
		return nil, errors.New("the token to sell and the token to buy are the same")
	}
	q := &quoter{Router: r, req: req, in: r.asset(req.TokenIn), out: r.asset(req.TokenOut)}
	if err := q.read(ctx); err != nil {
		return nil, err
	}
	if err := q.sample(ctx); err != nil {
		return nil, err
	}
	if q.isWrap() {
		return q.wrapQuote(), nil
	}
	chooser := graph.Chooser{Graph: q.graph, GasCost: q.gasCost()}
	confirmed, err := q.confirm(ctx, chooser)
	if err != nil {
		return nil, err
	}
	return q.describe(chooser, confirmed), nil
}

// quoter is one quote in the making.
type quoter struct {
	*Router
	req     Request
	in, out common.Address // assets

	pools   []*snapshot.Pool
	session *onchain.Session
	graph   *graph.Graph
	prices  map[common.Address]pricing.Price
}

func (q *quoter) isWrap() bool { return q.in == q.out }

// read picks the candidates and reads them: the first round trip.
func (q *quoter) read(ctx context.Context) (err error) {
	trade := graph.Trade{
		TokenIn: q.req.TokenIn, TokenOut: q.req.TokenOut, Amount: q.req.Amount, ExactOutput: q.req.ExactOutput,
		WETH: q.profile.Contracts.WETH.Address,
	}
	finder := q.finder(q.req.Bar)
	if !q.isWrap() {
		trade.Via, err = finder.AddRoutes(ctx, q.in, q.out, candidates.Rules{Via: q.req.Via, Extra: q.req.ExtraVia})
		if err != nil {
			return err
		}
	}
	if err := finder.AddPrices(ctx, []common.Address{q.in, q.out}); err != nil {
		return err
	}
	q.pools = finder.Pools
	q.session, err = onchain.Open(ctx, q.client, &q.profile.Contracts, cmp.Or(q.req.From, q.stranger), q.req.TokenIn, q.pools)
	if err != nil {
		return fmt.Errorf("read the pools: %w", err)
	}
	q.graph = graph.New(trade, q.pools)
	return nil
}

// sample asks what the states alone cannot tell, while the caller vets the hooks: the second round trip.
func (q *quoter) sample(ctx context.Context) error {
	book := pricing.New(q.pools, q.profile.Contracts.USDG.Address, q.session.DollarDecimals)
	questions := onchain.Questions{
		Far:       q.graph.Far(),
		Probes:    append(q.graph.Probes(), book.Probes([]common.Address{q.in, q.out, snapshot.Ether})...),
		Transfers: q.transferTests(),
	}
	if q.needsLoan() {
		q.session.Lend(q.req.TokenIn)
	}

	var barred map[common.Address]string
	group, groupCtx := errgroup.WithContext(ctx)
	if q.req.Vet != nil {
		hooks := allowedHooks(q.pools)
		group.Go(func() (err error) {
			barred, err = q.req.Vet(groupCtx, q.session.Block, hooks)
			return err
		})
	}
	group.Go(func() error {
		if err := q.session.Ask(groupCtx, questions); err != nil {
			return fmt.Errorf("sample the pools: %w", err)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}

	for _, p := range q.pools {
		if reason, ok := barred[p.Key.Hooks]; ok && p.Hooked() {
			p.Barred = cmp.Or(p.Barred, reason)
		}
	}
	q.graph.Refresh()
	q.prices = book.Prices()
	return q.avoidTaxes(questions.Transfers)
}

func allowedHooks(pools []*snapshot.Pool) (hooks []common.Address) {
	for _, p := range pools {
		if p.Hooked() && p.Exists() && p.Barred == "" && !slices.Contains(hooks, p.Key.Hooks) {
			hooks = append(hooks, p.Key.Hooks)
		}
	}
	return hooks
}

// needsLoan reports whether a hook might take more of the input from the PoolManager than it now holds.
func (q *quoter) needsLoan() bool {
	if q.in == snapshot.Ether || q.req.From == (common.Address{}) {
		return false
	}
	sold := snapshot.Float(q.req.Amount)
	if q.req.ExactOutput {
		sold = 2 * q.graph.Sought()
	}
	short := sold == 0 || snapshot.Float(q.session.Reserve) < sold
	return short && slices.ContainsFunc(q.graph.Pools(), func(p *snapshot.Pool) bool {
		takes := uniswap.HookFlags(p.Key.Hooks).Has(uniswap.BeforeSwapReturnDelta | uniswap.AfterSwapReturnDelta)
		return takes && slices.Contains(p.Assets[:], q.in)
	})
}

// gasCost returns the price of one gas in the token whose amount the quote seeks.
func (q *quoter) gasCost() float64 {
	fixed, sought := q.in, q.out
	if q.req.ExactOutput {
		fixed, sought = sought, fixed
	}
	wei := snapshot.Float(q.session.GasPrice)
	inUnitsOf := func(asset common.Address) float64 {
		switch {
		case asset == snapshot.Ether:
			return wei
		case q.prices[asset].USD == 0:
			return 0
		}
		return wei * q.prices[snapshot.Ether].USD / q.prices[asset].USD
	}
	// With no price for either token, a leg must at least earn about half a basis point.
	const unpricedSharePerGas = 0.5e-4 / graph.V4Gas
	result := q.graph.Sought()
	return cmp.Or(inUnitsOf(sought), inUnitsOf(fixed)*result/snapshot.Float(q.req.Amount), result*unpricedSharePerGas)
}

// wrapQuote answers a swap between ETH and WETH, which needs no pool.
func (q *quoter) wrapQuote() *Quote {
	quote := q.emptyQuote()
	quote.Plan = uniswap.Plan{TokenIn: q.req.TokenIn, TokenOut: q.req.TokenOut, ExactOutput: q.req.ExactOutput}
	amount := func() *big.Int { return new(big.Int).Set(q.req.Amount) }
	quote.AmountIn, quote.AmountOut, quote.BestUnhooked = amount(), amount(), amount()
	quote.Gas, quote.Impact, quote.Paths = graph.BaseGas, new(0.0), []Path{{ShareBps: 10_000}}
	return quote
}
