package trade

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
)

// feedTolerancePct is how far a pool's price may be from a live feed's and still count.
const feedTolerancePct = 5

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
