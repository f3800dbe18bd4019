package payments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/payments/provider"
)

// maxTokens keeps a result small enough for a model's context.
const maxTokens = 25

// TokensInput is the input of search_tokens.
type TokensInput struct {
	Chain string `json:"chain" jsonschema:"A key from list_chains."`
	Query string `json:"q,omitempty" max:"128" jsonschema:"A symbol, a name or a pasted address. Leave it out for the chain's default list."`
}

// Tokens is the result of search_tokens.
type Tokens struct {
	Chain       string        `json:"chain"`
	Tokens      []ListedToken `json:"tokens"`
	Note        string        `json:"note,omitempty"`
	Unavailable []Failure     `json:"unavailable,omitempty"`
}

// Token is a coin as the tools show it.
type Token struct {
	Address  *string `json:"address" jsonschema:"Null for the native coin."`
	Symbol   string  `json:"symbol"`
	Decimals uint8   `json:"decimals"`
	Verified bool    `json:"verified" jsonschema:"A provider vouches for it. Anyone can copy a symbol."`
}

// ListedToken is a search result.
type ListedToken struct {
	Token
	Name      string   `json:"name"`
	CanSend   bool     `json:"canSend" jsonschema:"It can be deposited, not only received."`
	Providers []string `json:"providers"`
}

// SearchTokens lists tokens: verified ones first, and among equals an exact symbol first.
func (s *Service) SearchTokens(ctx context.Context, in TokensInput) (Tokens, error) {
	c := s.catalog(ctx)
	n, err := c.network(in.Chain)
	if err != nil {
		return Tokens{}, err
	}
	query := strings.TrimSpace(in.Query)
	pasted, notAddress := tokenAddress(n, query)
	out := Tokens{Chain: n.Key, Unavailable: c.failures}
	offers := slices.DeleteFunc(c.listed(n), func(o offer) bool { return notAddress != nil && !mentions(query, o.Symbol, o.Name) })
	if query != "" {
		var found []offer
		found, out.Unavailable = c.search(ctx, n, query)
		offers = slices.DeleteFunc(append(offers, found...), func(o offer) bool { return notAddress == nil && !n.Format.Same(o.Address, pasted) })
	}
	out.Tokens = merge(n, offers)
	rank := func(t ListedToken) (rank int) {
		if !t.Verified {
			rank += 2
		}
		if !strings.EqualFold(t.Symbol, query) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(out.Tokens, func(a, b ListedToken) int { return rank(a) - rank(b) })
	if len(out.Tokens) > maxTokens {
		out.Note = fmt.Sprintf("Showing %d of %d. Narrow the search with q.", maxTokens, len(out.Tokens))
		out.Tokens = out.Tokens[:maxTokens]
	}
	return out, nil
}

func merge(n network.Network, offers []offer) (tokens []ListedToken) {
	for _, o := range offers {
		i := slices.IndexFunc(tokens, func(t ListedToken) bool { return n.Format.Same(orEmpty(t.Address), o.Address) })
		if i < 0 {
			i, tokens = len(tokens), append(tokens, ListedToken{Token: tokenOf(o.Token), Name: o.Name})
		}
		t := &tokens[i]
		t.Verified, t.CanSend = t.Verified || o.Verified, t.CanSend || o.Send
		if !slices.Contains(t.Providers, o.provider) {
			t.Providers = append(t.Providers, o.provider)
		}
	}
	return tokens
}

func tokenOf(t provider.Token) Token {
	return Token{Address: orNull(t.Address), Symbol: t.Symbol, Decimals: t.Decimals, Verified: t.Verified}
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
