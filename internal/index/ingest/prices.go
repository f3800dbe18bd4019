package ingest

import (
	"maps"
	"math"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/pricing"
)

// A pool has a say in the price of ETH or a Stock Token only with pricing.MinCapitalUSD, and within these bounds.
const (
	// minPriceDepthUSD is of the hour's own liquidity, as the value of the quote
	// currency in a full-range pool. It bars a pool that got its capital later.
	minPriceDepthUSD = 10_000
	// minPriceVolumeUSD keeps rounding out of the price.
	minPriceVolumeUSD = 0.10
	// maxPriceFee, in millionths, keeps the fee out of it.
	maxPriceFee = 30_000
)

// Tiers say which side of a pair values a swap: the lower.
const (
	tierUSDG = iota
	tierETH
	tierStock
)

type price struct {
	tier int64
	pricing.Vote
}

// hubTrading is one pool's hour, for a pair of USDG, ETH and Stock Tokens. The
// quote is the side with the lower tier.
type hubTrading struct {
	pricing.Trading
	quote, base int64
	liquidity   float64
}

// market is what an hour's prices are made from.
type market struct {
	hour     int64
	usdgUnit float64
	trades   map[int64][]hubTrading // by base
	feeds    map[int64]pricing.Feed
	earlier  map[int64]price
}

// prices prices ETH, and then the Stock Tokens, which may trade against it.
func (m market) prices() map[int64]price {
	prices := map[int64]price{index.USDGRow: {tierUSDG, pricing.Vote{Hour: m.hour, USD: m.usdgUnit}}}
	if vote, ok := m.price(index.ETHRow, prices); ok {
		prices[index.ETHRow], prices[index.WETHRow] = price{tierETH, vote}, price{tierETH, vote}
	}
	stocks := map[int64]bool{}
	for token := range m.trades {
		stocks[token] = true
	}
	for token := range m.feeds {
		stocks[token] = true
	}
	for token := range m.earlier {
		stocks[token] = true
	}
	for token := range stocks {
		if token > index.WETHRow {
			if vote, ok := m.price(token, prices); ok {
				prices[token] = price{tierStock, vote}
			}
		}
	}
	return prices
}

// price goes by the hour's trades, else by a recent price, else by the feed.
func (m market) price(token int64, known map[int64]price) (pricing.Vote, bool) {
	feed, last := m.feeds[token], m.earlier[token].Vote
	if last.USD != 0 && !feed.Allows(last.USD, m.hour) {
		last = pricing.Vote{}
	}
	var votes []pricing.Vote
	for _, t := range m.trades[token] {
		unit := known[t.quote].USD
		v, ok := t.Vote(m.hour, unit)
		if ok && v.Capital >= pricing.MinCapitalUSD && t.liquidity*math.Sqrt(v.USD*unit) >= minPriceDepthUSD &&
			t.Volume[1-t.Base]*unit >= minPriceVolumeUSD && feed.Allows(v.USD, m.hour) {
			votes = append(votes, v)
		}
	}
	if elected, ok := pricing.Elect(votes, last); ok {
		return elected, true
	}
	// A price that came from the feed, and so has no capital, follows the feed.
	fresh := feed.USD != 0 && feed.Distance(m.hour) <= pricing.MaxAge
	if m.hour-last.Hour <= pricing.MaxAge && (last.Capital > 0 || !fresh) {
		return last, true
	}
	return pricing.Vote{Hour: min(m.hour, feed.UpdatedHour), USD: feed.USD}, fresh
}

func pricesAt(t *index.Txn, hour int64) map[int64]price {
	type row struct {
		token int64
		price
	}
	prices := map[int64]price{}
	for _, r := range index.Rows(t, func(r *row) []any { return []any{&r.token, &r.tier, &r.USD, &r.Hour, &r.Pool, &r.Capital} },
		`SELECT token, tier, usd, measured_hour, pool, capital FROM prices WHERE hour = ?`, hour) {
		prices[r.token] = r.price
	}
	return prices
}

// tradingAt also asks for the state of those pools that have none.
func tradingAt(t *index.Txn, hour int64) map[int64][]hubTrading {
	byBase := map[int64][]hubTrading{}
	for _, r := range index.Rows(t, func(r *hubTrading) []any {
		return append([]any{&r.quote, &r.base, &r.liquidity, &r.Pool, &r.Swaps, &r.Volume[0], &r.Volume[1], &r.Base}, r.State.Fields()...)
	}, `
		SELECT p.asset0, p.asset1, pow(2, 1.0 * r.depth / r.swaps - 0.5),
			r.pool, r.swaps, CAST(r.volume0 AS REAL), CAST(r.volume1 AS REAL), p.currency0 < p.currency1, `+pricing.StateColumns+`
		FROM pool_hours r CROSS JOIN pools p ON p.id = r.pool LEFT JOIN pool_states s ON s.pool = r.pool
		WHERE r.hour = ?1 AND r.fee_max <= ?2 AND p.asset0 <= ?3 AND p.asset0 != p.asset1
			AND (p.asset1 = ?3 OR p.asset1 IN (SELECT id FROM tokens WHERE is_stock))`, hour, maxPriceFee, index.ETHRow) {
		byBase[r.base] = append(byBase[r.base], r)
		if r.State.Price == 0 {
			t.Exec(`INSERT OR IGNORE INTO pool_states (pool) VALUES (?)`, r.Pool)
		}
	}
	return byBase
}

// feedsAt is each feed's answer that is nearest to an hour.
func feedsAt(t *index.Txn, hour int64) map[int64]pricing.Feed {
	type row struct {
		token int64
		pricing.Feed
	}
	feeds := map[int64]pricing.Feed{}
	for _, r := range index.Rows(t, func(r *row) []any { return []any{&r.token, &r.USD, &r.UpdatedHour, &r.ReadHour} }, `
		SELECT f.token, f.usd, f.updated_hour, f.hour
		FROM (SELECT ?2 AS id UNION ALL SELECT id FROM tokens WHERE is_stock) t CROSS JOIN feed_prices f ON f.token = t.id
		WHERE f.hour IN ((SELECT max(hour) FROM feed_prices WHERE token = t.id AND hour < ?1),
			(SELECT min(hour) FROM feed_prices WHERE token = t.id AND hour >= ?1))`, hour, index.ETHRow) {
		if other, ok := feeds[r.token]; !ok || r.Distance(hour) <= other.Distance(hour) {
			feeds[r.token] = r.Feed
		}
	}
	return feeds
}

// reprice brings an hour's prices up to date and reports whether they changed.
func reprice(t *index.Txn, hour int64, empty bool) bool {
	prices := map[int64]price{}
	if !empty {
		prices = market{
			hour:     hour,
			usdgUnit: math.Pow10(-int(t.Number(`SELECT coalesce(decimals, 6) FROM tokens WHERE id = ?`, index.USDGRow))),
			trades:   tradingAt(t, hour),
			feeds:    feedsAt(t, hour),
			earlier:  pricesAt(t, t.Number(`SELECT max(hour) FROM prices WHERE hour < ?`, hour)),
		}.prices()
	}
	if maps.Equal(prices, pricesAt(t, hour)) {
		return false
	}
	t.Exec(`DELETE FROM prices WHERE hour = ?`, hour)
	for token, p := range prices {
		t.Exec(`INSERT INTO prices (hour, token, tier, usd, measured_hour, pool, capital) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			hour, token, p.tier, p.USD, p.Hour, p.Pool, p.Capital)
	}
	return true
}
