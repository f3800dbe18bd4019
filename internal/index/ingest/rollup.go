package ingest

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// rollup gathers changes to pool_hours, pool_totals and hours.
type rollup struct {
	poolHours  map[poolHour]*hourSums
	totals     map[int64]*poolTotals
	firstBlock map[int64]int64 // by hour
}

type poolHour struct{ hour, pool int64 }

type hourSums struct {
	swaps, blind, sold0, depth int64
	feeMin, feeMax             int64
	volume0, volume1           volume
	firstBlock                 int64
	shrunk                     bool
}

type poolTotals struct {
	swaps, changes, adds, removals, lastHour int64
	shrunk                                   bool
}

func newRollup() rollup {
	return rollup{poolHours: map[poolHour]*hourSums{}, totals: map[int64]*poolTotals{}, firstBlock: map[int64]int64{}}
}

// countSwap adds a swap when sign is +1, and takes it out again when it is -1.
func (r *rollup) countSwap(s *swapRow, sign int64) {
	key := poolHour{s.hour, s.pool}
	sums := r.poolHours[key]
	if sums == nil {
		sums = &hourSums{feeMin: s.fee, feeMax: s.fee, firstBlock: math.MaxInt64}
		r.poolHours[key] = sums
	}
	sums.swaps += sign
	sums.depth += sign * s.depth
	switch sign0, sign1 := s.amount0.Sign(), s.amount1.Sign(); {
	case sign0 == 0 && sign1 == 0:
		sums.blind += sign
	case sign0 < 0 || sign1 > 0: // either amount alone may be zero
		sums.sold0 += sign
	}
	sums.feeMin, sums.feeMax = min(sums.feeMin, s.fee), max(sums.feeMax, s.fee)
	sums.volume0.add(s.amount0, sign)
	sums.volume1.add(s.amount1, sign)
	sums.firstBlock = min(sums.firstBlock, s.block)
	sums.shrunk = sums.shrunk || sign < 0
}

// countChange is countSwap for a change of liquidity in the given direction.
func (r *rollup) countChange(pool int64, direction int, sign int64) {
	totals := r.totalsOf(pool)
	totals.changes += sign
	switch {
	case direction > 0:
		totals.adds += sign
	case direction < 0:
		totals.removals += sign
	}
}

func (r *rollup) totalsOf(pool int64) *poolTotals {
	if r.totals[pool] == nil {
		r.totals[pool] = &poolTotals{}
	}
	return r.totals[pool]
}

func (w *writer) saveRollup() {
	w.savePoolHours()
	for hour, block := range w.rollup.firstBlock {
		w.Exec(`INSERT INTO hours VALUES (?, ?, 1, NULL) ON CONFLICT DO UPDATE SET dirty = 1, first_block = min(first_block, excluded.first_block)`, hour, block)
	}
	w.savePoolTotals()
}

func (w *writer) savePoolHours() {
	r := &w.rollup
	// In key order, neighbouring rows share their pages.
	keys := slices.SortedFunc(maps.Keys(r.poolHours), func(a, b poolHour) int {
		return cmp.Or(cmp.Compare(a.hour, b.hour), cmp.Compare(a.pool, b.pool))
	})
	upsert := w.Bulk(`
		INSERT INTO pool_hours VALUES %s ON CONFLICT DO UPDATE SET
			swaps = swaps + excluded.swaps, blind = blind + excluded.blind,
			sold0 = sold0 + excluded.sold0, depth = depth + excluded.depth,
			fee_min = min(fee_min, excluded.fee_min), fee_max = max(fee_max, excluded.fee_max),
			volume0 = hookline_add(volume0, excluded.volume0), volume1 = hookline_add(volume1, excluded.volume1)`, 10)
	for _, key := range keys {
		s := r.poolHours[key]
		upsert.Add(key.hour, key.pool, s.swaps, s.blind, s.sold0, s.depth, s.feeMin, s.feeMax, s.volume0.value(), s.volume1.value())

		totals := r.totalsOf(key.pool)
		totals.swaps += s.swaps
		totals.lastHour = max(totals.lastHour, key.hour)
		totals.shrunk = totals.shrunk || s.shrunk
		if block, ok := r.firstBlock[key.hour]; !ok || s.firstBlock < block {
			r.firstBlock[key.hour] = s.firstBlock
		}
	}
	upsert.Flush()

	for _, key := range keys {
		if r.poolHours[key].shrunk {
			// A minimum cannot be subtracted, so it is read again from the raw rows.
			w.Exec(`DELETE FROM pool_hours WHERE hour = ? AND pool = ? AND swaps = 0`, key.hour, key.pool)
			w.Exec(`
				UPDATE pool_hours SET (fee_min, fee_max) = (
					SELECT coalesce(min(fee), fee_min), coalesce(max(fee), fee_max) FROM swaps WHERE hour = ?1 AND pool = ?2)
				WHERE hour = ?1 AND pool = ?2`, key.hour, key.pool)
		}
	}
}

func (w *writer) savePoolTotals() {
	var swaps int64
	upsert := w.Bulk(`
		INSERT INTO pool_totals VALUES %s ON CONFLICT DO UPDATE SET
			swaps = swaps + excluded.swaps, changes = changes + excluded.changes,
			adds = adds + excluded.adds, removals = removals + excluded.removals,
			last_hour = max(last_hour, excluded.last_hour)`, 6)
	for _, pool := range slices.Sorted(maps.Keys(w.rollup.totals)) {
		t := w.rollup.totals[pool]
		upsert.Add(pool, t.swaps, t.changes, t.adds, t.removals, t.lastHour)
		swaps += t.swaps
	}
	upsert.Flush()
	w.Exec(`UPDATE meta SET swaps = swaps + ?`, swaps)

	for pool, t := range w.rollup.totals {
		if t.adds != 0 || t.removals != 0 {
			w.Exec(`UPDATE pools SET stale = 1 WHERE id = ? AND NOT stale AND currency0 IS NOT NULL`, pool)
		}
		if t.shrunk {
			w.Exec(`
				UPDATE pool_totals SET last_hour = coalesce((
					SELECT h.hour FROM hours h CROSS JOIN pool_hours r ON r.hour = h.hour AND r.pool = ?1 ORDER BY h.hour DESC), 0)
				WHERE pool = ?1`, pool)
		}
		if w.census.suspects[pool] {
			w.Exec(`DELETE FROM pool_totals WHERE pool = ? AND swaps = 0 AND changes = 0`, pool)
		}
	}
}
