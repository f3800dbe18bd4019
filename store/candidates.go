package store

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
)

// pairQuery gathers a pair's candidates from several short index scans, so its
// cost does not grow with the number of dead pools.
//
// Liquidity compares only at like prices, and is nearly free at an absurd one,
// so the deepest are picked by liquidity discounted for their distance from the
// busiest pool's tick, or failing that from the middle one's.
const pairQuery = `
	WITH
	busiest AS MATERIALIZED (
		SELECT pool AS id, swaps FROM busy_pools WHERE asset0 = ?1 AND asset1 = ?2 ORDER BY swaps DESC LIMIT ?3),
	liquid AS MATERIALIZED (
		SELECT id, liquidity, iif(currency0 < currency1, tick, -tick) AS tick FROM pools INDEXED BY pools_by_depth
		WHERE asset0 = ?1 AND asset1 = ?2 AND liquidity > 0 AND (fee <= ?4 OR fee = 0x800000)
		ORDER BY liquidity DESC LIMIT 8 * ?3),
	market AS MATERIALIZED (SELECT coalesce(
		(SELECT iif(currency0 < currency1, tick, -tick) FROM busiest b CROSS JOIN pools USING (id) WHERE liquidity > 0 ORDER BY b.swaps DESC),
		(SELECT tick FROM liquid ORDER BY tick LIMIT 1 OFFSET (SELECT count(*) / 2 FROM liquid))) AS tick)
	SELECT ` + poolColumns + ` FROM (
		SELECT id FROM busiest
		UNION SELECT * FROM (
			SELECT id FROM liquid, market ORDER BY ln(liquidity) - abs(liquid.tick - market.tick) * 0.0002 DESC LIMIT ?3)
		UNION SELECT * FROM (
			SELECT id FROM pools INDEXED BY pools_unmeasurable
			WHERE asset0 = ?1 AND asset1 = ?2 AND protocol = 3 AND (protocol = 3 OR hook IS NOT NULL) LIMIT 32)
		UNION SELECT * FROM (
			SELECT id FROM pools INDEXED BY pools_unmeasurable
			WHERE asset0 = ?1 AND asset1 = ?2 AND protocol = 4 AND (protocol = 3 OR hook IS NOT NULL)
			ORDER BY created_block DESC LIMIT (?3 + 1) / 2)
		UNION SELECT * FROM (
			SELECT id FROM pools INDEXED BY pools_by_age WHERE asset1 = ?2 AND asset0 = ?1 ORDER BY created_block DESC LIMIT (?3 + 1) / 2)
		UNION SELECT * FROM (
			SELECT id FROM pools INDEXED BY pools_by_age WHERE asset1 = ?2 AND asset0 = ?1 AND created_block IS NULL LIMIT (?3 + 1) / 2)
	) CROSS JOIN pools p USING (id)`

// maxDepthFee is the highest fee, in millionths, at which depth alone makes a
// pool a candidate.
const maxDepthFee = 100_000

// PairPools lists the pools between two tokens that are worth a look on the
// chain: up to limit of the busiest, as many of the deepest, half as many of the
// newest and of the newest hooked ones, and all v3 pools. ETH and WETH are one
// asset. The order means nothing.
func (s *Store) PairPools(ctx context.Context, a, b common.Address, limit int) ([]Pool, error) {
	x, err := s.assetRow(ctx, a)
	if err != nil {
		return nil, err
	}
	y, err := s.assetRow(ctx, b)
	if err != nil {
		return nil, err
	}
	return index.List(ctx, s.file(), (*Pool).fields, pairQuery, min(x, y), max(x, y), limit, maxDepthFee)
}

// assetRow is a token's row as pairs name it, or 0 for an unknown token.
func (s *Store) assetRow(ctx context.Context, token common.Address) (int64, error) {
	switch token {
	case common.Address{}, s.file().Profile().Contracts.WETH.Address:
		return index.ETHRow, nil
	case s.file().Profile().Contracts.USDG.Address:
		return index.USDGRow, nil
	}
	id, _, err := index.Find(ctx, s.file(), index.Column[int64], `SELECT id FROM tokens WHERE address = ?`, text.Hex(token))
	return id, err
}

// Partner is a token that shares a pool with another.
type Partner struct {
	// Token is ETH for WETH too.
	Token common.Address
	// Hub is true for ETH, USDG and genuine Stock Tokens.
	Hub bool
	// RecentSwaps counts the pair's swaps in the last 24 hours.
	RecentSwaps int64
}

// Partners lists tokens that share a pool with this one: hubs first, then the
// busiest first. Every hub is considered, but of a token with very many other
// partners only some.
func (s *Store) Partners(ctx context.Context, token common.Address, limit int) ([]Partner, error) {
	id, err := s.assetRow(ctx, token)
	if err != nil {
		return nil, err
	}
	return index.List(ctx, s.file(), func(p *Partner) []any { return []any{index.HexAddress(&p.Token), &p.Hub, &p.RecentSwaps} }, `
		SELECT t.address, t.id <= 2 OR t.is_stock IS 1 AS hub,
			(SELECT coalesce(sum(swaps), 0) FROM busy_pools WHERE asset0 = min(?1, t.id) AND asset1 = max(?1, t.id)) AS swaps
		FROM (
			SELECT id FROM (SELECT 1 AS id UNION ALL SELECT 2 UNION ALL SELECT id FROM tokens WHERE is_stock) hubs
			WHERE EXISTS (SELECT 1 FROM pools WHERE asset0 = min(?1, hubs.id) AND asset1 = max(?1, hubs.id))
			UNION SELECT * FROM (SELECT asset1 FROM pools WHERE asset0 = ?1 LIMIT 64)
			UNION SELECT * FROM (SELECT asset0 FROM pools WHERE asset1 = ?1 AND asset0 > 2 LIMIT 64)
		) CROSS JOIN tokens t USING (id)
		WHERE t.id != ?1
		ORDER BY hub DESC, swaps DESC, t.pools DESC, t.address
		LIMIT ?2`, id, limit)
}
