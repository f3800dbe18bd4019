package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/internal/token/lookalike"
	"github.com/hookline/hookline/store"
)

// AllowlistFaults words each listed address that is not the token its owner will
// have meant: it has no code, is an impostor, or is labelled as a genuine token that
// it is not. A list of ETH, WETH and USDG alone needs no endpoint.
func (m *Market) AllowlistFaults(ctx context.Context, listed []erc20.Token) (faults []string, err error) {
	known, err := genuine.Load(ctx, m.Store, m.Profile)
	if err != nil {
		return nil, err
	}
	cash := []store.Token{
		{Symbol: "ETH"}, {Symbol: "WETH", Address: m.Profile.Contracts.WETH.Address}, {Symbol: "USDG", Address: m.Profile.Contracts.USDG.Address},
	}
	// An index that is new may not have read the profile's own tokens.
	readingLike := func(name string) (store.Token, bool) {
		if i := slices.IndexFunc(cash, func(t store.Token) bool { return lookalike.Key(t.Symbol) == lookalike.Key(name) }); i >= 0 {
			return cash[i], true
		}
		return known.ReadingLike(name)
	}
	var others []common.Address
	for _, entry := range listed {
		if meant, ok := readingLike(entry.Symbol); ok && meant.Address != entry.Address {
			faults = append(faults, fmt.Sprintf("%s is labelled %q, and is an impostor or a mistake: the genuine %s is %s", entry.Address, entry.Symbol, meant.Symbol, meant.Address))
		} else if !slices.ContainsFunc(cash, func(t store.Token) bool { return t.Address == entry.Address }) {
			others = append(others, entry.Address)
		}
	}
	if others == nil {
		return faults, nil
	}
	tokens, err := erc20.Read(ctx, m.Client, m.Profile, chain.Latest, others)
	if err != nil {
		return faults, err
	}
	for _, token := range tokens {
		bySymbol, _ := readingLike(token.Symbol)
		byName, _ := readingLike(token.Name)
		switch meant := cmp.Or(bySymbol, byName); {
		case !token.IsToken:
			faults = append(faults, fmt.Sprintf("%s is not a token: %s", token.Address, token.Problem))
		case !token.IsStock && meant.Symbol != "":
			faults = append(faults, fmt.Sprintf("%s calls itself %q, and is an impostor: the genuine %s is %s", token.Address, token.Symbol, meant.Symbol, meant.Address))
		}
	}
	return faults, nil
}
