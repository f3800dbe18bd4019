package store

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Hour is the trading of a hook or a pool in one hour.
type Hour struct {
	// Time is the Unix time at which the hour starts.
	Time                 uint64
	Swaps, UnpricedSwaps int64
	// VolumeUSD leaves out unpriced swaps. It is nil if no swap is priced.
	VolumeUSD *float64
}

func (h *Hour) fields() []any { return []any{&h.Time, &h.Swaps, &h.UnpricedSwaps, &h.VolumeUSD} }

// HookHours lists a hook's hours from a Unix time on, oldest first. It has a row
// for each hour in which any pool is known to have traded.
func (s *Store) HookHours(ctx context.Context, hook common.Address, since uint64) ([]Hour, error) {
	return index.List(ctx, s.file(), (*Hour).fields, `
		SELECT h.hour * 3600, coalesce(r.swaps, 0), coalesce(r.unpriced, 0), r.micro_usd / 1e6
		FROM hours h LEFT JOIN hook_hours r ON r.hour = h.hour AND r.hook = (SELECT id FROM hooks WHERE address = ?)
		WHERE h.hour >= ? ORDER BY h.hour`, hook.Bytes(), since/index.SecondsPerHour)
}

// PoolHours is HookHours for a pool.
func (s *Store) PoolHours(ctx context.Context, id common.Hash, since uint64) ([]Hour, error) {
	return index.List(ctx, s.file(), (*Hour).fields, `
		WITH traded AS MATERIALIZED (
			SELECT v.hour, v.swaps, v.unpriced, v.micro_usd
			FROM hours h CROSS JOIN valued_hours v ON v.hour = h.hour AND v.pool = (SELECT id FROM pools WHERE pool_id = ?1)
			WHERE h.hour >= ?2)
		SELECT hour * 3600, sum(swaps), sum(unpriced), sum(micro_usd) / 1e6
		FROM (SELECT * FROM traded UNION ALL SELECT hour, 0, 0, NULL FROM hours WHERE hour >= ?2)
		GROUP BY hour ORDER BY hour`, poolName(id), since/index.SecondsPerHour)
}

// PoolTrading is what a pool's swaps show.
type PoolTrading struct {
	// VolumeUSD is over the last 24 hours, and nil if all of it is unpriced.
	VolumeUSD *float64
	// LPFeesUSD is what liquidity providers earned in that time, and FeeAPRPct is
	// that over a year, in percent of what the pool holds. Either is nil if unknown.
	LPFeesUSD, FeeAPRPct *float64
	// Accounts sent the Samples swaps whose senders were looked up. FewAccounts
	// is the verdict that a handful sent nearly all.
	Samples, Accounts int
	FewAccounts       bool
	// Latest holds the newest swaps that have not aged out.
	Latest []ValuedSwap
}

// ValuedSwap is a swap as v_trades shows it.
type ValuedSwap struct {
	Block  uint64
	Index  uint32
	TxHash common.Hash
	Time   uint64
	// The amounts are exact decimal text, negative for what the trader paid.
	Amount0, Amount1 string
	// Fee is in millionths, and USD is nil for an unpriced swap.
	Fee uint32
	USD *float64
}

// PoolTrading reads a pool's trading, with so many of its latest swaps.
func (s *Store) PoolTrading(ctx context.Context, id common.Hash, swaps int) (PoolTrading, error) {
	t, _, err := index.Find(ctx, s.file(), func(t *PoolTrading) []any {
		return []any{&t.VolumeUSD, &t.LPFeesUSD, &t.FeeAPRPct, &t.Samples, &t.Accounts, &t.FewAccounts}
	}, `
		SELECT v.volume_usd_24h, v.lp_fees_usd_24h, v.fee_apr_pct, coalesce(r.samples, 0), coalesce(r.accounts, 0), r.few_accounts IS 1
		FROM v_pools v LEFT JOIN pool_traders r ON r.pool = (SELECT id FROM pools WHERE pool_id = ?1)
		WHERE v.pool_id = ?1`, poolName(id))
	if err != nil {
		return t, err
	}
	table := `swaps`
	if poolName(id) != id.Hex() {
		table = `v3_swaps`
	}
	t.Latest, err = index.List(ctx, s.file(), func(w *ValuedSwap) []any {
		return []any{&w.Block, &w.Index, &w.TxHash, &w.Time, &w.Amount0, &w.Amount1, &w.Fee, &w.USD}
	}, `
		SELECT block, log_index, tx_hash, time, CAST(amount0 AS TEXT), CAST(amount1 AS TEXT), fee, usd
		FROM (
			SELECT s.block, s.log_index
			FROM hours h CROSS JOIN `+table+` s ON s.hour = h.hour AND s.pool = (SELECT id FROM pools WHERE pool_id = ?)
			WHERE h.hour >= (SELECT min(hour) FROM `+table+`)
			ORDER BY h.hour DESC, s.block DESC, s.log_index DESC LIMIT ?
		) CROSS JOIN valued_`+table+` USING (block, log_index)
		ORDER BY block DESC, log_index DESC`, poolName(id), swaps)
	return t, err
}
