package trade

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
)

// MaxPriced is the most tokens that one call may price.
const MaxPriced = 30

// Prices prices each distinct token in dollars. An address that is not a token
// costs only its own price.
func (s *Service) Prices(ctx context.Context, in PricesInput) (PricesResult, error) {
	if len(in.Tokens) == 0 || len(in.Tokens) > MaxPriced {
		return PricesResult{}, invalid("tokens must list from 1 to %d tokens, not %d", MaxPriced, len(in.Tokens))
	}
	var addresses []common.Address
	for i, written := range in.Tokens {
		address, err := parseToken(fmt.Sprintf("tokens[%d]", i), written)
		if err != nil {
			return PricesResult{}, err
		}
		addresses = appendNew(addresses, address)
	}

	var (
		tokens []erc20.Token
		stocks map[common.Address]stock
		feeds  map[common.Address]feed
		prices []routing.Price
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if tokens, err = s.describe(groupCtx, addresses...); err == nil {
			stocks, feeds, err = s.readTokens(groupCtx, tokens)
		}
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
	if err := s.cfg.Profile.CheckBlockAge(chain.Header{Number: prices[0].Block, Time: prices[0].BlockTime}, time.Now()); err != nil {
		result.Warnings = append(result.Warnings, Warning{levelHigh, err.Error()})
	}
	for i, token := range tokens {
		view := s.priceView(token, prices[i])
		if f, ok := feeds[token.Address]; ok {
			if view.compare(f, label(token)); view.Feed.Problem != "" {
				result.Warnings = append(result.Warnings, Warning{levelHigh, view.Feed.Problem})
			}
		}
		one := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(token.Decimals)), nil)
		stock := stocks[token.Address]
		if view.Multiplier, _ = stock.shares(one, token); view.Multiplier != "" && view.PriceUSD != nil {
			view.SharePriceUSD = new(*view.PriceUSD / units.Float(number(stock.multiplier), multiplierDecimals))
		}
		result.Prices, result.Warnings = append(result.Prices, view), append(result.Warnings, stock.warnings(one, token, prices[i].BlockTime)...)
	}
	return result, nil
}

func (s *Service) priceView(token erc20.Token, price routing.Price) Price {
	view := Price{Address: token.Address.Hex(), Symbol: token.Symbol, Decimals: token.Decimals, Block: price.Block}
	usd := perToken(price, token.Decimals)
	switch {
	case !token.IsToken:
		view.Error = notAToken(token)
	case token.Address == s.cfg.Profile.Contracts.USDG.Address:
		view.PriceUSD, view.Via = new(1.0), new("par")
	case usd != nil && len(price.Hops) > 0:
		view.PriceUSD, view.Via, view.Venue = usd, new(s.via(price.Hops[0].TokenOut)), new(venue(price.Hops))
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

// PricesInput names the tokens to price.
type PricesInput struct {
	Tokens []string `json:"tokens" jsonschema:"From 1 to 30 tokens, each ETH or a 0x address."`
}

// PricesResult holds one price for each distinct token asked for.
type PricesResult struct {
	Note     string    `json:"note"`
	Prices   []Price   `json:"prices"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Price is what one whole token is worth.
type Price struct {
	Address  string   `json:"address"`
	Symbol   string   `json:"symbol"`
	Decimals uint8    `json:"decimals"`
	PriceUSD *float64 `json:"priceUsd"`
	Via      *string  `json:"via"`
	Venue    *string  `json:"venue"`
	Block    uint64   `json:"block"`
	Error    string   `json:"error,omitempty"` // why there is no price

	// For a Stock Token: the shares that one token is, and the price of one share.
	Multiplier    string   `json:"uiMultiplier,omitempty"`
	SharePriceUSD *float64 `json:"sharePriceUsd,omitempty"`

	Feed *Feed `json:"feed,omitempty"`
}

// Feed sets a token's price feed beside its pools.
type Feed struct {
	PriceUSD  *float64 `json:"priceUsd"`
	PoolsUSD  *float64 `json:"poolsUsd"`
	UpdatedAt string   `json:"updatedAt,omitempty"`
	Problem   string   `json:"problem,omitempty"` // it fails, or the two are far apart
}
