package routing

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/onchain"
	"github.com/hookline/hookline/routing/internal/pricing"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// Prices returns a price for each token, in order, all at one block. It takes one round
// trip, and a second if hooked pools must be sampled.
//
// A token is priced through the deepest path of up to three pools to USDG. A pool that could not
// both buy and sell $50 near its price sets none, nor does one that bar gives a reason
// against. Bar may be nil.
func (r *Router) Prices(ctx context.Context, tokens []common.Address, bar func(uniswap.Pool) (reason string)) ([]Price, error) {
	assets := make([]common.Address, len(tokens))
	for i, token := range tokens {
		assets[i] = r.asset(token)
	}
	finder := r.finder(bar)
	if err := finder.AddPrices(ctx, assets); err != nil {
		return nil, err
	}
	session, err := onchain.Open(ctx, r.client, &r.profile.Contracts, r.stranger, snapshot.Ether, finder.Pools)
	if err != nil {
		return nil, fmt.Errorf("read the pools: %w", err)
	}
	book := pricing.New(finder.Pools, r.profile.Contracts.USDG.Address, session.DollarDecimals)
	if err := session.Ask(ctx, onchain.Questions{Probes: book.Probes(assets)}); err != nil {
		return nil, fmt.Errorf("sample the pools: %w", err)
	}

	known := book.Prices()
	prices := make([]Price, len(tokens))
	for i, token := range tokens {
		prices[i] = priceOf(token, known[assets[i]], session)
	}
	return prices, nil
}
