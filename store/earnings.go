package store

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Earnings is what swaps paid to a hook and to liquidity providers. Nil is unknown.
type Earnings struct {
	// TakeUSD is what the hook kept. AuditedTakeUSD is the part that is exact, from
	// replayed swaps; the rest is estimated from the audits and probes around each swap.
	TakeUSD, AuditedTakeUSD *float64
	LPFeesUSD               *float64
	// UnknownTakeSwaps are unmeasured or unpriced, and have no part in TakeUSD.
	UnknownTakeSwaps int64
}

// PoolEarnings sums all the indexed hours of pools. One that never traded is left out.
func (s *Store) PoolEarnings(ctx context.Context, ids ...common.Hash) (map[common.Hash]Earnings, error) {
	found := map[common.Hash]Earnings{}
	for _, id := range ids {
		e, traded, err := index.Find(ctx, s.file(), func(e *Earnings) []any {
			return []any{&e.TakeUSD, &e.AuditedTakeUSD, &e.LPFeesUSD, &e.UnknownTakeSwaps}
		}, `
			SELECT sum(take_micro_usd) / 1e6, sum(audited_micro_usd) / 1e6, sum(lp_micro_usd) / 1e6, sum(unknown_takes)
			FROM hours h CROSS JOIN valued_earnings v ON v.hour = h.hour AND v.pool = (SELECT id FROM pools WHERE pool_id = ?)
			HAVING count(*) > 0`, poolName(id))
		if err != nil {
			return nil, err
		}
		if traded {
			found[id] = e
		}
	}
	return found, nil
}

// PoolsByEarnings is [Store.Pools], with those first of whose swaps the hook kept most.
func (s *Store) PoolsByEarnings(ctx context.Context, f PoolFilter) (pools []Pool, total int, err error) {
	q, err := s.poolQuery(ctx, f)
	if err != nil || q.total == 0 || f.Limit <= 0 {
		return nil, q.total, err
	}
	pools, err = index.List(ctx, s.file(), (*Pool).fields, `
		SELECT `+poolColumns+` FROM (
			SELECT p.id FROM pools p LEFT JOIN pool_totals n ON n.pool = p.id WHERE `+q.where+`
			ORDER BY (
				SELECT sum(v.take_micro_usd) FROM pool_earnings e CROSS JOIN valued_earnings v ON v.hour = e.hour AND v.pool = e.pool WHERE e.pool = p.id
			) DESC, n.swaps DESC, p.id DESC LIMIT ?3 OFFSET ?4
		) CROSS JOIN pools p USING (id)`, q.hook, q.token, f.Limit, f.Offset)
	return pools, q.total, err
}
