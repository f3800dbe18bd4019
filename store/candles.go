package store

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/pricing"
	"github.com/hookline/hookline/internal/text"
)

// Candle is a price over an hour or a day, from the prices that swaps left.
type Candle struct {
	// Time is the Unix time at which it starts.
	Time                   uint64
	Open, High, Low, Close float64
	// VolumeUSD leaves out unpriced swaps.
	VolumeUSD float64
}

// PoolCandles lists a pool's hours with a price from a Unix time on, oldest first.
// Prices are in whole currency1 for a whole currency0.
func (s *Store) PoolCandles(ctx context.Context, id common.Hash, since uint64) ([]Candle, error) {
	return index.List(ctx, s.file(), func(c *Candle) []any { return []any{&c.Time, &c.Open, &c.High, &c.Low, &c.Close, &c.VolumeUSD} }, `
		SELECT h.hour * 3600, open * scale, high * scale, low * scale, close * scale, coalesce(micro_usd / 1e6, 0)
		FROM price_scales x CROSS JOIN hours h CROSS JOIN valued_hours v ON v.hour = h.hour AND v.pool = x.pool
		WHERE x.pool = (SELECT id FROM pools WHERE pool_id = ?) AND h.hour >= ? AND high > 0 AND scale IS NOT NULL
		ORDER BY h.hour`, poolName(id), since/index.SecondsPerHour)
}

// TokenCandles lists a token's hours with a dollar price from a Unix time on,
// oldest first. An hour's prices are those of the pool with most capital behind
// it, and its volume is that of all pools. ETH and WETH are one token.
func (s *Store) TokenCandles(ctx context.Context, address common.Address, since uint64) ([]Candle, error) {
	token, known, err := s.Token(ctx, address)
	if err != nil || !known {
		return nil, err
	}
	asset, err := s.assetRow(ctx, address)
	if err != nil {
		return nil, err
	}
	read := s.otherCandles
	if asset <= index.ETHRow || token.IsStock {
		read = s.hubCandles
	}
	candles, err := read(ctx, asset, int64(since/index.SecondsPerHour))
	if err != nil {
		return nil, fmt.Errorf("candles of %s: %w", text.Hex(address), err)
	}
	for i := range candles {
		candles[i] = candles[i].times(math.Pow10(int(token.Decimals)))
	}
	return candles, nil
}

// Inverse prices the other side of the pair.
func (c Candle) Inverse() Candle {
	c.Open, c.High, c.Low, c.Close = 1/c.Open, 1/c.Low, 1/c.High, 1/c.Close
	return c
}

func (c Candle) times(factor float64) Candle {
	c.Open, c.High, c.Low, c.Close = c.Open*factor, c.High*factor, c.Low*factor, c.Close*factor
	return c
}

// poolHour is a pool's hour as it bears on the price of one side.
type poolHour struct {
	pricing.Trading
	// Candle is in units of currency1 for one of currency0.
	Candle
	quoteUSD float64
}

// inDollars is the candle of one unit of the base.
func (h poolHour) inDollars() Candle {
	c := h.Candle
	if h.Base == 1 {
		c = c.Inverse()
	}
	return c.times(h.quoteUSD)
}

// hubCandles follows the pool that set each hour's price. An hour in which the
// token traded, but no pool had a say, is flat at the price that stood in.
func (s *Store) hubCandles(ctx context.Context, asset, firstHour int64) ([]Candle, error) {
	hours, err := index.List(ctx, s.file(), func(h *poolHour) []any {
		return []any{&h.Time, &h.VolumeUSD, &h.Open, &h.High, &h.Low, &h.Close, &h.Base, &h.quoteUSD}
	}, `
		SELECT h.hour * 3600, t.micro_usd / 1e6, coalesce(r.open, 1), coalesce(r.high, 1), coalesce(r.low, 1), coalesce(r.close, 1),
			coalesce(p.currency0 < p.currency1, 0), coalesce(q.usd, t.usd)
		FROM hours h CROSS JOIN prices t ON t.hour = h.hour AND t.token = ?1
		LEFT JOIN pool_hours r ON r.hour = h.hour AND r.pool = t.pool AND t.measured_hour = h.hour AND r.high > 0
		LEFT JOIN pools p ON p.id = r.pool
		LEFT JOIN prices q ON q.hour = h.hour AND q.token = p.asset0
		WHERE h.hour >= ?2 AND t.micro_usd > 0 ORDER BY h.hour`, asset, firstHour)
	candles := make([]Candle, len(hours))
	for i, h := range hours {
		candles[i] = h.inDollars()
	}
	return candles, err
}

// otherCandles prices a token by its pools against ETH, USDG and Stock Tokens.
// It starts a day early, since each hour is judged by the one before.
func (s *Store) otherCandles(ctx context.Context, asset, firstHour int64) ([]Candle, error) {
	hours, err := index.List(ctx, s.file(), func(h *poolHour) []any {
		return append([]any{
			&h.Time, &h.VolumeUSD, &h.Open, &h.High, &h.Low, &h.Close, &h.Base, &h.quoteUSD, &h.Pool, &h.Swaps, &h.Volume[0], &h.Volume[1],
		}, h.State.Fields()...)
	}, `
		WITH traded AS MATERIALIZED (
			SELECT p.id, p.currency1 = ?1 AS base, n.last_hour FROM pools p CROSS JOIN pool_totals n ON n.pool = p.id
			WHERE (p.asset0 = ?1 OR p.asset1 = ?1) AND n.last_hour >= ?2)
		SELECT h.hour * 3600, v.micro_usd / 1e6, v.open, v.high, v.low, v.close, t.base, coalesce(v.usd0, v.usd1),
			v.pool, v.swaps, CAST(v.volume0 AS REAL), CAST(v.volume1 AS REAL), `+pricing.StateColumns+`
		FROM traded t CROSS JOIN hours h CROSS JOIN valued_hours v ON v.hour = h.hour AND v.pool = t.id
		LEFT JOIN pool_states s ON s.pool = t.id
		WHERE h.hour BETWEEN ?2 AND t.last_hour AND v.high > 0 AND v.micro_usd IS NOT NULL
		ORDER BY h.hour, v.pool`, asset, firstHour-pricing.MaxAge)
	candles := electCandles(hours)
	return slices.DeleteFunc(candles, func(c Candle) bool { return int64(c.Time) < firstHour*index.SecondsPerHour }), err
}

// electCandles makes one candle of each hour's pools, which come in order of time.
func electCandles(hours []poolHour) (candles []Candle) {
	var last pricing.Vote
	for len(hours) > 0 {
		start, byPool, volume := hours[0].Time, map[int64]poolHour{}, 0.0
		var votes []pricing.Vote
		for ; len(hours) > 0 && hours[0].Time == start; hours = hours[1:] {
			h := hours[0]
			if vote, ok := h.Vote(int64(start/index.SecondsPerHour), h.quoteUSD); ok {
				votes, byPool[h.Pool] = append(votes, vote), h
			}
			volume += h.VolumeUSD
		}
		elected, ok := pricing.Elect(votes, last)
		c := Candle{Time: start, Open: 1, High: 1, Low: 1, Close: 1}
		switch {
		case ok:
			c, last = byPool[elected.Pool].inDollars(), elected
		case len(candles) > 0:
			c = c.times(candles[len(candles)-1].Close)
		default:
			continue
		}
		c.VolumeUSD = volume
		candles = append(candles, c)
	}
	return candles
}

// Join makes longer candles, of so many seconds each, from hourly ones that come oldest first.
func Join(hours []Candle, seconds uint64) (joined []Candle) {
	for _, c := range hours {
		c.Time -= c.Time % seconds
		if len(joined) == 0 || joined[len(joined)-1].Time != c.Time {
			joined = append(joined, c)
			continue
		}
		last := &joined[len(joined)-1]
		last.High, last.Low, last.Close, last.VolumeUSD = max(last.High, c.High), min(last.Low, c.Low), c.Close, last.VolumeUSD+c.VolumeUSD
	}
	return joined
}
