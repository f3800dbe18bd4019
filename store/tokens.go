package store

import (
	"context"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
)

// Token is a currency of some pool. Its symbol and name are a stranger's text.
type Token struct {
	Address      common.Address
	Symbol, Name string
	Decimals     uint8
	// IsStock is true for a genuine Stock Token.
	IsStock bool
	Pools   int64
}

const selectTokens = `SELECT t.address, t.symbol, t.name, t.decimals, t.is_stock, t.pools FROM tokens t `

func (t *Token) fields() []any {
	return []any{index.HexAddress(&t.Address), &t.Symbol, &t.Name, &t.Decimals, &t.IsStock, &t.Pools}
}

// Token finds a token. One that has not been read yet, or that did not answer
// as a token does, is not found.
func (s *Store) Token(ctx context.Context, address common.Address) (Token, bool, error) {
	return index.Find(ctx, s.file(), (*Token).fields, selectTokens+`WHERE address = ? AND symbol IS NOT NULL`, text.Hex(address))
}

// StockTokens lists the genuine Stock Tokens, by symbol.
func (s *Store) StockTokens(ctx context.Context) ([]Token, error) {
	return index.List(ctx, s.file(), (*Token).fields, selectTokens+`WHERE is_stock ORDER BY symbol, address`)
}

// FindTokens searches symbols and names, ignoring ASCII letter case. ETH, WETH,
// USDG and Stock Tokens come first. They match anywhere in the symbol, and at any
// word of the name before the "• Robinhood Token" that all Stock Tokens share. Others
// match at the start; exact symbols lead, then the tokens with most pools.
func (s *Store) FindTokens(ctx context.Context, query string, limit int) ([]Token, error) {
	return index.List(ctx, s.file(), (*Token).fields, selectTokens+`
		WHERE symbol IS NOT NULL AND id IN (
			SELECT id FROM tokens WHERE address = lower(?1)
			UNION SELECT id FROM (
				SELECT id, symbol, name FROM tokens WHERE id <= 3 UNION SELECT id, symbol, name FROM tokens WHERE is_stock
			) WHERE instr(lower(symbol), lower(?1)) OR instr(' ' || lower(substr(name, 1, instr(name || '•', '•') - 1)), ' ' || lower(?1))
			UNION SELECT * FROM (SELECT id FROM tokens WHERE symbol = ?1 COLLATE NOCASE ORDER BY pools DESC LIMIT ?2)
			UNION SELECT * FROM (
				SELECT id FROM tokens WHERE symbol > ?1 COLLATE NOCASE AND symbol < ?1 || char(0x10FFFF) COLLATE NOCASE LIMIT 2000)
			UNION SELECT * FROM (
				SELECT id FROM tokens WHERE name >= ?1 COLLATE NOCASE AND name < ?1 || char(0x10FFFF) COLLATE NOCASE LIMIT 2000))
		ORDER BY id <= 3 OR is_stock DESC, symbol = ?1 COLLATE NOCASE DESC, pools DESC, address
		LIMIT ?2`, strings.TrimSpace(query), limit)
}

// HookTokens lists the tokens that stand in most of a hook's pools. One that has
// not been read yet has only its address.
func (s *Store) HookTokens(ctx context.Context, hook common.Address, limit int) ([]Token, error) {
	return index.List(ctx, s.file(), (*Token).fields, `
		SELECT t.address, coalesce(t.symbol, ''), coalesce(t.name, ''), coalesce(t.decimals, 0), t.is_stock IS 1, t.pools
		FROM hook_tokens x CROSS JOIN tokens t ON t.id = x.token
		WHERE x.hook = (SELECT id FROM hooks WHERE address = ?)
		ORDER BY x.pools DESC LIMIT ?`, hook.Bytes(), limit)
}

// CountTokens counts the tokens that have been read, and so checked for being a Stock Token.
func (s *Store) CountTokens(ctx context.Context) (int64, error) {
	n, _, err := index.Find(ctx, s.file(), index.Column[int64], `SELECT count(*) FROM tokens WHERE symbol IS NOT NULL`)
	return n, err
}
