package ingest

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/hookline/hookline/internal/index"
)

// A pool sets an hour's price only within these bounds.
const (
	// minPriceDepthUSD is the least depth: the value of the quote currency in a
	// full-range pool of the same liquidity.
	minPriceDepthUSD = 10_000
	// minPriceVolumeUSD keeps rounding out of the price.
	minPriceVolumeUSD = 0.10
	// maxPriceFee, in millionths, keeps the fee out of it.
	maxPriceFee = 30_000
	// maxPriceAge is how many hours a price stands in for a missing one.
	maxPriceAge = 24
)

// Tiers say which side of a pair values a swap: the lower.
const (
	tierUSDG = iota
	tierETH
	tierStock
)

type price struct {
	tier         int64
	usd          float64 // per smallest unit
	measuredHour int64
}

// trading is one pool's hour, for a pair of USDG, ETH and Stock Tokens. The
// quote is the side with the lower tier.
type trading struct {
	quote, base             int64
	quoteVolume, baseVolume float64
	liquidity               float64
}

// hourPrices prices ETH and the Stock Tokens by what they traded for in deep
// pools, and falls back on the recent ones among earlier prices.
func hourPrices(hour int64, usdgUnit float64, trades []trading, earlier map[int64]price) map[int64]price {
	prices := maps.Clone(earlier)
	maps.DeleteFunc(prices, func(_ int64, p price) bool { return hour-p.measuredHour > maxPriceAge })
	prices[index.USDGRow] = price{tierUSDG, usdgUnit, hour}

	byBase := map[int64][]trading{}
	for _, t := range trades {
		byBase[t.base] = append(byBase[t.base], t)
	}
	if usd, ok := deepPrice(byBase[index.ETHRow], prices); ok {
		prices[index.ETHRow] = price{tierETH, usd, hour}
		prices[index.WETHRow] = prices[index.ETHRow]
	}
	delete(byBase, index.ETHRow)
	for stock, pools := range byBase {
		if usd, ok := deepPrice(pools, prices); ok {
			prices[stock] = price{tierStock, usd, hour}
		}
	}
	return prices
}

// deepPrice is the median of the pools' average prices, weighted by depth.
// Volume carries no weight, since wash trading is cheaper than capital.
func deepPrice(pools []trading, known map[int64]price) (usd float64, ok bool) {
	type vote struct{ usd, depth float64 }
	var votes []vote
	for _, t := range pools {
		unit, rate := known[t.quote].usd, t.quoteVolume/t.baseVolume
		depth := t.liquidity * math.Sqrt(rate) * unit
		if t.baseVolume > 0 && depth >= minPriceDepthUSD && t.quoteVolume*unit >= minPriceVolumeUSD {
			votes = append(votes, vote{rate * unit, depth})
		}
	}
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Or(cmp.Compare(a.usd, b.usd), cmp.Compare(a.depth, b.depth)) })
	var half float64
	for _, v := range votes {
		half += v.depth / 2
	}
	for _, v := range votes {
		if half -= v.depth; half <= 0 {
			return v.usd, true
		}
	}
	return 0, false
}

func pricesAt(t *index.Txn, hour int64) map[int64]price {
	type row struct {
		token int64
		price
	}
	prices := map[int64]price{}
	for _, r := range index.Rows(t, func(r *row) []any { return []any{&r.token, &r.tier, &r.usd, &r.measuredHour} },
		`SELECT token, tier, usd, measured_hour FROM prices WHERE hour = ?`, hour) {
		prices[r.token] = r.price
	}
	return prices
}

func tradingAt(t *index.Txn, hour int64) []trading {
	return index.Rows(t, func(r *trading) []any { return []any{&r.quote, &r.base, &r.quoteVolume, &r.baseVolume, &r.liquidity} }, `
		SELECT p.asset0, p.asset1,
			CAST(iif(p.currency0 < p.currency1, r.volume0, r.volume1) AS REAL),
			CAST(iif(p.currency0 < p.currency1, r.volume1, r.volume0) AS REAL),
			pow(2, 1.0 * r.depth / r.swaps - 0.5)
		FROM pool_hours r CROSS JOIN pools p ON p.id = r.pool
		WHERE r.hour = ?1 AND r.fee_max <= ?2 AND p.asset0 <= ?3 AND p.asset0 != p.asset1
			AND (p.asset1 = ?3 OR p.asset1 IN (SELECT id FROM tokens WHERE is_stock))`, hour, maxPriceFee, index.ETHRow)
}

// reprice brings an hour's prices up to date and reports whether they changed.
func reprice(t *index.Txn, hour int64, empty bool) bool {
	prices := map[int64]price{}
	if !empty {
		decimals := t.Number(`SELECT coalesce(decimals, 6) FROM tokens WHERE id = ?`, index.USDGRow)
		earlier := pricesAt(t, t.Number(`SELECT max(hour) FROM prices WHERE hour < ?`, hour))
		prices = hourPrices(hour, math.Pow10(-int(decimals)), tradingAt(t, hour), earlier)
	}
	if maps.Equal(prices, pricesAt(t, hour)) {
		return false
	}
	t.Exec(`DELETE FROM prices WHERE hour = ?`, hour)
	for token, p := range prices {
		t.Exec(`INSERT INTO prices VALUES (?, ?, ?, ?, ?)`, hour, token, p.tier, p.usd, p.measuredHour)
	}
	return true
}
