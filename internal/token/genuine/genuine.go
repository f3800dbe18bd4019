// Package genuine tells the tokens whose names can be believed from those that copy them.
package genuine

import (
	"context"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/token/lookalike"
	"github.com/hookline/hookline/store"
)

// Set holds ETH, WETH and USDG, proven by address, and the Stock Tokens, proven by code.
type Set struct {
	tokens []store.Token
	// owners maps the look-alike key of each symbol and name to its token.
	owners map[string]store.Token
}

// Load reads the set from the index.
func Load(ctx context.Context, index *store.Store, p *chain.Profile) (Set, error) {
	set := Set{owners: map[string]store.Token{}}
	for _, address := range []common.Address{{}, p.Contracts.WETH.Address, p.Contracts.USDG.Address} {
		token, known, err := index.Token(ctx, address)
		if err != nil {
			return Set{}, err
		}
		if known {
			set.tokens = append(set.tokens, token)
		}
	}
	stocks, err := index.StockTokens(ctx)
	set.tokens = append(set.tokens, stocks...)
	for _, t := range slices.Backward(set.tokens) { // of two that read alike, the earlier wins
		set.owners[lookalike.Key(t.Name)], set.owners[lookalike.Key(t.Symbol)] = t, t
	}
	delete(set.owners, "")
	return set, err
}

// Tokens lists the set: ETH, WETH, USDG, then the Stock Tokens by symbol.
func (s Set) Tokens() []store.Token { return slices.Clone(s.tokens) }

// Has reports whether the token at an address is genuine.
func (s Set) Has(address common.Address) bool {
	return slices.ContainsFunc(s.tokens, func(t store.Token) bool { return t.Address == address })
}

// BySymbol finds a genuine token, in any letter case.
func (s Set) BySymbol(symbol string) (store.Token, bool) {
	if i := slices.IndexFunc(s.tokens, func(t store.Token) bool { return strings.EqualFold(t.Symbol, symbol) }); i >= 0 {
		return s.tokens[i], true
	}
	return store.Token{}, false
}

// ReadingLike finds the genuine token whose symbol or name could be taken for this text.
func (s Set) ReadingLike(name string) (store.Token, bool) {
	t, found := s.owners[lookalike.Key(name)]
	return t, found
}

// ImitatedBy finds the genuine token that an impostor's symbol or name reads like.
func (s Set) ImitatedBy(t store.Token) (original store.Token, impostor bool) {
	if s.Has(t.Address) {
		return store.Token{}, false
	}
	if original, impostor = s.ReadingLike(t.Symbol); !impostor {
		original, impostor = s.ReadingLike(t.Name)
	}
	return original, impostor
}
