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

// poolHour is a pool's hour as it bears on the price of one side.
type poolHour struct {
	pricing.Trading
	// Candle is in units of currency1 for one of currency0.
	Candle
	quoteUSD float64
	// stateIsCurrent says that the pool has had no log since its state was read.
	stateIsCurrent bool
}

func (h poolHour) hour() int64 { return int64(h.Time / index.SecondsPerHour) }

// inDollars is the candle of one unit of the base.
func (h poolHour) inDollars() Candle {
	c := h.Candle
	if h.Base == 1 {
		c = c.Inverse()
	}
	return c.times(h.quoteUSD)
}

func (c Candle) flatAt(price float64) Candle {
	c.Open, c.High, c.Low, c.Close = price, price, price, price
	return c
}

// hubCandles follows the pool that leads each hour's price. An hour in which that
// pool did not trade, or only far from the price, is flat at the price.
func (s *Store) hubCandles(ctx context.Context, asset, firstHour int64) ([]Candle, error) {
	type row struct {
		poolHour
		usd float64
	}
	hours, err := index.List(ctx, s.file(), func(h *row) []any {
		return []any{&h.Time, &h.VolumeUSD, &h.usd, &h.Open, &h.High, &h.Low, &h.Close, &h.Base, &h.quoteUSD}
	}, `
		SELECT h.hour * 3600, t.micro_usd / 1e6, t.usd, coalesce(r.open, 1), coalesce(r.high, 1), coalesce(r.low, 1), coalesce(r.close, 1),
			coalesce(p.currency0 < p.currency1, 0), coalesce(q.usd, t.usd)
		FROM hours h CROSS JOIN prices t ON t.hour = h.hour AND t.token = ?1
		LEFT JOIN pool_hours r ON r.hour = h.hour AND r.pool = t.pool AND t.measured_hour = h.hour AND r.high > 0
		LEFT JOIN pools p ON p.id = r.pool
		LEFT JOIN prices q ON q.hour = h.hour AND q.token = p.asset0
		WHERE h.hour >= ?2 AND t.micro_usd > 0 ORDER BY h.hour`, asset, firstHour)
	candles := make([]Candle, len(hours))
	for i, h := range hours {
		c := h.inDollars()
		if c.Low > 2*h.usd || c.High < h.usd/2 {
			c = c.flatAt(h.usd)
		}
		candles[i] = c
	}
	return candles, err
}

// otherCandles prices a token by its pools against ETH, USDG and Stock Tokens.
// Each hour is judged by those before, so it starts a day early, and with every
// pool's last hour before that, however long ago.
func (s *Store) otherCandles(ctx context.Context, asset, firstHour int64) ([]Candle, error) {
	hours, err := index.List(ctx, s.file(), func(h *poolHour) []any {
		return append([]any{
			&h.Time, &h.VolumeUSD, &h.Open, &h.High, &h.Low, &h.Close, &h.Base, &h.quoteUSD,
			&h.Pool, &h.Swaps, &h.Volume[0], &h.Volume[1], &h.stateIsCurrent,
		}, h.State.Fields()...)
	}, `
		WITH traded AS MATERIALIZED (
			SELECT p.id, p.currency1 = ?1 AS base, n.last_hour, n.last_block,
				coalesce(CASE WHEN coalesce(p.created_block, 0) <= (SELECT first_block FROM hours WHERE hour > ?2 ORDER BY hour LIMIT 1) THEN (
					SELECT h.hour FROM hours h CROSS JOIN pool_hours r ON r.hour = h.hour AND r.pool = p.id
					WHERE h.hour <= min(?2, n.last_hour) AND r.high > 0 ORDER BY h.hour DESC LIMIT 1) END, ?2) AS first_hour
			FROM pools p CROSS JOIN pool_totals n ON n.pool = p.id
			WHERE (p.asset0 = ?1 OR p.asset1 = ?1) AND n.last_hour > 0)
		SELECT h.hour * 3600, v.micro_usd / 1e6, v.open, v.high, v.low, v.close, t.base, coalesce(v.usd0, v.usd1),
			v.pool, v.swaps, CAST(v.volume0 AS REAL), CAST(v.volume1 AS REAL), coalesce(s.block >= t.last_block, 0), `+pricing.StateColumns+`
		FROM traded t CROSS JOIN hours h CROSS JOIN valued_hours v ON v.hour = h.hour AND v.pool = t.id
		LEFT JOIN pool_states s ON s.pool = t.id
		WHERE h.hour BETWEEN t.first_hour AND t.last_hour AND v.high > 0 AND v.micro_usd IS NOT NULL
		ORDER BY h.hour, v.pool`, asset, firstHour-pricing.MaxAge)
	candles := electCandles(hours)
	return slices.DeleteFunc(candles, func(c Candle) bool { return int64(c.Time) < firstHour*index.SecondsPerHour }), err
}

// electCandles makes one candle of each hour's pools, which come in order of time.
// An hour in which no pool had a say is flat at the last close, for up to a day.
func electCandles(hours []poolHour) (candles []Candle) {
	var votes []pricing.Vote
	held := map[int64]float64{}
	for _, h := range hours {
		if vote, ok := h.Vote(h.hour(), h.quoteUSD); ok {
			votes = append(votes, vote)
		}
		if h.stateIsCurrent {
			held[h.Pool] = h.Held(h.quoteUSD)
		}
	}
	prices := pricing.Series(votes, held)

	var last pricing.Vote
	for len(hours) > 0 {
		c, hour := Candle{Time: hours[0].Time}, hours[0].hour()
		if price, ok := prices[hour]; ok {
			c, last = c.flatAt(price.USD), price
		} else if len(candles) > 0 {
			c = c.flatAt(candles[len(candles)-1].Close)
		}
		var volume float64
		for ; len(hours) > 0 && hours[0].Time == c.Time; hours = hours[1:] {
			if last.Hour == hour && last.Pool == hours[0].Pool {
				c = hours[0].inDollars()
			}
			volume += hours[0].VolumeUSD
		}
		if c.VolumeUSD = volume; hour-last.Hour <= pricing.MaxAge {
			candles = append(candles, c)
		}
	}
	return candles
}
