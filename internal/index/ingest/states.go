package ingest

import (
	"context"
	"math"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/pricing"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// PoolState is what a pool holds at some block.
type PoolState struct {
	uniswap.Pool
	pricing.State
	// ProtocolFees are by the currency paid, in millionths: of the payment in v4,
	// and of the fee in v3.
	ProtocolFees [2]uint32
}

// StatesDue lists pools that trade and have never been read, the busiest first.
// With refresh, those with a log since their last read follow, the longest unread first.
// So does every v3 pool: its deposits and withdrawals leave no log in the index.
func (s Index) StatesDue(ctx context.Context, refresh bool, limit int) ([]PoolState, error) {
	return index.List(ctx, s.file(), func(p *PoolState) []any {
		return []any{
			&p.Protocol, index.HexAddress(&p.Address), index.HexAddress(&p.Key.Currency0), index.HexAddress(&p.Key.Currency1),
			&p.Key.Fee, &p.Key.TickSpacing, &p.Key.Hooks,
		}
	}, `
		SELECT p.protocol, iif(p.protocol = 3, p.pool_id, NULL),
			(SELECT address FROM tokens WHERE id = p.currency0), (SELECT address FROM tokens WHERE id = p.currency1),
			p.fee, p.tick_spacing, coalesce((SELECT address FROM hooks WHERE id = p.hook), zeroblob(20))
		FROM (
			SELECT d.pool FROM (SELECT pool FROM busy_pools UNION SELECT pool FROM pool_states WHERE block IS NULL) d
			LEFT JOIN pool_states s USING (pool) LEFT JOIN pool_totals n USING (pool)
			WHERE s.block IS NULL OR ?1 AND s.block < (SELECT head_block FROM meta)
				AND (s.block < n.last_block OR (SELECT protocol FROM pools WHERE id = d.pool) = 3)
			ORDER BY s.block, n.swaps DESC LIMIT ?2
		) due CROSS JOIN pools p ON p.id = due.pool
		WHERE p.currency0 IS NOT NULL`, refresh, limit)
}

// SaveStates stores what pools held at a block.
func (s Index) SaveStates(ctx context.Context, block uint64, states []PoolState) error {
	return s.file().Update(ctx, "store pool holdings", func(t *index.Txn) {
		for _, p := range states {
			pool := t.Number(`SELECT id FROM pools WHERE pool_id = ? AND currency0 IS NOT NULL`, p.String())
			if pool == 0 {
				continue
			}
			// The hours since its last read were priced without knowing this.
			t.Exec(`
				UPDATE hours SET dirty = 1
				WHERE (SELECT asset0 <= ?2 AND (asset1 = ?2 OR (SELECT is_stock FROM tokens WHERE id = asset1)) FROM pools WHERE id = ?1)
					AND hour >= max(`+oldestKeptHour+`,
						coalesce((SELECT max(hour) FROM hours WHERE first_block <= (SELECT block FROM pool_states WHERE pool = ?1)), 0))
					AND NOT dirty AND EXISTS (SELECT 1 FROM pool_hours WHERE hour = hours.hour AND pool = ?1)`, pool, index.ETHRow)
			t.Exec(`INSERT OR REPLACE INTO pool_states VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
				pool, block, p.Price, p.Liquidity, p.Amounts[0], p.Amounts[1], p.ProtocolFees[0], p.ProtocolFees[1])
		}
	})
}

// oldestKeptHour bounds what a new reading prices again: an hour whose swaps have
// aged out, perhaps into an archive, keeps its value.
const oldestKeptHour = `coalesce((SELECT min(hour) FROM (SELECT min(hour) AS hour FROM swaps UNION ALL SELECT min(hour) FROM v3_swaps)), 0)`

// FeedPrice is a price feed's answer for a whole token.
type FeedPrice struct {
	Token     common.Address
	USD       float64
	UpdatedAt uint64
}

// SaveFeedPrices stores answers that were read at the head. Those for tokens that
// price no swaps are left out.
func (s Index) SaveFeedPrices(ctx context.Context, answers []FeedPrice) error {
	type token struct{ id, decimals int64 }
	return s.file().Update(ctx, "store feed prices", func(t *index.Txn) {
		hour := t.Number(`SELECT head_time FROM meta`) / index.SecondsPerHour
		for _, a := range answers {
			hub := index.Row(t, func(r *token) []any { return []any{&r.id, &r.decimals} },
				`SELECT id, decimals FROM tokens WHERE address = ? AND (id = ? OR is_stock)`, text.Hex(a.Token), index.ETHRow)
			if hub.id == 0 {
				continue
			}
			t.Exec(`
				UPDATE hours SET dirty = 1 WHERE NOT dirty
					AND hour >= max(`+oldestKeptHour+`, coalesce((SELECT max(hour) FROM feed_prices WHERE token = ?), 0))`, hub.id)
			t.Exec(`INSERT OR REPLACE INTO feed_prices VALUES (?, ?, ?, ?)`,
				hub.id, hour, a.USD/math.Pow10(int(hub.decimals)), min(hour, int64(a.UpdatedAt/index.SecondsPerHour)))
		}
	})
}
