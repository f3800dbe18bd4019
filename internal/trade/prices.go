package trade

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
)

// MaxPriced is the most tokens that one call may price.
const MaxPriced = 30

// feedTolerancePct is how far a pool's price may be from a live feed's and still count.
const feedTolerancePct = 5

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
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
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
		result.Prices, result.Warnings = append(result.Prices, view), append(result.Warnings, stock.warnings(one, token, uint64(time.Now().Unix()))...)
	}
	return result, nil
}

// readTokens asks for the tokens' feeds, and what the issuer says of the Stock Tokens, at the latest block.
func (s *Service) readTokens(ctx context.Context, tokens []erc20.Token) (map[common.Address]stock, map[common.Address]feed, error) {
	byAddress := map[common.Address]erc20.Token{}
	for _, token := range tokens {
		byAddress[token.Address] = token
	}
	var (
		q    questions
		head chain.Header
	)
	stocks, asked := s.askStocks(&q, byAddress, ether), s.askFeeds(&q, slices.Collect(maps.Keys(byAddress)))
	header := chain.HeaderAt(chain.Latest, &head)
	if err := q.send(ctx, s.cfg.Client, chain.Latest, header); err != nil || header.Err != nil {
		return nil, nil, fmt.Errorf("read the price feeds and Stock Tokens: %w", cmp.Or(err, header.Err))
	}
	feeds := map[common.Address]feed{}
	for token, replies := range asked {
		feeds[token] = replies.feed(time.Unix(int64(head.Time), 0), byAddress[token].IsStock)
	}
	return stocks, feeds, nil
}

// compare sets a feed beside the pools' price, and lets it stand in for one that is missing or far from it.
func (p *Price) compare(f feed, name string) {
	p.Feed = &Feed{PoolsUSD: p.PriceUSD}
	if f.problem != "" {
		p.Feed.Problem = f.trouble(name)
		return
	}
	p.Feed.PriceUSD, p.Feed.UpdatedAt = &f.usd, f.updated.Format(time.RFC3339)
	if f.age > maxFeedPause {
		p.Feed.Problem = fmt.Sprintf("the price feed of %s at %s has been silent since %s", name, f.address, p.Feed.UpdatedAt)
		return
	}
	tolerance := float64(feedTolerancePct)
	if f.stopped {
		tolerance = policy.StoppedFeedLossPct
	}
	if p.PriceUSD != nil {
		if 100*math.Abs(*p.PriceUSD/f.usd-1) <= tolerance {
			return
		}
		p.Feed.Problem = fmt.Sprintf("the pools of %s stand at $%.6g, and its price feed at %s says $%.6g", name, *p.PriceUSD, f.address, f.usd)
	}
	p.PriceUSD, p.Via, p.Venue, p.Error = &f.usd, new("feed"), nil, ""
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
