package store

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// TradedTokens lists the currencies of the pools with the latest swaps, and of those the busiest first.
func (s *Store) TradedTokens(ctx context.Context, pools int) ([]common.Address, error) {
	return index.List(ctx, s.file(), func(a *common.Address) []any { return []any{index.HexAddress(a)} }, `
		SELECT t.address
		FROM (SELECT pool, last_hour, swaps FROM pool_totals WHERE swaps > 0 ORDER BY last_hour DESC, swaps DESC LIMIT ?) x
		CROSS JOIN pools p ON p.id = x.pool CROSS JOIN tokens t ON t.id IN (p.currency0, p.currency1)
		GROUP BY t.id ORDER BY max(x.last_hour) DESC, sum(x.swaps) DESC`, pools)
}
