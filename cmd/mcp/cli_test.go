package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/trade"
)

type args = cmdtest.Args

const smallPolicy = `{"name": "small", "perTradeUsd": 5, "dailyUsd": 20, "maxSlippageBps": 30, "maxPriceImpactPct": 1,
	"allowlist": [{"symbol": "ETH", "address": "ETH"}], "exportedBy": "an app"}`

func TestABadStartIsOneLine(t *testing.T) {
	env := cmdtest.NewEnv(t)
	broken := cmdtest.WriteFile(t, "broken.json", `{"perTradeUsd": `)
	for _, c := range []struct {
		variable, args string
		code           int
		want           string
	}{
		{"HOOKLINE_POLICY_FILE=" + broken, "", 1, "broken.json"},
		{"ZHOOK_POLICY_FILE=" + broken + ".absent", "", 1, "broken.json.absent"},
		{"ZHOOK_POLICY={}", "", 1, "perTradeUsd"},
		{"ZHOOK_POOLS_FILE=" + broken, "", 1, "broken.json"},
		{"ZHOOK_DISCOVER_BLOCKS=many", "", 1, "number of blocks"},
		{"HOOKLINE_DB=" + broken, "", 1, "broken.json"},
		{"HOOKLINE_CHAIN_FILE=" + broken, "", 1, "broken.json"},
		{"HOOKLINE_HTTP_TOKEN=short", "--http 0", 1, "at least 16"},
		{"", "--tools trad", 2, `no set "trad"`},
		{"", "--tools=", 2, "empty"},
		{"", "--trust-proxy 10.0.0.1", 2, "--http"},
		{"", "--http 0 --rate-limit quote=fast", 2, "quote=fast"},
		{"", "--http 99999", 2, "--http takes a port"},
		{"", "serve", 2, "unknown command"},
		{"", "policy check", 1, "policy.json"},
		{"", "ledger --outcome lost", 2, "--outcome"},
	} {
		result := env.With(c.variable).Run(t, "mcp", strings.Fields(c.args)...)
		assert.Equal(t, c.code, result.Code, c)
		assert.Empty(t, result.Stdout, c)
		assert.Contains(t, result.Stderr[strings.LastIndex(result.Stderr, "mcp: "):], c.want)
		assert.Equal(t, 1, strings.Count(result.Stderr, "\n")-strings.Count(result.Stderr, "level=WARN"), result.Stderr)
	}
}

func TestPolicyCommands(t *testing.T) {
	env := cmdtest.NewEnv(t)
	checked := env.Run(t, "mcp", "policy", "check", cmdtest.WriteFile(t, "policy.json", smallPolicy))
	assert.Zero(t, checked.Code)
	assert.Contains(t, checked.Stdout, "up to $20")
	assert.Contains(t, checked.Stderr, "exportedBy")

	misspelt := env.Run(t, "mcp", "policy", "check", cmdtest.WriteFile(t, "policy.json", strings.Replace(smallPolicy, "exportedBy", "denyHook", 1)))
	assert.Equal(t, 1, misspelt.Code)
	assert.Contains(t, misspelt.Stderr, "denyHooks")

	assert.True(t, json.Valid([]byte(env.Run(t, "mcp", "policy", "schema").Stdout)))
	assert.Contains(t, env.Run(t, "mcp", "--version").Stdout, "mcp version")
}

// The environment's endpoint fails the test if anything here calls it.
func TestWithNoIndexAndNoNetwork(t *testing.T) {
	const hook = "0xa0000000000000000000000000000000000000c4"
	const token = "0x1111111111111111111111111111111111111111"
	index := filepath.Join(t.TempDir(), "index.db")
	env := cmdtest.NewEnv(t).With(
		"HOOKLINE_DB="+index,
		"ZHOOK_POLICY_FILE="+cmdtest.WriteFile(t, "policy.json", smallPolicy), "HOOKLINE_POLICY=ignored",
		"ZHOOK_POOLS_FILE="+cmdtest.WriteFile(t, "pools.json",
			`[["0x0000000000000000000000000000000000000000", "`+token+`", 3000, 60, "`+hook+`", 2, "1000", 7]]`),
	)
	client := env.Stdio(t, "mcp")
	assert.Contains(t, client.Instructions, "needs_approval")
	for tool, arguments := range map[string]args{
		"index_status": nil, "list_hook_pools": nil, "find_token": {"query": "NVDA"}, "query": {"sql": "SELECT * FROM v_hooks"},
	} {
		assert.Contains(t, client.Call(tool, arguments, nil), "`indexer run`", tool)
	}
	assert.Contains(t, client.Call("list_hook_pools", args{"hook": hook}, nil), `"swaps":7,"positions":2,"source":"file"`)
	assert.Contains(t, client.Resource("hookline://schema"), "CREATE VIEW v_pin_events")

	var rules trade.PolicyResult
	assert.NotContains(t, client.Call("spending_policy", nil, &rules), "allowHooks", "an empty list would mean none")
	assert.Equal(t, 20.0, rules.RemainingTodayUSD)
	refusal := client.Fail("build_swap", args{"tokenIn": "ETH", "tokenOut": token, "amount": "1", "from": hook})
	assert.Contains(t, refusal, `"refusedBy":["Allowlist"]`)
	assert.Contains(t, client.Close(), "`indexer run`")
	assert.NoFileExists(t, index)

	assert.Regexp(t, `swap +refused +- .*`+token+` +Allowlist\n`, env.Run(t, "mcp", "ledger").Stdout)
	assert.JSONEq(t, `[]`, env.Run(t, "mcp", "ledger", "--json", "--outcome", "allowed").Stdout)
}

func TestPaymentsAloneNeedNoChainOrIndex(t *testing.T) {
	env := cmdtest.NewEnv(t).With("HOOKLINE_DB="+cmdtest.WriteFile(t, "index.db", "not an index"), "HOOKLINE_RPC_URLS=not-a-url")
	client := env.Stdio(t, "mcp", "--tools", "payments")
	assert.Len(t, client.Tools, 9)
	assert.NotContains(t, client.Instructions, "build_swap")
	client.Call("get_privacy_options", nil, nil)
	assert.Equal(t, "Error (invalid_request): text is required", client.Fail("read_payment_request", nil))
}

func TestAScriptCanPipeRequestsIn(t *testing.T) {
	cmd := cmdtest.NewEnv(t).Command(t, "mcp")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"query","arguments":{"sql":"SELECT 6 * 7"}}}`)
	out, err := cmd.Output()
	require.NoError(t, err)
	assert.True(t, json.Valid(out))
	assert.Contains(t, string(out), `"rows":[[42]]`)
}

func TestNoSigningOrTestCodeIsLinked(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "/internal/trade\n")
	for _, name := range []string{"/internal/signer", "/internal/testkit/devnet", "/accounts/keystore"} {
		assert.NotContains(t, string(out), name)
	}
}
