package fills

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Swap names a swap in a hooked pool.
type Swap struct {
	Block    uint64
	LogIndex uint32
	TxHash   common.Hash
	Hook     common.Address
	// UnusualFee is true if it logged well above its pool's lowest fee of that hour.
	UnusualFee bool
}

// Pending lists the swaps in hooked pools, within a range, that have not been audited.
func (s Index) Pending(ctx context.Context, r store.Range) ([]Swap, error) {
	return index.List(ctx, s.file(), func(w *Swap) []any { return []any{&w.Block, &w.LogIndex, &w.TxHash, &w.Hook, &w.UnusualFee} }, `
		SELECT s.block, s.log_index, s.tx_hash, h.address, coalesce(s.fee > r.fee_min * 1.5 + 500, 0)
		FROM swaps s CROSS JOIN pools p ON p.id = s.pool CROSS JOIN hooks h ON h.id = p.hook
		LEFT JOIN pool_hours r ON r.hour = s.hour AND r.pool = s.pool
		WHERE s.block BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM fills f WHERE f.block = s.block AND f.log_index = s.log_index)`,
		r.From, r.To)
}

// PoolsOf lists the ids of a hook's pools.
func (s Index) PoolsOf(ctx context.Context, hook common.Address) ([]common.Hash, error) {
	return index.List(ctx, s.file(), func(id *common.Hash) []any { return []any{index.HexHash(id)} },
		`SELECT pool_id FROM pools WHERE hook = (SELECT id FROM hooks WHERE address = ?)`, hook[:])
}

// Stakes is what decides how many of a hook's fills are audited.
type Stakes struct {
	Hook common.Address
	// VolumeUSD and Audited are of the last 24 hours.
	VolumeUSD float64
	Audited   int
	// Switch is true if someone can change what the hook charges.
	Switch bool
}

// StakesOf returns the stakes of those hooks that the index knows.
func (s Index) StakesOf(ctx context.Context, hooks []common.Address) ([]Stakes, error) {
	return index.List(ctx, s.file(), func(k *Stakes) []any { return []any{&k.Hook, &k.VolumeUSD, &k.Audited, &k.Switch} }, `
		SELECT h.address, coalesce(r.micro_usd / 1e6, 0),
			(SELECT count(*) FROM fills WHERE hook = h.address AND verdict IN ('as_quoted', 'worse', 'inconclusive')
				AND time > (SELECT head_time FROM meta) - 86400),
			coalesce(p.upgradeable OR coalesce(p.owner_max_take_bps > p.take_bps, p.owner_kind IN ('key', 'contract')), 0)
		FROM json_each(?) j CROSS JOIN hooks h ON h.address = unhex(substr(j.value, 3))
		LEFT JOIN hook_ranks r ON r.span = '24h' AND r.hook = h.id
		LEFT JOIN passports p ON p.address = h.address`, index.JSONList(hooks))
}
