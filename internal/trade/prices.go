package trade

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
)

// maxPriced is the most tokens that one call may price.
const maxPriced = 30

// Prices prices each distinct token in dollars. An address that is not a token
// costs only its own price.
func (s *Service) Prices(ctx context.Context, in PricesInput) (PricesResult, error) {
	if len(in.Tokens) == 0 || len(in.Tokens) > maxPriced {
		return PricesResult{}, invalid("tokens must list from 1 to %d tokens, not %d", maxPriced, len(in.Tokens))
	}
	var addresses []common.Address
	for i, written := range in.Tokens {
		address, err := parseToken(fmt.Sprintf("tokens[%d]", i), written)
		if err != nil {
			return PricesResult{}, err
		}
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}

	var (
		tokens []erc20.Token
		prices []routing.Price
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		tokens, err = s.describe(groupCtx, addresses...)
		return err
	})
	group.Go(func() (err error) {
		prices, err = s.cfg.Router.Prices(groupCtx, addresses, s.newStandings().bar(groupCtx, s.cfg.Policy.Current(), passport.Check{}))
		return err
	})
	if err := group.Wait(); err != nil {
		return PricesResult{}, err
	}

	result := PricesResult{
		Note:     "The marginal price of one whole token on Uniswap, fees apart, with USDG at $1. A trade gets less: use quote.",
		Warnings: s.indexWarnings(ctx, prices[0].Block),
	}
	for i, token := range tokens {
		result.Prices = append(result.Prices, s.priceView(token, prices[i]))
	}
	return result, nil
}

func (s *Service) priceView(token erc20.Token, price routing.Price) Price {
	view := Price{Address: token.Address.Hex(), Symbol: token.Symbol, Decimals: token.Decimals, Block: price.Block}
	usd := price.USD * math.Pow10(int(token.Decimals))
	switch {
	case !token.IsToken:
		view.Error = notAToken(token)
	case token.Address == s.cfg.Profile.Contracts.USDG.Address:
		view.PriceUSD, view.Via = new(1.0), new("par")
	case usd > 0 && !math.IsInf(usd, 0) && len(price.Hops) > 0:
		view.PriceUSD, view.Via, view.Venue = &usd, new(s.via(price.Hops[0].TokenOut)), new(venue(price.Hops))
	default:
		view.Error = "no allowed pools that are deep enough lead from it to USDG"
	}
	return view
}

// via names the token against which a price was first read.
func (s *Service) via(token common.Address) string {
	switch {
	case token == s.cfg.Profile.Contracts.USDG.Address:
		return "usdg"
	case s.isCash(token):
		return "eth"
	}
	return token.Hex()
}
