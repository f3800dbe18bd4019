package store

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// Pool is a pool and what the index knows of its use.
type Pool struct {
	uniswap.Pool
	// CreatedBlock is 0 until the backfill reaches the pool.
	CreatedBlock uint64
	// Swaps counts all indexed swaps, and RecentSwaps those of the last 24 hours.
	Swaps, RecentSwaps int64
	// Positions counts the indexed additions of liquidity to a v4 pool.
	Positions int64
	// Liquidity was in range at the last survey. It is -1 before the first, and in v3.
	Liquidity float64
	// TVLUSD is what the pool holds. It is nil if it has not traded for 24 hours,
	// is unpriced, or has a hook that keeps the reserves.
	TVLUSD *float64
}

const poolColumns = `
	p.protocol, iif(p.protocol = 3, p.pool_id, NULL),
	(SELECT address FROM tokens WHERE id = p.currency0), (SELECT address FROM tokens WHERE id = p.currency1),
	p.fee, p.tick_spacing, coalesce((SELECT address FROM hooks WHERE id = p.hook), zeroblob(20)),
	coalesce(p.created_block, 0),
	coalesce((SELECT swaps FROM pool_totals WHERE pool = p.id), 0),
	coalesce((SELECT swaps FROM busy_pools WHERE pool = p.id), 0),
	coalesce((SELECT adds FROM pool_totals WHERE pool = p.id), 0),
	coalesce(p.liquidity, -1), (SELECT tvl_micro_usd / 1e6 FROM busy_pools WHERE pool = p.id)`

func (p *Pool) fields() []any {
	return []any{
		&p.Protocol, index.HexAddress(&p.Address), index.HexAddress(&p.Key.Currency0), index.HexAddress(&p.Key.Currency1),
		&p.Key.Fee, &p.Key.TickSpacing, &p.Key.Hooks, &p.CreatedBlock, &p.Swaps, &p.RecentSwaps, &p.Positions, &p.Liquidity, &p.TVLUSD,
	}
}

// Pool finds a pool by uniswap.Pool.ID. One whose key is unknown is not found.
func (s *Store) Pool(ctx context.Context, id common.Hash) (Pool, bool, error) {
	return index.Find(ctx, s.file(), (*Pool).fields, `SELECT `+poolColumns+` FROM pools p WHERE p.pool_id = ? AND p.currency0 IS NOT NULL`, poolName(id))
}

// poolName is a uniswap.Pool.ID as the index spells it. No v4 id, being a hash, starts with twelve zero bytes.
func poolName(id common.Hash) string {
	if address := common.BytesToAddress(id[:]); common.BytesToHash(address[:]) == id {
		return text.Hex(address)
	}
	return id.Hex()
}

// PoolFilter selects pools. A nil field selects all.
type PoolFilter struct {
	Hook, Token   *common.Address
	Limit, Offset int
}

// sortablePools is the most pools that are sorted outright. Among more, the
// busiest are found sooner by walking down the list of all pools by swaps.
const sortablePools = 5000

// Pools lists pools, most swaps first, and counts all that the filter selects.
func (s *Store) Pools(ctx context.Context, f PoolFilter) (pools []Pool, total int, err error) {
	q, err := s.poolQuery(ctx, f)
	if err != nil || q.total == 0 || f.Limit <= 0 {
		return nil, q.total, err
	}
	args := []any{q.hook, q.token, f.Limit, f.Offset}
	if q.total <= sortablePools {
		pools, err = index.List(ctx, s.file(), (*Pool).fields, `
			SELECT `+poolColumns+` FROM (
				SELECT p.id, n.swaps FROM pools p LEFT JOIN pool_totals n ON n.pool = p.id WHERE `+q.where+`
				ORDER BY coalesce(n.swaps, 0) DESC, p.created_block DESC, p.id DESC LIMIT ?3 OFFSET ?4
			) CROSS JOIN pools p USING (id)`, args...)
		return pools, q.total, err
	}
	traded := ` FROM pool_totals n INDEXED BY pool_totals_by_swaps CROSS JOIN pools p ON p.id = n.pool WHERE n.swaps > 0 AND ` + q.where
	pools, err = index.List(ctx, s.file(), (*Pool).fields, `SELECT `+poolColumns+traded+` ORDER BY n.swaps DESC LIMIT ?3 OFFSET ?4`, args...)
	if err != nil || len(pools) == f.Limit {
		return pools, q.total, err
	}
	passed := f.Offset // of the traded pools, before this page
	if len(pools) == 0 && f.Offset > 0 {
		if passed, _, err = index.Find(ctx, s.file(), index.Column[int], `SELECT count(*)`+traded+` LIMIT ?3`, q.hook, q.token, 1); err != nil {
			return nil, 0, err
		}
	}
	idle, err := index.List(ctx, s.file(), (*Pool).fields, `
		SELECT `+poolColumns+` FROM pools p
		WHERE `+q.where+` AND NOT EXISTS (SELECT 1 FROM pool_totals WHERE pool = p.id AND swaps > 0) LIMIT ?3 OFFSET ?4`,
		q.hook, q.token, f.Limit-len(pools), f.Offset-passed)
	return slices.Concat(pools, idle), q.total, err
}

// PoolsBetween lists the pools that pair one of some tokens with one of some others,
// most swaps first. ETH and WETH count as one. Its time grows with the number of pairs.
func (s *Store) PoolsBetween(ctx context.Context, some, others []common.Address, limit int) ([]Pool, error) {
	return index.List(ctx, s.file(), (*Pool).fields, `
		WITH
		a AS MATERIALIZED (SELECT id, iif(id = 3, 2, id) AS asset FROM tokens WHERE address IN (SELECT lower(value) FROM json_each(?))),
		b AS MATERIALIZED (SELECT id, iif(id = 3, 2, id) AS asset FROM tokens WHERE address IN (SELECT lower(value) FROM json_each(?))),
		pairs AS MATERIALIZED (SELECT DISTINCT min(a.asset, b.asset) AS asset0, max(a.asset, b.asset) AS asset1 FROM a JOIN b ON a.id != b.id)
		SELECT `+poolColumns+` FROM (
			SELECT p.id FROM pairs CROSS JOIN pools p USING (asset0, asset1) LEFT JOIN pool_totals n ON n.pool = p.id
			ORDER BY coalesce(n.swaps, 0) DESC, p.id DESC LIMIT ?
		) CROSS JOIN pools p USING (id)`, index.JSONList(some), index.JSONList(others), limit)
}

// poolQuery is a PoolFilter as a condition on pools p, with the hook's row as ?1
// and the token's as ?2.
type poolQuery struct {
	where       string
	hook, token int64
	total       int
}

func (s *Store) poolQuery(ctx context.Context, f PoolFilter) (poolQuery, error) {
	const (
		hookRow   = `(SELECT id FROM hooks WHERE address = ?1)`
		tokenRow  = `(SELECT id FROM tokens WHERE address = ?2)`
		withHook  = `p.hook = ?1`
		withToken = `(p.asset0 = iif(?2 = 3, 2, ?2) OR p.asset1 = iif(?2 = 3, 2, ?2)) AND ?2 IN (p.currency0, p.currency1)`
	)
	var hook []byte
	var token string
	where, count := `p.currency0 IS NOT NULL`, `SELECT pools FROM meta`
	if f.Hook != nil {
		hook, where, count = f.Hook.Bytes(), withHook, `SELECT pools FROM hooks WHERE address = ?1`
	}
	if f.Token != nil {
		token, where, count = text.Hex(*f.Token), withToken, `SELECT pools FROM tokens WHERE address = ?2`
	}
	if f.Hook != nil && f.Token != nil {
		where, count = withHook+` AND `+withToken, `SELECT pools FROM hook_tokens WHERE hook = `+hookRow+` AND token = `+tokenRow
	}
	q, _, err := index.Find(ctx, s.file(), func(q *poolQuery) []any { return []any{&q.hook, &q.token, &q.total} },
		`SELECT coalesce(`+hookRow+`, 0), coalesce(`+tokenRow+`, 0), coalesce((`+count+`), 0)`, hook, token)
	q.where = where
	return q, err
}
