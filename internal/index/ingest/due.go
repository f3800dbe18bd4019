package ingest

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// This file holds the work lists of the indexer's jobs, each beside the write
// that takes an entry off it.

// UnknownPools lists pools that have logs but no key, and for which the given
// number of look-ups have failed. The busiest come first.
func (s Index) UnknownPools(ctx context.Context, failedLookups, minSwaps, limit int) ([]common.Hash, error) {
	return index.List(ctx, s.file(), func(id *common.Hash) []any { return []any{index.HexHash(id)} }, `
		SELECT p.pool_id FROM pools p INDEXED BY pools_by_block CROSS JOIN pool_totals n ON n.pool = p.id
		WHERE p.created_block IS NULL AND p.currency0 IS NULL AND p.protocol = 4 AND p.lookups = ? AND n.swaps >= ?
		ORDER BY n.swaps DESC LIMIT ?`, failedLookups, minSwaps, limit)
}

// CountLookups records one more look-up for each of these pools.
func (s Index) CountLookups(ctx context.Context, pools []common.Hash) error {
	return s.file().Update(ctx, "record look-ups", func(t *index.Txn) {
		for _, id := range pools {
			t.Exec(`UPDATE pools SET lookups = lookups + 1 WHERE pool_id = ?`, id.Hex())
		}
	})
}

// BusyPairs lists the pairs with most swaps in the last 24 hours. ETH stands
// for WETH too.
func (s Index) BusyPairs(ctx context.Context, limit int) ([][2]common.Address, error) {
	return index.List(ctx, s.file(), func(p *[2]common.Address) []any {
		return []any{index.HexAddress(&p[0]), index.HexAddress(&p[1])}
	}, `
		SELECT (SELECT address FROM tokens WHERE id = asset0), (SELECT address FROM tokens WHERE id = asset1)
		FROM busy_pools WHERE asset0 != asset1 GROUP BY asset0, asset1 ORDER BY sum(swaps) DESC LIMIT ?`, limit)
}

// Survey is a v4 pool's state at about the head.
type Survey struct {
	PoolID    common.Hash
	Liquidity float64
	Tick      int32

	changes int64 // of liquidity, counted before the state was read
}

// SurveysDue lists pools whose depth has not been read, or may have changed.
func (s Index) SurveysDue(ctx context.Context, limit int) ([]Survey, error) {
	return index.List(ctx, s.file(), func(v *Survey) []any { return []any{index.HexHash(&v.PoolID), &v.changes} }, `
		SELECT pool_id, coalesce((SELECT changes FROM pool_totals WHERE pool = id), 0) FROM pools WHERE stale ORDER BY id LIMIT ?`, limit)
}

// SaveSurveys stores the depth of pools. One whose liquidity has changed since
// SurveysDue listed it stays due.
func (s Index) SaveSurveys(ctx context.Context, surveys []Survey) error {
	return s.file().Update(ctx, "store pool depths", func(t *index.Txn) {
		for _, survey := range surveys {
			t.Exec(`
				UPDATE pools SET liquidity = ?, tick = ?, stale = coalesce((SELECT changes FROM pool_totals WHERE pool = id), 0) != ?
				WHERE pool_id = ? AND currency0 IS NOT NULL`, survey.Liquidity, survey.Tick, survey.changes, survey.PoolID.Hex())
		}
	})
}

// FirstBlocksDue lists blocks that created a hook's first pool and whose time is
// not known yet, the busiest hooks' first.
func (s Index) FirstBlocksDue(ctx context.Context, limit int) ([]uint64, error) {
	return index.List(ctx, s.file(), index.Column[uint64], `
		SELECT h.first_block FROM hooks h LEFT JOIN hook_ranks r ON r.span = '24h' AND r.hook = h.id
		WHERE h.first_block IS NOT NULL AND h.first_time IS NULL
		ORDER BY r.swaps DESC LIMIT ?`, limit)
}

// SaveFirstTimes stores the times of such blocks.
func (s Index) SaveFirstTimes(ctx context.Context, times map[uint64]uint64) error {
	return s.file().Update(ctx, "store hook ages", func(t *index.Txn) {
		for block, time := range times {
			t.Exec(`UPDATE hooks SET first_time = ? WHERE first_block = ? AND first_time IS NULL`, time, block)
		}
	})
}

// DateOldHooks gives an age to hooks before the backfill reaches their pools. A
// pool that has a log inside a range, but no Initialize in it, is older than
// the range. r must be covered for V4Pools, and start at the given time.
func (s Index) DateOldHooks(ctx context.Context, r store.Range, time uint64) error {
	return s.file().Update(ctx, "store hook ages", func(t *index.Txn) {
		t.Exec(`
			UPDATE hooks SET older_than = ?1
			WHERE coalesce(older_than, ?1 + 1) > ?1 AND id IN (
				SELECT hook FROM pools INDEXED BY pools_by_block WHERE created_block IS NULL AND seen_block <= ?2)`, time, r.To)
	})
}
