package tools

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/internal/token/lookalike"
	"github.com/hookline/hookline/store"
)

type findInput struct {
	Query string `json:"query" min:"1" max:"128" jsonschema:"A symbol, a name, the start of either, or an address."`
	Limit int    `json:"limit,omitempty" min:"1" max:"100" jsonschema:"How many tokens to return. The default is 10."`
}

type findResult struct {
	Note   string       `json:"note"`
	Tokens []foundToken `json:"tokens"`
}

type foundToken struct {
	Address  string `json:"address" jsonschema:"What other tools take. Native ETH is the zero address."`
	Symbol   string `json:"symbol"`
	Name     string `json:"name"`
	Decimals uint8  `json:"decimals"`
	Pools    int64  `json:"pools"`
	Genuine  bool   `json:"genuine" jsonschema:"ETH, WETH, USDG or a Stock Token, proven by its address or its code."`
	IsStock  bool   `json:"isStockToken"`
	Impostor bool   `json:"impostor" jsonschema:"Not genuine, but its symbol or name reads like that of a genuine token."`
	Imitates string `json:"imitates,omitempty" jsonschema:"The genuine token's address."`

	Multiplier string `json:"uiMultiplier,omitempty" jsonschema:"For a Stock Token, the shares that one token is."`
}

func (t Trading) findToken() *Operation {
	return Define(Spec{
		Name:  "find_token",
		Title: "Find a token's address",
		Description: "Finds token addresses by symbol or name. Genuine tokens (ETH, WETH, USDG and Stock Tokens) come first. " +
			"One that copies a genuine token's symbol or name, also with look-alike letters, is marked impostor. " +
			"Any other is unverified: have the user confirm its address.",
		Method: http.MethodGet, Path: "/tokens",
	}, t.find)
}

func (t Trading) find(ctx context.Context, in findInput) (findResult, error) {
	query, limit := strings.TrimSpace(in.Query), cmp.Or(in.Limit, 10)
	if query == "" {
		return findResult{}, Errorf(CodeInvalid, "query is blank")
	}
	trusted, err := genuine.Load(ctx, t.Store, t.Profile)
	if err != nil {
		return findResult{}, err
	}
	spelled, err := t.Store.FindTokens(ctx, query, limit+1)
	if err != nil {
		return findResult{}, err
	}
	similar, err := t.Store.LookAlikes(ctx, query, limit+1)
	if err != nil {
		return findResult{}, err
	}
	key := lookalike.Key(query)
	named := slices.DeleteFunc(trusted.Tokens(), func(t store.Token) bool { return !readsAs(t, key) })
	tokens := rankTokens(query, slices.Concat(named, spelled, similar), trusted)

	var result findResult
	var cut string
	if result.Tokens = tokens; len(tokens) > limit {
		result.Tokens, cut = tokens[:limit], "More tokens match; raise limit or narrow the query."
	}
	result.Note = sentences(t.indexProblem(ctx), verdict(result.Tokens), t.addMultipliers(ctx, result.Tokens), cut)
	return result, nil
}

// multiplierWait is short, since the rest of the answer needs no endpoint.
const multiplierWait = 2 * time.Second

// addMultipliers asks the chain about the Stock Tokens, and returns a sentence if a token may not be one share.
func (t Trading) addMultipliers(ctx context.Context, tokens []foundToken) (note string) {
	var stocks []common.Address
	for _, token := range tokens {
		if token.IsStock {
			stocks = append(stocks, common.HexToAddress(token.Address))
		}
	}
	if stocks == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, multiplierWait)
	defer cancel()
	multipliers, err := t.Trade.Multipliers(ctx, stocks)
	if err != nil {
		return "The chain did not say how many shares a Stock Token is; a quote will."
	}
	for i := range tokens {
		token := &tokens[i]
		if token.Multiplier = multipliers[common.HexToAddress(token.Address)]; token.IsStock && token.Multiplier != "1" {
			note = "Amounts are in tokens: where uiMultiplier is not 1, one token is that many shares."
		}
	}
	return note
}

func verdict(tokens []foundToken) string {
	switch {
	case len(tokens) == 0:
		return "No token in an indexed pool matches."
	case !tokens[0].Genuine:
		return "None of these is verified, and anyone can copy a symbol or a name: confirm the address with the user."
	}
	return "Only tokens marked genuine are verified."
}

func readsAs(t store.Token, key string) bool {
	return key != "" && (lookalike.Key(t.Symbol) == key || lookalike.Key(t.Name) == key)
}

// rankTokens marks each distinct token, and puts the genuine first; within each
// kind, whole matches lead and then those with most pools.
func rankTokens(query string, candidates []store.Token, trusted genuine.Set) []foundToken {
	key := lookalike.Key(query)
	rank := func(t store.Token) int {
		switch proven := trusted.Has(t.Address); {
		case proven && strings.EqualFold(t.Symbol, query):
			return 0
		case proven && readsAs(t, key):
			return 1
		case proven:
			return 2
		case readsAs(t, key):
			return 3
		}
		return 4
	}
	slices.SortFunc(candidates, func(a, b store.Token) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Pools, a.Pools), a.Address.Cmp(b.Address))
	})

	var found []foundToken
	for _, t := range slices.CompactFunc(candidates, func(a, b store.Token) bool { return a.Address == b.Address }) {
		token := foundToken{
			Address: text.Hex(t.Address), Symbol: text.Sanitize(t.Symbol, 32), Name: text.Sanitize(t.Name, 80),
			Decimals: t.Decimals, Pools: t.Pools, Genuine: trusted.Has(t.Address), IsStock: t.IsStock,
		}
		if original, impostor := trusted.ImitatedBy(t); impostor {
			token.Impostor, token.Imitates = true, text.Hex(original.Address)
		}
		found = append(found, token)
	}
	return found
}
