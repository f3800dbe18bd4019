package trust

import (
	"context"
	"database/sql"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Hook is what the schedule and an inspection go by.
type Hook struct {
	Address common.Address
	Pools   int
	// FirstBlock and Since are those of store.Hook.
	FirstBlock, Since uint64
	// Trading is true if it had a swap in the last day.
	Trading bool
}

// These read hooks h, and put those with most at stake first.
const (
	hookColumns = `h.address, h.pools, coalesce(h.first_block, 0),
		coalesce(min(h.first_time, h.older_than), h.first_time, h.older_than, 0), coalesce(day.swaps, 0) > 0`
	joinRanks = `
		LEFT JOIN hook_ranks day ON day.span = '24h' AND day.hook = h.id
		LEFT JOIN hook_ranks ever ON ever.span = 'all' AND ever.hook = h.id`
	byStakes = `day.micro_usd DESC, day.swaps DESC, ever.swaps DESC, h.pools DESC, h.id DESC`
)

func (h *Hook) fields() []any {
	return []any{&h.Address, &h.Pools, &h.FirstBlock, &h.Since, &h.Trading}
}

// IndexedHook finds the hook of some indexed pool.
func (s Index) IndexedHook(ctx context.Context, address common.Address) (Hook, bool, error) {
	return index.Find(ctx, s.file(), (*Hook).fields, `SELECT `+hookColumns+` FROM hooks h`+joinRanks+` WHERE h.address = ?`, address.Bytes())
}

// ChecksDue lists the hooks whose pins are due for a comparison, most at stake
// first. So is one that has begun to trade, and would else wait beyond tradingBy.
func (s Index) ChecksDue(ctx context.Context, now, tradingBy uint64, limit int) ([]Hook, error) {
	return index.List(ctx, s.file(), (*Hook).fields, `
		SELECT `+hookColumns+` FROM (
			SELECT h.id FROM schedule q INDEXED BY schedule_watch CROSS JOIN hooks h ON h.address = q.address WHERE q.watch_due <= ?1
			UNION ALL
			SELECT h.id FROM hook_ranks r CROSS JOIN hooks h ON h.id = r.hook CROSS JOIN schedule q ON q.address = h.address
			WHERE r.span = '24h' AND r.swaps > 0 AND q.watch_due > ?2
		) CROSS JOIN hooks h USING (id)`+joinRanks+` ORDER BY `+byStakes+` LIMIT ?3`, now, tradingBy, limit)
}

// SourcesDue lists the hooks whose source is due to be looked up, most at stake first.
func (s Index) SourcesDue(ctx context.Context, now uint64, limit int) ([]Hook, error) {
	return index.List(ctx, s.file(), (*Hook).fields, `
		SELECT `+hookColumns+` FROM schedule q INDEXED BY schedule_source CROSS JOIN hooks h ON h.address = q.address`+joinRanks+`
		WHERE q.source_due <= ? ORDER BY `+byStakes+` LIMIT ?`, now, limit)
}

// Task is a hook, or one of its pools, that is due for a probe.
type Task struct {
	Hook
	// Pool is zero for the hook as a whole.
	Pool common.Hash
}

// Deadlines says what is due for a probe, and how long each kind may wait, in seconds.
type Deadlines struct {
	Now uint64
	// NewAfter is the block after which a hook or a pool counts as new.
	NewAfter uint64
	// PoolEvery is the time between the probes of a pool that trades.
	PoolEvery uint64
	// UrgentOnly leaves out all that has a deadline.
	UrgentOnly bool

	TradingHook, Pool, IdleHook uint64
}

// ProbesDue lists hooks and pools by their deadline, and then by what is at stake.
// New hooks and pools, and hooks that something has happened to, come before all
// others, so that no backlog holds them up. A pool waits for its hook's passport.
func (s Index) ProbesDue(ctx context.Context, d Deadlines, limit int) ([]Task, error) {
	fields := func(t *Task) []any { return append(t.fields(), index.HexHash(&t.Pool)) }
	return index.List(ctx, s.file(), fields, `
		SELECT `+hookColumns+`, task.pool_id FROM (
			SELECT h.id, NULL AS pool_id, NULL AS swaps, coalesce(nullif(q.probe_due, 0), @now) AS due,
				q.probe_due = 0 AND (coalesce(h.first_block, 0) > @newAfter OR EXISTS (SELECT 1 FROM pins WHERE address = h.address)) AS urgent
			FROM schedule q INDEXED BY schedule_probe CROSS JOIN hooks h ON h.address = q.address WHERE q.probe_due <= @now
			UNION ALL
			SELECT h.id, p.pool_id, b.swaps, min(@now, coalesce(v.due, v.time + @every, @now)),
				v.pool_id IS NULL AND coalesce(p.created_block, 0) > @newAfter
			FROM (
				SELECT pool AS id FROM busy_pools WHERE NOT @urgentOnly
				UNION SELECT id FROM pools INDEXED BY pools_by_block WHERE created_block > @newAfter
				UNION SELECT p.id FROM pool_verdicts v CROSS JOIN pools p USING (pool_id) WHERE v.due <= @now
			) CROSS JOIN pools p USING (id)
			LEFT JOIN busy_pools b ON b.pool = p.id
			LEFT JOIN pool_verdicts v ON v.pool_id = p.pool_id
			CROSS JOIN hooks h ON h.id = p.hook
			CROSS JOIN schedule q ON q.address = h.address
			WHERE p.hook IS NOT NULL AND (v.pool_id IS NULL OR v.due <= @now OR b.swaps > 0 AND v.time + @every <= @now)
				AND NOT q.probe_retry AND EXISTS (SELECT 1 FROM passports WHERE address = h.address)
		) task CROSS JOIN hooks h USING (id)`+joinRanks+`
		WHERE task.urgent OR NOT @urgentOnly
		ORDER BY iif(task.urgent, task.pool_id IS NOT NULL,
			task.due + CASE WHEN task.pool_id IS NOT NULL THEN @pool WHEN day.swaps > 0 THEN @trading ELSE @idle END),
			task.swaps DESC, `+byStakes+` LIMIT @limit`,
		sql.Named("now", d.Now), sql.Named("newAfter", d.NewAfter), sql.Named("every", d.PoolEvery), sql.Named("limit", limit),
		sql.Named("trading", d.TradingHook), sql.Named("pool", d.Pool), sql.Named("idle", d.IdleHook), sql.Named("urgentOnly", d.UrgentOnly))
}
