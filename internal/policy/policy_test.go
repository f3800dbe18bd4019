package policy

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
)

var (
	profile = chain.Robinhood()
	eth     = common.Address{}
	usdg    = profile.Contracts.USDG.Address
	weth    = profile.Contracts.WETH.Address
	coin    = common.HexToAddress("0xc01100000000000000000000000000000000c011")
	hook    = common.HexToAddress("0xabcd0000000000000000000000000000000000c0")
	wallet  = common.HexToAddress("0x1111111111111111111111111111111111111111")
	other   = common.HexToAddress("0x2222222222222222222222222222222222222222")
)

// document is a small valid policy with some fields replaced. "-" removes one.
func document(t testing.TB, changes string) []byte {
	fields := map[string]any{
		"perTradeUsd": 250, "dailyUsd": 1000, "maxSlippageBps": 50, "maxPriceImpactPct": 1,
		"allowlist": []any{map[string]any{"address": "ETH"}, map[string]any{"address": usdg}},
	}
	require.NoError(t, json.Unmarshal([]byte("{"+changes+"}"), &fields))
	maps.DeleteFunc(fields, func(_ string, v any) bool { return v == "-" })
	data, err := json.Marshal(fields)
	require.NoError(t, err)
	return data
}

func policyWith(t testing.TB, changes string) *Policy {
	p, err := Parse(document(t, changes), profile)
	require.NoError(t, err)
	return p
}

func TestDefault(t *testing.T) {
	p, err := Load("", "", profile)
	require.NoError(t, err)
	data, err := json.Marshal(p.Document)
	require.NoError(t, err)
	assert.JSONEq(t, `{"name": "trading-agent", "perTradeUsd": 250, "dailyUsd": 1000,
		"allowlist": [{"symbol": "ETH", "address": "ETH"}, {"symbol": "USDG", "address": "0x5fc5360D0400a0Fd4f2af552ADD042D716F1d168"}],
		"allowVerifiedStockTokens": false, "maxSlippageBps": 50, "maxPriceImpactPct": 1, "maxFeePct": 5, "feeBps": 0,
		"hooks": true, "pinnedHooksOnly": true, "requireSimulation": true}`, string(data))

	local := chain.Robinhood()
	local.Contracts.USDG.Address = coin
	assert.True(t, Default(local).Lists(coin))
	assert.False(t, Default(local).Lists(usdg))
}

func TestLoadPrefersTheFileAndNeverFallsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.json")
	inline := string(document(t, `"name": "inline"`))
	_, err := Load(path, inline, profile)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(path, append([]byte("\uFEFF"), document(t, `"name": "file"`)...), 0o600))
	p, err := Load(path, inline, profile)
	require.NoError(t, err)
	assert.Equal(t, "file", p.Name)
	assert.Contains(t, p.Source, path)

	p, err = Load("", inline, profile)
	require.NoError(t, err)
	assert.Equal(t, "inline", p.Name)

	for broken, cause := range map[string]string{
		" ": "empty", "{\n\"a\": 1,}": "line 2", "[]": "must be an object", "null": "perTradeUsd is required",
		`{"dailyUsd": 1, "dailyUsd": 9}`: "given twice", strings.Repeat(" ", maxFileBytes+1): "limit",
	} {
		_, err := Load("", broken, profile)
		assert.ErrorContains(t, err, cause)
	}
}

// The schema must agree with the loader, apart from what a schema cannot know.
func TestLoaderAndSchema(t *testing.T) {
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(Schema), &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)

	for _, c := range []struct {
		changes, fault string
		loaderOnly     bool
	}{
		{changes: ``},
		{changes: `"allowlist": []`},
		{changes: `"allowlist": [{"address": "eth"}, {"address": "0X5FC5360D0400A0FD4F2AF552ADD042D716F1D168", "symbol": "x"}]`},
		{changes: `"chainId": 4663, "maxPriceImpactPct": 0, "maxSlippageBps": 300, "dailyUsd": 1e300`},
		{changes: `"feeBps": 0`},
		{changes: `"payments": {"recipients": ["bc1qxyz"]}`},
		{changes: `"allowlist": ["ETH", " usdg", "` + other.Hex() + `", {"address": "USDG"}]`},
		{changes: `"allowlist": ["USDG", "NVDA"]`, fault: "mcp policy add NVDA"},
		{changes: `"allowlist": [{"symbol": "NVDA"}]`, fault: "mcp policy add NVDA"},
		{changes: `"allowlist": [5]`, fault: "allowlist"},
		{changes: `"feeRecipient": null, "hooks": null, "allowHooks": null`},
		{changes: `"feeBps": 50, "feeRecipient": "` + other.Hex() + `"`},
		{changes: `"minHookScore": 55, "maxHookFeeBps": 0, "allowHooks": [], "denyHooks": ["` + hook.Hex() + `"]`},
		{changes: `"payments": {"recipients": [{"address": "bc1qxyz", "chain": "bitcoin"}], "perPaymentUsd": 5, "dailyUsd": 9}`},
		{changes: `"perTradeUsd": "-"`, fault: "perTradeUsd is required"},
		{changes: `"dailyUsd": null`, fault: "dailyUsd is required"},
		{changes: `"allowlist": "-"`, fault: "allowlist is required"},
		{changes: `"maxSlippageBps": "-"`, fault: "maxSlippageBps is required"},
		{changes: `"maxPriceImpactPct": "-"`, fault: "maxPriceImpactPct is required"},
		{changes: `"perTradeUsd": 0, "dailyUsd": -1`, fault: "perTradeUsd must be above 0, not 0; dailyUsd must be above 0, not -1"},
		{changes: `"perTradeUsd": "250"`, fault: "perTradeUsd must be a number"},
		{changes: `"hooks": "false"`, fault: "hooks must be true or false"},
		{changes: `"maxSlippageBps": 0`, fault: "from 1 to 300"},
		{changes: `"maxSlippageBps": 301`, fault: "from 1 to 300"},
		{changes: `"maxSlippageBps": 0.5`, fault: "whole number"},
		{changes: `"maxPriceImpactPct": -1`, fault: "negative"},
		{changes: `"allowlist": [{"address": "WETH"}]`, fault: `allowlist[0].address: "WETH" is not a token`},
		{changes: `"allowlist": [{"symbol": "ETH"}]`, fault: "allowlist[0].address is required"},
		{changes: `"allowlist": [null]`, fault: "allowlist[0].address is required"},
		{changes: `"feeBps": 10`, fault: "needs a feeRecipient"},
		{changes: `"feeRecipient": "` + other.Hex() + `"`, fault: "needs feeBps"},
		{changes: `"feeBps": 51, "feeRecipient": "` + other.Hex() + `"`, fault: "from 0 to 50"},
		{changes: `"maxLossPct": 101`, fault: "from 0 to 100"},
		{changes: `"minHookScore": 101`, fault: "from 0 to 100"},
		{changes: `"maxHookFeeBps": -1`, fault: "from 0 to 10000"},
		{changes: `"denyHooks": ["0x12"]`, fault: "denyHooks[0]"},
		{changes: `"payments": {"dailyUsd": 0}`, fault: "payments.dailyUsd must be above 0"},
		{changes: `"payments": {"recipients": [{"address": "two words"}]}`, fault: "payments.recipients[0].address"},
		{changes: `"chainId": 1`, fault: "chainId is 1, but Robinhood Chain is chain 4663", loaderOnly: true},
		{changes: `"feeBps": 1, "feeRecipient": "` + routerSelf.Hex() + `"`, fault: "placeholder", loaderOnly: true},
	} {
		data := document(t, c.changes)
		if _, err := Parse(data, profile); c.fault == "" {
			assert.NoError(t, err, c.changes)
		} else {
			assert.ErrorContains(t, err, c.fault, c.changes)
		}
		var instance any
		require.NoError(t, json.Unmarshal(data, &instance))
		assert.Equal(t, c.fault == "" || c.loaderOnly, resolved.Validate(instance) == nil, "the schema on %s", c.changes)
	}

	assert.ElementsMatch(t, slices.Collect(maps.Keys(fieldsOf(reflect.TypeFor[Document]()))), slices.Collect(maps.Keys(schema.Properties)))
	assert.ElementsMatch(t, slices.Collect(maps.Keys(fieldsOf(reflect.TypeFor[PaymentsDocument]()))), slices.Collect(maps.Keys(schema.Properties["payments"].Properties)))
}

func TestUnknownFields(t *testing.T) {
	for written, meant := range map[string]string{
		"denyHook": "denyHooks", "deny_hooks": "denyHooks", "blockedHooks": "denyHooks", "allowedHooks": "allowHooks",
		"pinnedHookOnly": "pinnedHooksOnly", "PinnedHooksOnly": "pinnedHooksOnly", "requireSimualtion": "requireSimulation",
		"hook": "hooks", "dailyUSDD": "dailyUsd", "maxHookFee": "maxHookFeeBps", "maxHookFeePct": "maxHookFeeBps",
		"minHookScores": "minHookScore", "payment": "payments", "chain_id": "chainId", "hookſ": "hooks",
	} {
		_, err := Parse(document(t, `"`+written+`": 1`), profile)
		assert.ErrorContains(t, err, `did you mean "`+meant+`"?`, written)
	}
	for changes, cause := range map[string]string{
		`"payments": {"recipient": []}`:                       `did you mean "payments.recipients"?`,
		`"payments": {"perTradeUsd": 5}`:                      "belongs at the top level",
		`"allowlist": [{"address": "ETH", "perTradeUsd": 5}]`: "belongs at the top level",
		`"perPaymentUsd": 5`:                                  `belongs under "payments"`,
	} {
		_, err := Parse(document(t, changes), profile)
		assert.ErrorContains(t, err, cause)
	}
	for _, descriptive := range []string{"version", "chain", "router", "note", "notes", "description", "pinnedContracts", "exportedAt", "maxSlippagePct", "fee"} {
		p := policyWith(t, `"$schema": "x", "`+descriptive+`": "text"`)
		assert.Equal(t, []string{`unknown field "` + descriptive + `" is ignored`}, p.Warnings)
	}
}

func TestDescribe(t *testing.T) {
	p := policyWith(t, `"name": "desk\u001b[2J", "allowVerifiedStockTokens": true, "minHookScore": 55, "maxHookFeeBps": 30,
		"denyHooks": ["`+hook.Hex()+`"], "feeBps": 10, "feeRecipient": "`+other.Hex()+`",
		"payments": {"recipients": [{"address": "bc1qxyz", "chain": "bitcoin", "label": "cold"}], "dailyUsd": 12.5}`)
	assert.Equal(t, `Policy        desk�[2J
Per trade     up to $250
In any 24 h   up to $1,000
Tokens        ETH
              `+usdg.Hex()+`
              every genuine Stock Token
Slippage      up to 50 bps
Price impact  up to 1%
Fees          up to 5% in all
Value lost    up to 6%, where a feed or other pools check the price
Hooks         pinned and unchanged ones
              with a score of at least 55
              that keep at most 30 bps of the swap
              never `+hook.Hex()+`
Simulation    required
Fee           10 bps of every output goes to `+other.Hex()+`
Payments      any amount each
              up to $12.50 in any 24 h
              to bc1qxyz on bitcoin (labelled cold)
`, p.Describe())
	assert.Contains(t, policyWith(t, `"allowlist": []`).Describe(), "every trade is refused")
}

func TestUSDRoundsAgainstTheSpender(t *testing.T) {
	assert.Equal(t, USD(100_000), SpendUSD(0.1))
	assert.Equal(t, USD(1), SpendUSD(1e-300))
	assert.Equal(t, USD(2), SpendUSD(0.0000011))
	assert.Equal(t, USD(1), CapUSD(0.0000019))
	assert.Equal(t, 250*Dollar, AtPar(big.NewInt(250_000_000), 6))
	assert.Equal(t, USD(1), AtPar(big.NewInt(1), 18))
	for _, absurd := range []float64{math.NaN(), math.Inf(1), -1, 1e300} {
		assert.Greater(t, SpendUSD(absurd), CapUSD(1e300), absurd)
	}
	assert.Equal(t, "$1,234,567.000001", (1_234_567*Dollar + 1).String())
}

// What loads must load again from its own Document, and mean the same.
func FuzzParse(f *testing.F) {
	f.Add(document(f, ``))
	f.Add(document(f, `"allowHooks": [], "payments": {"recipients": []}, "note": 1`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse(data, profile)
		if err != nil {
			assert.NotContains(t, err.Error(), "\n")
			return
		}
		data, err = json.Marshal(p.Document)
		require.NoError(t, err)
		again, err := Parse(data, profile)
		require.NoError(t, err)
		assert.Equal(t, p.Describe(), again.Describe())
	})
}
