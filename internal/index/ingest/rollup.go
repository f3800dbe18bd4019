package ingest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hookline/hookline/internal/index"
)

// rollup gathers changes to pool_hours, pool_totals, hours and the counts of swaps.
type rollup struct {
	poolHours map[poolHour]*hourSums
	totals    map[int64]*poolTotals
	swaps     map[swapTable]int64
}

type poolHour struct{ hour, pool int64 }

type poolTotals struct {
	swaps, changes, adds, removals, lastHour, lastBlock int64
	shrunk                                              bool
}

func newRollup() rollup {
	return rollup{poolHours: map[poolHour]*hourSums{}, totals: map[int64]*poolTotals{}, swaps: map[swapTable]int64{}}
}

// countSwap adds a swap when sign is +1, and takes it out again when it is -1.
func (r *rollup) countSwap(table swapTable, s *swapRow, sign int64) {
	r.sumsOf(table, poolHour{s.hour, s.pool}).count(s, sign)
}

func (r *rollup) sumsOf(table swapTable, key poolHour) *hourSums {
	sums := r.poolHours[key]
	if sums == nil {
		sums = newHourSums(table)
		r.poolHours[key] = sums
	}
	return sums
}

func (r *rollup) totalsOf(pool int64) *poolTotals {
	if r.totals[pool] == nil {
		r.totals[pool] = &poolTotals{}
	}
	return r.totals[pool]
}

// countChange is countSwap for a change of liquidity in the given direction.
func (t *poolTotals) countChange(direction int, sign int64) {
	t.changes += sign
	switch {
	case direction > 0:
		t.adds += sign
	case direction < 0:
		t.removals += sign
	}
}

const upsertPoolHours = `
	INSERT INTO pool_hours (hour, pool, swaps, blind, sold0, depth, fee_min, fee_max,
		volume0, volume1, paid0, paid1, fees0, fees1, open, high, low, close, open_at, close_at)
	VALUES %s ON CONFLICT DO UPDATE SET
		swaps = swaps + excluded.swaps, blind = blind + excluded.blind,
		sold0 = sold0 + excluded.sold0, depth = depth + excluded.depth,
		fee_min = min(fee_min, excluded.fee_min), fee_max = max(fee_max, excluded.fee_max),
		volume0 = hookline_add(volume0, excluded.volume0), volume1 = hookline_add(volume1, excluded.volume1),
		paid0 = iif(excluded.paid0 = 0, paid0, hookline_add(paid0, excluded.paid0)),
		paid1 = iif(excluded.paid1 = 0, paid1, hookline_add(paid1, excluded.paid1)),
		fees0 = iif(excluded.fees0 = 0, fees0, hookline_add(fees0, excluded.fees0)),
		fees1 = iif(excluded.fees1 = 0, fees1, hookline_add(fees1, excluded.fees1)),
		open = iif(excluded.open_at < open_at, excluded.open, open), open_at = min(open_at, excluded.open_at),
		close = iif(excluded.close_at > close_at, excluded.close, close), close_at = max(close_at, excluded.close_at),
		high = max(high, excluded.high), low = min(low, excluded.low)`

func (w *writer) saveRollup() {
	r := &w.rollup
	// In key order, neighbouring rows share their pages.
	keys := slices.SortedFunc(maps.Keys(r.poolHours), func(a, b poolHour) int {
		return cmp.Or(cmp.Compare(a.hour, b.hour), cmp.Compare(a.pool, b.pool))
	})
	firstBlocks := map[int64]int64{} // by hour
	upsert := w.Bulk(upsertPoolHours, 20)
	for _, key := range keys {
		s := r.poolHours[key]
		upsert.Add(key.hour, key.pool, s.swaps, s.blind, s.sold0, s.depth, s.feeMin, s.feeMax,
			s.volume[0].stored(), s.volume[1].stored(), s.paid[0].stored(), s.paid[1].stored(), s.fees[0].stored(), s.fees[1].stored(),
			s.candle.open, s.candle.high, s.candle.low, s.candle.close, s.candle.openAt, s.candle.closeAt)

		totals := r.totalsOf(key.pool)
		totals.swaps += s.swaps
		totals.lastHour, totals.lastBlock = max(totals.lastHour, key.hour), max(totals.lastBlock, s.lastBlock)
		totals.shrunk = totals.shrunk || s.recount
		r.swaps[s.table] += s.swaps
		if block, ok := firstBlocks[key.hour]; !ok || s.firstBlock < block {
			firstBlocks[key.hour] = s.firstBlock
		}
	}
	upsert.Flush()
	for _, key := range keys {
		if s := r.poolHours[key]; s.recount {
			w.recount(key, s)
		}
	}
	for hour, block := range firstBlocks {
		w.Exec(`INSERT INTO hours VALUES (?, ?, 1, NULL) ON CONFLICT DO UPDATE SET dirty = 1, first_block = min(first_block, excluded.first_block)`, hour, block)
	}
	w.Exec(`UPDATE meta SET swaps = swaps + ?, v3_swaps = v3_swaps + ?`, r.swaps[v4Swaps], r.swaps[v3Swaps])
	w.savePoolTotals()
}

// recount reads a pool's hour again from its raw rows.
func (w *writer) recount(key poolHour, change *hourSums) {
	const thisRow = ` WHERE hour = ?1 AND pool = ?2`
	table := change.table
	if w.Number(`DELETE FROM pool_hours`+thisRow+` AND swaps = 0 RETURNING 1`, key.hour, key.pool) != 0 ||
		w.Number(`SELECT 1 FROM `+table.name+` INDEXED BY `+table.name+`_by_pool`+thisRow+` AND price IS NULL LIMIT 1`, key.hour, key.pool) != 0 {
		return // gone, or it has its turn when the last of its prices comes
	}
	raw := newHourSums(table)
	for _, row := range index.Rows(w.Txn, (*swapRow).fields, table.selectWhere(`hour = ? AND pool = ?`), key.hour, key.pool) {
		raw.count(&row, +1)
	}
	if raw.swaps > 0 {
		w.Exec(`UPDATE pool_hours SET fee_min = ?3, fee_max = ?4`+thisRow, key.hour, key.pool, raw.feeMin, raw.feeMax)
	}
	c := raw.candle
	if raw.swaps == w.Number(`SELECT swaps FROM pool_hours`+thisRow, key.hour, key.pool) {
		w.Exec(`UPDATE pool_hours SET paid0 = ?3, paid1 = ?4, fees0 = ?5, fees1 = ?6`+thisRow,
			key.hour, key.pool, raw.paid[0].stored(), raw.paid[1].stored(), raw.fees[0].stored(), raw.fees[1].stored())
	} else {
		stored := index.Rows(w.Txn, func(c *candle) []any { return []any{&c.open, &c.high, &c.low, &c.openAt} },
			`SELECT open, high, low, open_at FROM pool_hours`+thisRow+` AND high IS NOT NULL`, key.hour, key.pool)
		if len(stored) == 0 {
			return
		}
		c = c.withAgedOut(stored[0], change.removed)
	}
	w.Exec(`UPDATE pool_hours SET open = ?3, high = ?4, low = ?5, close = ?6, open_at = ?7, close_at = ?8`+thisRow,
		key.hour, key.pool, c.open, c.high, c.low, c.close, c.openAt, c.closeAt)
}

func (w *writer) savePoolTotals() {
	upsert := w.Bulk(`
		INSERT INTO pool_totals (pool, swaps, changes, adds, removals, last_hour, last_block) VALUES %s ON CONFLICT DO UPDATE SET
			swaps = swaps + excluded.swaps, changes = changes + excluded.changes,
			adds = adds + excluded.adds, removals = removals + excluded.removals,
			last_hour = max(last_hour, excluded.last_hour), last_block = max(last_block, excluded.last_block)`, 7)
	for _, pool := range slices.Sorted(maps.Keys(w.rollup.totals)) {
		t := w.rollup.totals[pool]
		upsert.Add(pool, t.swaps, t.changes, t.adds, t.removals, t.lastHour, t.lastBlock)
	}
	upsert.Flush()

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
		if w.counts.suspects[pool] {
			w.Exec(`DELETE FROM pool_totals WHERE pool = ? AND swaps = 0 AND changes = 0`, pool)
		}
	}
}
