package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// The values that Criteria and a list of pins take. The first sort and window are the defaults.
var (
	Sorts       = []string{"swaps", "volume", "pools", "tvl", "earnings"}
	Windows     = spell(store.Windows)
	Ratings     = []string{"low", "medium", "high", "very-high", "not-a-hook"}
	FlagNames   = (^uniswap.Flags(0)).Names()
	PinStatuses = []string{"match", "changed", "new", "no-code"}
)

func spell[T ~string](values []T) (names []string) {
	for _, v := range values {
		names = append(names, string(v))
	}
	return names
}

// Criteria choose and order hooks, as a person types them. Empty fields are the defaults.
type Criteria struct {
	Sort, Window, Rating string
	// Token is an address, or a genuine token's symbol.
	Token   string
	Flags   []string
	Organic bool
}

// Filter checks the criteria. An error is the user's mistake.
func (c Criteria) Filter(tokens genuine.Set) (store.HookFilter, error) {
	f := store.HookFilter{Organic: c.Organic}
	sort, err := Choose("sort", c.Sort, Sorts, Sorts[0])
	if err != nil {
		return f, err
	}
	window, err := Choose("window", c.Window, Windows, Windows[0])
	if err != nil {
		return f, err
	}
	f.Order, f.Window = store.Order(sort), store.Window(window)
	if f.Rating, err = Choose("rating", c.Rating, Ratings, ""); err != nil {
		return f, err
	}
	for _, typed := range c.Flags {
		name, err := Choose("flag", typed, FlagNames, "")
		if err != nil {
			return f, err
		}
		if name != "" {
			f.Flags |= uniswap.BeforeInitialize >> slices.Index(FlagNames, name)
		}
	}
	f.Token, err = token(strings.TrimSpace(c.Token), tokens)
	return f, err
}

// Choose finds what was typed among the choices, whatever its letter case,
// hyphens and underscores. Nothing typed gives the fallback.
func Choose(what, typed string, choices []string, fallback string) (string, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	if strings.TrimSpace(typed) == "" {
		return fallback, nil
	}
	for _, choice := range choices {
		if strings.EqualFold(plain(typed), plain(choice)) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%s %q is not one of %s", what, text.Sanitize(typed, 40), strings.Join(choices, ", "))
}

// UnknownTokenError is what was typed for a token. The rest of the filter holds.
type UnknownTokenError string

func (typed UnknownTokenError) Error() string {
	return fmt.Sprintf("token %q is neither an address nor ETH, WETH, USDG or an indexed Stock Token; any other symbol can be copied, so give the address", string(typed))
}

func token(typed string, tokens genuine.Set) (*common.Address, error) {
	if typed == "" {
		return nil, nil
	}
	if t, known := tokens.BySymbol(typed); known {
		return &t.Address, nil
	}
	address, err := text.Address(typed)
	if err != nil {
		return nil, UnknownTokenError(text.Sanitize(typed, 60))
	}
	return &address, nil
}
