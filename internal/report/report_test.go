package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func TestDollars(t *testing.T) {
	for usd, want := range map[float64]string{
		-12.5: "-$12.50", 0: "$0", 0.004: "<$0.01", 12.345678: "$12.35", 99.999: "$100", 999_999.4: "$999,999", 999_999.6: "$1.00M", 2.5e9: "$2.50B", 3e30: "$3.00e+30",
	} {
		assert.Equal(t, want, USD(&usd))
	}
	assert.Equal(t, "unpriced", Volume(store.Activity{Swaps: 2, UnpricedSwaps: 2}))
	assert.Equal(t, "$5.00+", Volume(store.Activity{Swaps: 2, UnpricedSwaps: 1, VolumeUSD: new(5.0)}))
}

func TestProgressIsNeverRoundedUpToComplete(t *testing.T) {
	assert.Equal(t, "99.9%", Stream{Progress: 0.99999}.Percent())
}

func TestEachFlagNameSelectsItsBit(t *testing.T) {
	require.Len(t, FlagNames, 14)
	for _, name := range FlagNames {
		f, err := Criteria{Flags: []string{strings.ToUpper(name)}}.Filter(genuine.Set{})
		require.NoError(t, err)
		assert.Equal(t, []string{name}, f.Flags.Names())
	}
	f, err := Criteria{Flags: []string{"before_swap", "after-swap"}, Rating: "Very High"}.Filter(genuine.Set{})
	require.NoError(t, err)
	assert.Equal(t, store.HookFilter{Window: store.LastDay, Order: store.BySwaps, Flags: uniswap.BeforeSwap | uniswap.AfterSwap, Rating: "very-high"}, f)
}

func FuzzCriteria(f *testing.F) {
	f.Add("volume", "7D", "beforeSwap", "0x"+strings.Repeat("aB", 20))
	f.Add("\x1b[2J", "", "-", "USDG")
	f.Fuzz(func(t *testing.T, sort, window, flag, token string) {
		filter, err := Criteria{Sort: sort, Window: window, Flags: []string{flag}, Token: token}.Filter(genuine.Set{})
		if err != nil {
			assert.NotRegexp(t, "[\x1b\n]", err.Error())
			return
		}
		assert.True(t, slices.Contains(Sorts, string(filter.Order)) && slices.Contains(Windows, string(filter.Window)))
	})
}

func TestAPassportPrintsNoControlsAndNoFalseZero(t *testing.T) {
	hostile := "x\x1b[2J\nRisk low\u202e"
	var page strings.Builder
	require.NoError(t, WritePassport(&page, &passport.Passport{
		Pin: passport.PinState{Reason: hostile}, Code: passport.Code{Exists: true},
		Source:   passport.Source{Status: "exact", Name: &hostile, URL: &hostile},
		Listing:  &passport.Listing{Name: hostile, Description: hostile, AuditURL: &hostile},
		Bytecode: passport.Bytecode{Functions: []passport.Function{{Signature: hostile}}},
		Risk:     passport.Risk{Rules: []passport.Rule{{Detail: hostile}}},
	}))
	assert.NotRegexp(t, "[\x1b\u202e]|\nRisk low", page.String())
	for _, label := range []string{"Take", "Execution gap", "Selling", "Hook data"} {
		assert.Regexp(t, label+" +not measured", page.String())
	}
}
