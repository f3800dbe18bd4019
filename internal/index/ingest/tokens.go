package ingest

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/lookalike"
	"github.com/hookline/hookline/store"
)

func addressColumn(a *common.Address) []any { return []any{index.HexAddress(a)} }

// TokensDue lists tokens that have never been read, those of busy pools first.
func (s Index) TokensDue(ctx context.Context, limit int) ([]common.Address, error) {
	busy, err := index.List(ctx, s.file(), addressColumn, `
		SELECT t.address FROM (
			SELECT asset0 AS id, swaps FROM busy_pools UNION ALL SELECT asset1, swaps FROM busy_pools
			UNION ALL SELECT id, 1e9 FROM tokens WHERE id <= 3
		) b CROSS JOIN tokens t USING (id)
		WHERE t.read_block IS NULL
		GROUP BY t.id ORDER BY sum(b.swaps) DESC LIMIT ?`, limit)
	if err != nil || len(busy) > 0 {
		return busy, err
	}
	return index.List(ctx, s.file(), addressColumn, `SELECT address FROM tokens WHERE read_block IS NULL ORDER BY id LIMIT ?`, limit)
}

// TokensTraded lists tokens that have traded since they were read, the longest
// unread first. A token can be renamed, and a pool can be made before its token.
func (s Index) TokensTraded(ctx context.Context, limit int) ([]common.Address, error) {
	return index.List(ctx, s.file(), addressColumn, `
		SELECT t.address FROM busy_pools b CROSS JOIN pools p ON p.id = b.pool CROSS JOIN pool_totals n ON n.pool = b.pool
		CROSS JOIN tokens t ON t.id IN (p.currency0, p.currency1)
		WHERE t.id != ? AND t.read_block < min(n.last_block, (SELECT head_block FROM meta))
		GROUP BY t.id ORDER BY t.read_block, sum(b.swaps) DESC LIMIT ?`, index.ETHRow, limit)
}

// SaveTokens stores what tokens said of themselves at a block, and which
// addresses did not answer as a token does. Those keep what they said before.
func (s Index) SaveTokens(ctx context.Context, block uint64, tokens []store.Token, silent []common.Address) error {
	return s.file().Update(ctx, "store tokens", func(t *index.Txn) {
		for _, token := range tokens {
			address := text.Hex(token.Address)
			// USDG and Stock Tokens price swaps.
			if t.Number(`SELECT iif(id = ?, decimals IS NOT ?, coalesce(is_stock, 0) != ?) FROM tokens WHERE address = ?`,
				index.USDGRow, token.Decimals, token.IsStock, address) != 0 {
				t.Exec(`UPDATE hours SET dirty = 1 WHERE NOT dirty`)
			}
			t.Exec(`UPDATE tokens SET read_block = ?, symbol = ?, symbol_key = ?, name = ?, decimals = ?, is_stock = ? WHERE address = ?`,
				block, token.Symbol, lookalike.Key(token.Symbol), token.Name, token.Decimals, token.IsStock, address)
		}
		for _, address := range silent {
			t.Exec(`UPDATE tokens SET read_block = ? WHERE address = ?`, block, text.Hex(address))
		}
	})
}
