package store

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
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

// Inverse prices the other side of the pair.
func (c Candle) Inverse() Candle {
	c.Open, c.High, c.Low, c.Close = 1/c.Open, 1/c.Low, 1/c.High, 1/c.Close
	return c
}

func (c Candle) times(factor float64) Candle {
	c.Open, c.High, c.Low, c.Close = c.Open*factor, c.High*factor, c.Low*factor, c.Close*factor
	return c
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
