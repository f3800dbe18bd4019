package ingest

import (
	"context"
	"fmt"
	"math"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/earnings"
	"github.com/hookline/hookline/uniswap"
)

const (
	// An hour goes by its own samples, and by nearSamples more on each side.
	nearSamples = 32
	// A sample's time is exact, and that of its swap may be a minute off.
	timeSlack = 120
)

// hookedPool is pools p with its hooks h.
type hookedPool struct {
	row, hook int64
	id        string
	flags     uniswap.Flags
}

const hookedPoolColumns = `p.id, h.id, p.pool_id, h.flags`

func (p *hookedPool) fields() []any { return []any{&p.row, &p.hook, &p.id, &p.flags} }

// A swap that the hook or a helper had a router make is the hook's own, at any time.
const samplesQuery = `
	SELECT block, log_index, time,
		iif(caller IS NOT NULL AND kind = 'trade' AND EXISTS (
			SELECT 1 FROM hooks h WHERE h.id = ?5 AND (caller = h.address OR
				EXISTS (SELECT 1 FROM helpers WHERE hook = h.address AND sender = '0x' || lower(hex(caller))))), 'own', kind),
		coalesce(take, 0), coalesce(least, 0), zero_for_one, fee, traded0, traded1, kept0, kept1, take IS NULL
	FROM take_samples WHERE pool_id = ?1 AND time BETWEEN
		coalesce((SELECT time FROM take_samples WHERE pool_id = ?1 AND time < ?2 ORDER BY time DESC LIMIT 1 OFFSET ?4), 0) AND
		coalesce((SELECT time FROM take_samples WHERE pool_id = ?1 AND time > ?3 ORDER BY time LIMIT 1 OFFSET ?4), 1 << 40)
	ORDER BY time, block, log_index`

// A helper swaps for the hook only during someone else's swap. So even a router that
// has not yet shown itself to be shared keeps the swaps that traders made through it.
const hookedSwapsQuery = `
	SELECT s.block, s.log_index, s.hour * 3600 + s.second, s.fee, CAST(s.amount0 AS REAL), CAST(s.amount1 AS REAL),
		CASE WHEN s.sender NOT IN (SELECT a.id FROM helpers x CROSS JOIN senders a ON a.address = x.sender WHERE x.hook = (SELECT address FROM hooks WHERE id = ?3))
		THEN NULL ELSE (
			SELECT x.pays FROM hooks h CROSS JOIN senders a CROSS JOIN helpers x ON x.hook = h.address AND x.sender = a.address
			WHERE h.id = ?3 AND a.id = s.sender AND (a.address = '0x' || lower(hex(h.address)) OR EXISTS (
				SELECT 1 FROM swaps o CROSS JOIN pools p ON p.id = o.pool
				WHERE o.block = s.block AND o.tx_hash = s.tx_hash AND o.sender != s.sender AND p.hook = ?3))) END
	FROM swaps s INDEXED BY swaps_by_pool WHERE s.hour = ?1 AND s.pool = ?2 AND s.hour * 3600 + s.second > ?4 ORDER BY s.block, s.log_index`

// read returns what is known of the pool's take around an hour, and the swaps that are kept of that hour after a time.
func (p hookedPool) read(t *index.Txn, hour, after int64) (*earnings.Pool, []earnings.Swap) {
	samples := index.Rows(t, func(s *earnings.Sample) []any {
		return []any{&s.Block, &s.Index, &s.Time, &s.Kind, &s.Take, &s.Least, &s.ZeroForOne, &s.Fee, &s.Traded[0], &s.Traded[1], &s.Kept[0], &s.Kept[1], &s.Filled}
	}, samplesQuery, p.id, hour*index.SecondsPerHour-timeSlack, (hour+1)*index.SecondsPerHour+timeSlack, nearSamples-1, p.hook)

	type row struct {
		earnings.Swap
		helperPays *bool
	}
	var swaps []earnings.Swap
	for _, r := range index.Rows(t, func(r *row) []any {
		return []any{&r.Block, &r.Index, &r.Time, &r.Fee, &r.Leg[0], &r.Leg[1], &r.helperPays}
	}, hookedSwapsQuery, hour, p.row, p.hook, after) {
		r.ZeroForOne, r.Leg = r.Leg[0] < 0 || r.Leg[1] > 0, earnings.Amounts{math.Abs(r.Leg[0]), math.Abs(r.Leg[1])}
		r.ByHelper, r.Exempt = r.helperPays != nil, r.helperPays != nil && !*r.helperPays
		swaps = append(swaps, r.Swap)
	}
	return earnings.NewPool(p.flags, samples), swaps
}

// unitPrices are dollars for a unit of each currency. Only the side that values a pool's swaps has one.
type unitPrices [2]float64

func (u unitPrices) value(a earnings.Amounts) float64 { return u[0]*a[0] + u[1]*a[1] }

// SwapTake is what a hook kept of one swap.
type SwapTake struct {
	// USD is nil if that is unknown or unpriced.
	USD *float64
	// Audited is true if USD comes from a replay of this very swap, and Own if the swap was the hook's own.
	Audited, Own bool
}

// SwapTakes returns the takes of an hour's kept swaps in hooked pools, by block and log index.
func (s Index) SwapTakes(ctx context.Context, hour int64) (map[[2]int64]SwapTake, error) {
	type pricedPool struct {
		hookedPool
		prices unitPrices
	}
	takes := map[[2]int64]SwapTake{}
	err := s.file().View(ctx, func(t *index.Txn) {
		for _, p := range index.Rows(t, func(p *pricedPool) []any { return append(p.fields(), &p.prices[0], &p.prices[1]) }, `
			SELECT `+hookedPoolColumns+`, coalesce(v.usd0, 0), coalesce(v.usd1, 0)
			FROM valued_hours v CROSS JOIN pools p ON p.id = v.pool CROSS JOIN hooks h ON h.id = p.hook WHERE v.hour = ?`, hour) {
			pool, swaps := p.read(t, hour, 0)
			for _, swap := range swaps {
				sum := pool.Of(swap)
				take := SwapTake{Own: sum.OwnSwaps > 0}
				if sum.UnknownSwaps == 0 && (p.prices != unitPrices{} || !earnings.CanTake(p.flags)) {
					take.USD, take.Audited = new(p.prices.value(sum.Take)), sum.AuditedSwaps > 0 && sum.Audited == sum.Take
				}
				takes[[2]int64{swap.Block, swap.Index}] = take
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read takes: %w", err)
	}
	return takes, nil
}
