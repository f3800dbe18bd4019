package score

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/uniswap"
)

func perfect() Evidence {
	return Evidence{Block: 9, HasCode: true, Source: "exact", Measured: &Measurement{Block: 9, TakeBps: new(0)}}
}

func TestEachRuleFiresAlone(t *testing.T) {
	spoil := map[string]func(*Evidence){
		"no-code":                 func(e *Evidence) { e.HasCode = false },
		"execution-gap":           func(e *Evidence) { e.Gap = &Failure{9, "less"} },
		"sell-blocked":            func(e *Evidence) { e.SellBlock = &Failure{9, "stuck"} },
		"hook-fee":                func(e *Evidence) { e.Measured.TakeBps = new(1) },
		"high-dynamic-fee":        func(e *Evidence) { e.Measured.DynamicFeeBps = 301 },
		"gas-heavy":               func(e *Evidence) { e.Measured.SwapGas = 1_000_001 },
		"not-measured":            func(e *Evidence) { e.Measured = nil },
		"partly-measured":         func(e *Evidence) { e.Measured.NotMeasured = []string{"the take"} },
		"needs-hook-data":         func(e *Evidence) { e.NeedsHookData = true },
		"owner-can-raise-fee":     func(e *Evidence) { e.Measured.Owner = &Powers{MaxTakeBps: 1} },
		"owner-can-stop-sells":    func(e *Evidence) { e.Measured.Owner = &Powers{CanStopSells: true} },
		"withdrawal-blocked":      func(e *Evidence) { e.Measured.Withdrawal = &Withdrawal{Blocked: true} },
		"withdrawal-fee":          func(e *Evidence) { e.Measured.Withdrawal = &Withdrawal{TakeBps: 1} },
		"replaceable-module":      func(e *Evidence) { e.Replaceable = []string{"0x1"} },
		"code-changed":            func(e *Evidence) { e.Changed = "it moved" },
		"unresolved-delegatecall": func(e *Evidence) { e.Unresolved = "0x1" },
		"proxy-conflict":          func(e *Evidence) { e.Conflicts = []string{"0x1"} },
		"upgradeable":             func(e *Evidence) { e.Upgradeable = "a proxy" },
		"delegatecall":            func(e *Evidence) { e.Delegates = []string{"0x1"} },
		"selfdestruct":            func(e *Evidence) { e.Selfdestruct = true },
		"minimal-proxy":           func(e *Evidence) { e.Clone = "0x1" },
		"owner-set":               func(e *Evidence) { e.Controller = "0x1" },
		"privileged-functions":    func(e *Evidence) { e.PrivilegeGroups = strings.Fields("a b c d") },
		"unverified":              func(e *Evidence) { e.Source = "none" },
		"source-unavailable":      func(e *Evidence) { e.Source = "unavailable" },
		"verified-partial":        func(e *Evidence) { e.Source = "partial" },
		"invalid-flags":           func(e *Evidence) { e.Flags = uniswap.AfterSwapReturnDelta },
		"before-swap-delta":       func(e *Evidence) { e.Flags = uniswap.BeforeSwap | uniswap.BeforeSwapReturnDelta },
		"after-swap-delta":        func(e *Evidence) { e.Flags = uniswap.AfterSwap | uniswap.AfterSwapReturnDelta },
		"before-swap":             func(e *Evidence) { e.Flags = uniswap.BeforeSwap },
		"liquidity-delta":         func(e *Evidence) { e.Flags = uniswap.AfterAddLiquidity | uniswap.AfterAddLiquidityReturnDelta },
		"before-remove":           func(e *Evidence) { e.Flags = uniswap.BeforeRemoveLiquidity },
	}
	// These two need a flag that has a rule of its own.
	companions := map[string]int{"invalid-flags": 1, "before-swap-delta": 1}

	score, _, fired := Assess(perfect())
	require.Equal(t, 100, score)
	require.Empty(t, fired)
	require.Len(t, spoil, len(rules)+1)
	for id, change := range spoil {
		e := perfect()
		change(&e)
		_, _, fired := Assess(e)
		require.Len(t, fired, 1+companions[id], id)
		assert.Equal(t, id, fired[0].ID)
		assert.Equal(t, uint64(9), fired[0].Block, id)
	}
}

func TestOneMeasuredCheatRatesVeryHigh(t *testing.T) {
	gap, block := perfect(), perfect()
	gap.Gap, block.SellBlock = &Failure{1, "less"}, &Failure{1, "stuck"}
	for _, e := range []Evidence{gap, block} {
		_, rating, _ := Assess(e)
		assert.Equal(t, "very-high", rating)
	}
}

func TestSmallMeasuredFeeBeatsAnUnknown(t *testing.T) {
	fee := perfect()
	fee.Flags, fee.Measured.TakeBps = 0x00cc, new(100)
	unknown := fee
	unknown.Measured = nil
	_, feeRating, _ := Assess(fee)
	_, unknownRating, _ := Assess(unknown)
	assert.Equal(t, []string{"low", "very-high"}, []string{feeRating, unknownRating})
}

func TestSteps(t *testing.T) {
	for take, want := range map[int]int{0: 100, 100: 98, 101: 90, 300: 90, 301: 75, 1000: 75, 1001: 50, 10_000: 50} {
		e := perfect()
		e.Measured.TakeBps = &take
		score, _, _ := Assess(e)
		assert.Equal(t, want, score, take)
	}
	for score, want := range map[int]string{80: "low", 79: "medium", 55: "medium", 54: "high", 30: "high", 29: "very-high"} {
		assert.Equal(t, want, rate(score))
	}
}

func TestWhatWasRunOutweighsWhatWasGuessed(t *testing.T) {
	scoreOf := func(change func(*Measurement)) int {
		e := perfect()
		e.PrivilegeGroups, e.Flags = []string{"fees", "pause"}, uniswap.BeforeRemoveLiquidity
		change(e.Measured)
		score, _, _ := Assess(e)
		return score
	}
	assert.Equal(t, 82, scoreOf(func(*Measurement) {}), "by names and permissions")
	assert.Equal(t, 92, scoreOf(func(m *Measurement) { m.Owner = &Powers{} }))
	assert.Equal(t, 89, scoreOf(func(m *Measurement) { m.Owner = &Powers{MaxTakeBps: 250} }))
	assert.Equal(t, 67, scoreOf(func(m *Measurement) { m.Owner = &Powers{MaxLPFeeBps: 9000} }))
	assert.Equal(t, 87, scoreOf(func(m *Measurement) { m.Withdrawal = &Withdrawal{} }))
	assert.Equal(t, 42, scoreOf(func(m *Measurement) { m.Withdrawal = &Withdrawal{Blocked: true} }))
}

func TestLPFeeCountsInTheWholeCost(t *testing.T) {
	for fees, want := range map[[2]int]int{{300, 0}: 100, {250, 100}: 83, {1001, 0}: 60, {9000, 0}: 25} {
		e := perfect()
		e.Measured.DynamicFeeBps, e.Measured.TakeBps = fees[0], &fees[1]
		score, _, _ := Assess(e)
		assert.Equal(t, want, score, fees)
	}
}

func TestUnverifiedNamesWhoWasAsked(t *testing.T) {
	for asked, want := range map[string]string{"Sourcify": "Sourcify does not have its source. No other", "Sourcify Blockscout": "Neither Sourcify nor Blockscout"} {
		e := perfect()
		e.Source, e.SourcesAsked = "none", strings.Fields(asked)
		_, _, fired := Assess(e)
		assert.Contains(t, fired[0].Detail, want)
	}
}

func TestDocsListEveryRuleAndWeight(t *testing.T) {
	page, err := os.ReadFile("../../../docs/passports.md")
	require.NoError(t, err)
	var documented, coded []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| ([0-9, ]+) \\|").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, fmt.Sprintf("%s [%s]", row[1], strings.ReplaceAll(row[2], ",", "")))
	}
	for _, r := range append([]rule{noCode}, rules...) {
		coded = append(coded, fmt.Sprintf("%s %v", r.id, r.weights))
	}
	assert.Equal(t, coded, documented)
}
