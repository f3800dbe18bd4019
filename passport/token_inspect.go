package passport

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/passport/internal/privilege"
	"github.com/hookline/hookline/passport/internal/resale"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// ErrNotAToken is wrapped by the error for an address that has no token passport.
var ErrNotAToken = errors.New("not an ERC-20 token")

// tokenEvidence is what was found of one token at one block.
type tokenEvidence struct {
	erc20.Token
	head chain.Header

	pools     []*tokenPool
	poolCount int
	lead      *tokenPool // nil: no pool could be tested

	control privilege.Report

	genuine  bool
	imitates *store.Token
	use      trust.TokenUse
	first    chain.Header // of its first pool; zero if not known
}

// inspect tests many tokens at once, so that they share their requests.
func (ts *Tokens) inspect(ctx context.Context, state *evm.State, addresses ...common.Address) ([]*tokenEvidence, error) {
	i, head := ts.inspector, state.Header()
	tokens, err := erc20.Read(ctx, i.client, i.profile, head.Number, addresses)
	if err != nil {
		return nil, err
	}
	known, err := genuine.Load(ctx, i.store.Store, i.profile)
	if err != nil {
		return nil, err
	}
	all := make([]*tokenEvidence, len(tokens))
	for n, token := range tokens {
		all[n] = &tokenEvidence{Token: token, head: head}
		if err := ts.readIndex(ctx, all[n], known); err != nil {
			return nil, err
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return ts.priceCurrencies(groupCtx, all) })
	group.Go(func() error { return ts.date(groupCtx, all) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	group, groupCtx = errgroup.WithContext(ctx)
	for _, e := range all {
		if e.IsToken {
			group.Go(func() error { return ts.test(groupCtx, state, e) })
		}
	}
	return all, group.Wait()
}

func (ts *Tokens) readIndex(ctx context.Context, e *tokenEvidence, known genuine.Set) (err error) {
	contracts := &ts.inspector.profile.Contracts
	e.genuine = e.IsStock || e.Address == contracts.WETH.Address || e.Address == contracts.USDG.Address
	if original, impostor := known.ImitatedBy(store.Token{Address: e.Address, Symbol: e.Symbol, Name: e.Name}); impostor && !e.genuine {
		e.imitates = &original
	}
	if e.pools, e.poolCount, err = ts.poolsOf(ctx, e.Address); err != nil {
		return err
	}
	e.use, err = ts.inspector.store.TokenUse(ctx, e.Address, e.head.Time)
	return err
}

// priceCurrencies prices what the tokens are bought with.
func (ts *Tokens) priceCurrencies(ctx context.Context, all []*tokenEvidence) error {
	i := ts.inspector
	var pools []*tokenPool
	var currencies []common.Address
	for _, e := range all {
		for _, p := range e.pools {
			if pools = append(pools, p); p.tested && !slices.Contains(currencies, p.against) {
				currencies = append(currencies, p.against)
			}
		}
	}
	if currencies == nil {
		return nil
	}
	prices, err := routing.New(i.client, i.profile, i.store.Store).Prices(ctx, currencies, func(pool uniswap.Pool) string {
		if standing, err := i.PoolStanding(ctx, pool.Key); err != nil || !standing.Tradable() {
			return "it has not passed a probe"
		}
		return ""
	})
	if errors.As(err, new(*chain.RevertError)) {
		return nil // asking again would not help, and the tokens can be tested without dollars
	}
	for _, price := range prices {
		for _, p := range pools {
			if p.against == price.Token {
				p.usd = price.USD
			}
		}
	}
	return err
}

// date finds when each token's first pool opened. An earlier passport may know already.
func (ts *Tokens) date(ctx context.Context, all []*tokenEvidence) error {
	var calls []*chain.Call
	for _, e := range all {
		if e.first = (chain.Header{Number: e.use.FirstBlock, Time: e.use.FirstTime}); e.first.Time == 0 && e.first.Number > 0 && e.first.Number <= e.head.Number {
			calls = append(calls, chain.HeaderAt(e.first.Number, &e.first))
		}
	}
	if calls == nil {
		return nil
	}
	return ts.inspector.client.Batch(ctx, calls...)
}

func (ts *Tokens) test(ctx context.Context, state *evm.State, e *tokenEvidence) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for _, p := range e.pools {
		if p.tested {
			group.Go(func() error { return ts.testPool(groupCtx, state, e.Address, p) })
		}
	}
	err := group.Wait()
	if err == nil {
		e.lead = leadPool(e.pools)
		e.control, err = ts.findPowers(ctx, state, e)
	}
	if err != nil && !evm.CannotRun(err) {
		return fmt.Errorf("test %s: %w", text.Hex(e.Address), err)
	}
	return nil
}

func (ts *Tokens) findPowers(ctx context.Context, state *evm.State, e *tokenEvidence) (privilege.Report, error) {
	const shareOfSupply = 20 // bits: about a millionth
	subject := privilege.Subject{
		Token: e.Address, Pool: ts.inspector.profile.Contracts.PoolManager.Address,
		Amount: new(big.Int).Add(new(big.Int).Rsh(e.TotalSupply, shareOfSupply), big.NewInt(1e4)),
	}
	if lead := e.lead; lead != nil && lead.report.Bought != nil {
		subject.Amount, state = lead.report.Bought, resale.After(state, lead.report.Wait)
		if lead.Protocol == uniswap.V3 {
			subject.Pool = lead.Address
		}
	}
	return privilege.Find(ctx, state, ts.trader(common.Address{}), subject)
}
