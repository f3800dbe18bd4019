package ingest

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
)

// Sample is some of a pool's recent swaps, to learn who really sends them.
type Sample struct {
	PoolID common.Hash
	Swaps  []SampledSwap
	// FewAccounts is the verdict that a handful of accounts send nearly all.
	FewAccounts bool
}

// SampledSwap is a swap and, once looked up, the sender of its transaction.
type SampledSwap struct {
	Origin
	Account common.Address
}

// SampleRule says which pools are sampled, and how.
type SampleRule struct {
	// Pools is how many of the busiest are, by swaps and again by volume.
	Pools int
	// MinSwaps in 24 hours make a pool worth judging, and Size of them are drawn.
	MinSwaps, Size int
	// MaxAge is how long a sample stands, in seconds of chain time.
	MaxAge uint64
}

// SampleDue draws swaps, spread over the last 24 hours, from the busiest v4 pool
// that has no fresh sample. It reports false if there is none.
func (s Index) SampleDue(ctx context.Context, rule SampleRule) (Sample, bool, error) {
	type due struct {
		row  int64
		name string
	}
	pool, found, err := index.Find(ctx, s.file(), func(d *due) []any { return []any{&d.row, &d.name} }, `
		SELECT p.id, p.pool_id FROM (
			WITH v4 AS (SELECT b.* FROM busy_pools b CROSS JOIN pools p ON p.id = b.pool WHERE b.swaps >= ?2 AND p.protocol = 4)
			SELECT * FROM (SELECT pool, swaps FROM v4 ORDER BY swaps DESC LIMIT ?1)
			UNION SELECT * FROM (SELECT pool, swaps FROM v4 ORDER BY micro_usd DESC LIMIT ?1)
		) b CROSS JOIN pools p ON p.id = b.pool LEFT JOIN pool_traders t ON t.pool = b.pool
		WHERE coalesce(t.time, 0) + ?3 < (SELECT head_time FROM meta)
		ORDER BY b.swaps DESC LIMIT 1`, rule.Pools, rule.MinSwaps, rule.MaxAge)
	if err != nil || !found {
		return Sample{}, false, err
	}
	swaps, err := index.List(ctx, s.file(), func(w *SampledSwap) []any { return []any{&w.Block, &w.Index, &w.TxHash} }, `
		SELECT block, log_index, s.tx_hash FROM (
			SELECT s.block, s.log_index FROM hours h CROSS JOIN swaps s ON s.hour = h.hour AND s.pool = ?1
			WHERE h.hour >= (SELECT head_time / 3600 - 24 FROM meta)
			ORDER BY (s.block * 2654435761 + s.log_index * 40503) % 1000003 LIMIT ?2
		) CROSS JOIN swaps s USING (block, log_index)`, pool.row, rule.Size)
	return Sample{PoolID: common.HexToHash(pool.name), Swaps: swaps}, true, err
}

// SaveSample replaces a pool's sample.
func (s Index) SaveSample(ctx context.Context, sample Sample) error {
	return s.file().Update(ctx, "store traders", func(t *index.Txn) {
		pool := t.Number(`SELECT id FROM pools WHERE pool_id = ?`, sample.PoolID.Hex())
		dropSample(t, pool)
		for _, swap := range sample.Swaps {
			t.Exec(`
				INSERT INTO sampled_swaps
				SELECT pool, block, log_index, ?, CAST(amount0 AS REAL) < 0 OR CAST(amount1 AS REAL) > 0
				FROM swaps WHERE block = ? AND log_index = ? AND pool = ?`, text.Hex(swap.Account), swap.Block, swap.Index, pool)
		}
		t.Exec(`
			INSERT INTO pool_traders
			SELECT ?1, (SELECT head_time FROM meta), count(*), count(DISTINCT account), ?2 FROM sampled_swaps WHERE pool = ?1`,
			pool, sample.FewAccounts)
		if sample.FewAccounts {
			revalueHoursOf(t, pool)
		}
	})
}

func dropSample(t *index.Txn, pool int64) {
	t.Exec(`DELETE FROM sampled_swaps WHERE pool = ?`, pool)
	if t.Number(`DELETE FROM pool_traders WHERE pool = ? RETURNING few_accounts`, pool) != 0 {
		revalueHoursOf(t, pool)
	}
}
