package store

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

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
	// Of the symbols that start with a plain letter, only those of the key's own
	// letter need be read, and of its one twin among the letters.
	letter, _ := utf8.DecodeRuneInString(key)
	twin := cmp.Or(map[rune]rune{'L': 'I', 'M': 'R'}[letter], letter)
	spellings, err := index.List(ctx, s.file(), index.Column[string], `
		WITH spans (low, high) AS (
			VALUES ('', 'a'), ('{', char(0x10FFFF))
			UNION SELECT char(c), char(c + 1) FROM (SELECT ?1 + 32 AS c UNION SELECT ?2 + 32) WHERE c BETWEEN 97 AND 122)
		SELECT DISTINCT symbol COLLATE NOCASE FROM spans CROSS JOIN tokens
		WHERE symbol >= low COLLATE NOCASE AND symbol < high COLLATE NOCASE`, letter, twin)
	if err != nil {
		return nil, err
	}
	var tokens []Token
	for _, spelling := range spellings {
		if lookalike.Key(spelling) != key {
			continue
		}
		more, err := index.List(ctx, s.file(), (*Token).fields, selectTokens+`WHERE symbol = ? COLLATE NOCASE ORDER BY pools DESC LIMIT ?`, spelling, limit)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, more...)
	}
	slices.SortFunc(tokens, func(a, b Token) int { return cmp.Or(cmp.Compare(b.Pools, a.Pools), a.Address.Cmp(b.Address)) })
	return tokens[:min(len(tokens), max(0, limit))], nil
}
