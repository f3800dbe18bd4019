package ingest

import (
	"context"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/earnings"
)

// EarningsDue reports whether audits or verdicts have come or gone since the last Rank.
func (s Index) EarningsDue(ctx context.Context) (bool, error) {
	_, due, err := index.Find(ctx, s.file(), index.Column[int], `SELECT 1 FROM samples_changed LIMIT 1`)
	return due, err
}

// spreadNews marks as due the hours that changes of samples and of helpers may alter.
func spreadNews(t *index.Txn) {
	const markDue = `INSERT INTO pool_earnings (hour, pool) SELECT r.hour, r.pool FROM `
	const orAgain = ` ON CONFLICT DO UPDATE SET due = 1`
	type change struct {
		pool     string
		from, to int64
	}
	changes := index.Rows(t, func(c *change) []any { return []any{&c.pool, &c.from, &c.to} }, `DELETE FROM samples_changed RETURNING *`)
	for _, c := range changes {
		t.Exec(markDue+`pools p CROSS JOIN hours h CROSS JOIN pool_hours r ON r.hour = h.hour AND r.pool = p.id
			WHERE p.pool_id = ?1 AND p.hook IS NOT NULL AND h.hour BETWEEN
				(coalesce((SELECT time FROM take_samples WHERE pool_id = ?1 AND time < ?2 ORDER BY time DESC LIMIT 1 OFFSET ?4), 0) - ?5) / 3600 AND
				(coalesce((SELECT time FROM take_samples WHERE pool_id = ?1 AND time > ?3 ORDER BY time LIMIT 1 OFFSET ?4), 1 << 40) + ?5) / 3600`+orAgain,
			c.pool, c.from, c.to, nearSamples, timeSlack)
	}
	if len(changes) == 0 {
		return
	}
	for _, hook := range index.Rows(t, index.Column[[]byte], `
		SELECT hook FROM (SELECT * FROM helpers EXCEPT SELECT * FROM learnt_helpers)
		UNION SELECT hook FROM (SELECT * FROM learnt_helpers EXCEPT SELECT * FROM helpers)`) {
		t.Exec(`DELETE FROM helpers WHERE hook = ?`, hook)
		t.Exec(`INSERT INTO helpers SELECT * FROM learnt_helpers WHERE hook = ?`, hook)
		t.Exec(markDue+`pool_hours r CROSS JOIN pools p ON p.id = r.pool WHERE p.hook = (SELECT id FROM hooks WHERE address = ?)`+orAgain, hook)
	}
}

// basisOfHour changes with the swaps of pool_hours r.
const basisOfHour = `concat_ws(' ', r.swaps, r.volume0, r.volume1, r.fees0, r.fees1, r.close_at)`

// noticeSwaps marks as due the pools whose swaps have changed in an hour. Those of
// which nothing is known need no row, so a backfill reads no swap twice.
func noticeSwaps(t *index.Txn, hour int64) {
	t.Exec(`
		DELETE FROM pool_earnings AS e WHERE hour = ?1 AND NOT EXISTS (
			SELECT 1 FROM pool_hours r CROSS JOIN pools p ON p.id = r.pool WHERE r.hour = ?1 AND r.pool = e.pool AND p.hook IS NOT NULL)`, hour)
	t.Exec(`
		INSERT INTO pool_earnings (hour, pool)
		SELECT r.hour, r.pool FROM pool_hours r CROSS JOIN pools p ON p.id = r.pool
		WHERE r.hour = ?1 AND +p.hook IS NOT NULL AND coalesce(
			(SELECT basis != `+basisOfHour+` FROM pool_earnings WHERE hour = ?1 AND pool = r.pool),
			EXISTS (SELECT 1 FROM take_samples WHERE pool_id = p.pool_id) OR p.hook IN (SELECT id FROM helpers CROSS JOIN hooks ON address = hook))
		ON CONFLICT DO UPDATE SET due = 1`, hour)
}

const sumColumns = `take0, take1, audited0, audited1, own_take0, own_take1, own0, own1, filled0, filled1,
	audited_swaps, own_swaps, filled_swaps, unknown_swaps`

func sumFields(s *earnings.Sum) []any {
	return []any{
		&s.Take[0], &s.Take[1], &s.Audited[0], &s.Audited[1], &s.OwnTake[0], &s.OwnTake[1], &s.Own[0], &s.Own[1], &s.Filled[0], &s.Filled[1],
		&s.AuditedSwaps, &s.OwnSwaps, &s.FilledSwaps, &s.UnknownSwaps,
	}
}

// duePool is a row of pool_earnings that is out of date, with its rollup.
type duePool struct {
	hookedPool
	earnings.Hour
	basis, storedBasis string
}

func (d *duePool) fields() []any {
	return append(append(d.hookedPool.fields(),
		&d.Swaps, &d.Blind, &d.Volume[0], &d.Volume[1], &d.Paid[0], &d.Paid[1], &d.Fees[0], &d.Fees[1], &d.HelpersPay, &d.basis, &d.storedBasis),
		sumFields(&d.Earlier)...)
}

// Format 1 did not split an hour by direction, so there half goes each way.
const duePoolsQuery = `
	SELECT ` + hookedPoolColumns + `, r.swaps, r.blind, CAST(r.volume0 AS REAL), CAST(r.volume1 AS REAL),
		CAST(coalesce(r.paid0, r.volume0 / 2.0) AS REAL), CAST(coalesce(r.paid1, r.volume1 / 2.0) AS REAL),
		CAST(coalesce(r.fees0, r.volume0 / 2e6 * r.fee_min) AS REAL), CAST(coalesce(r.fees1, r.volume1 / 2e6 * r.fee_min) AS REAL),
		EXISTS (SELECT 1 FROM helpers WHERE hook = h.address AND pays), ` + basisOfHour + `, e.basis, ` + sumColumns + `
	FROM pool_earnings e INDEXED BY pool_earnings_due CROSS JOIN pool_hours r ON r.hour = e.hour AND r.pool = e.pool
	CROSS JOIN pools p ON p.id = e.pool CROSS JOIN hooks h ON h.id = p.hook
	WHERE e.due AND e.hour = ?`

// updateEarnings works out an hour's pools that are due, and reports whether any figure changed.
func updateEarnings(t *index.Txn, hour int64) (changed bool) {
	for _, d := range index.Rows(t, (*duePool).fields, duePoolsQuery, hour) {
		pool, swaps := d.read(t, hour, 0)
		var sum earnings.Sum
		if int64(len(swaps)) == d.Swaps {
			for _, s := range swaps {
				sum.Add(pool.Of(s))
			}
		} else {
			if d.From, d.To = hour*index.SecondsPerHour, (hour+1)*index.SecondsPerHour; d.basis != d.storedBasis {
				d.Earlier.AuditedSwaps, d.Earlier.OwnSwaps = 0, min(d.Earlier.OwnSwaps, d.Swaps)
			}
			sum = pool.OfHour(d.Hour)
		}
		if sum != d.Earlier || d.basis != d.storedBasis {
			changed = true
			t.Exec(`UPDATE pool_earnings SET (`+sumColumns+`, basis) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE hour = ? AND pool = ?`,
				append(sumFields(&sum), d.basis, hour, d.row)...)
		}
	}
	t.Exec(`UPDATE pool_earnings INDEXED BY pool_earnings_due SET due = 0 WHERE due AND hour = ?`, hour)
	return changed
}
