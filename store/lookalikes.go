package store

import (
	"context"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/token/lookalike"
)

// LookAlikes lists the tokens whose symbols could be taken for this one, as
// U5DG or a Cyrillic spelling could for USDG. Those with most pools come first.
func (s *Store) LookAlikes(ctx context.Context, symbol string, limit int) ([]Token, error) {
	key := lookalike.Key(symbol)
	if key == "" {
		return nil, nil
	}
	return index.List(ctx, s.file(), (*Token).fields, selectTokens+`
		WHERE id IN (SELECT id FROM tokens WHERE symbol_key = ? ORDER BY pools DESC LIMIT ?) ORDER BY pools DESC, address`, key, max(0, limit))
}
