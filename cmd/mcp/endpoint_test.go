package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/trade"
)

func TestABrokenEndpointGivesACauseButNeverItsKey(t *testing.T) {
	const key = "k3yThatMustStaySecret"
	c := devnettest.Shared(t)
	for name, endpoint := range map[string]struct {
		serve http.HandlerFunc
		want  string
	}{
		"dead": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "127.0.0.1"},
		"echoes the key": {func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no such key in "+r.URL.String(), http.StatusUnauthorized)
		}, "401"},
		"another chain": {otherChain, "8453.*4663|4663.*8453"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rpc := httptest.NewServer(endpoint.serve)
			defer rpc.Close()
			env := onChain(t, c).With("ZHOOK_RPC_URLS="+rpc.URL+"/v2/"+key+"?apikey="+key, "HOOKLINE_LOG=debug")
			client := env.Stdio(t, "mcp")
			failure := client.Fail("build_swap", args{"tokenIn": "ETH", "tokenOut": address(c, "USDG"), "amount": "0.01", "from": c.Wallets[0].Address.Hex()})
			assert.Regexp(t, endpoint.want, failure)
			rules := client.Call("spending_policy", nil, nil)
			assert.Contains(t, rules, `"tradesInWindow":0`)
			assert.NotContains(t, failure+rules+client.Close()+env.Run(t, "mcp", "ledger", "--json").Stdout, key)
		})
	}
}

func TestAStuckEndpointSetsNoPrice(t *testing.T) {
	c := devnettest.Shared(t)
	head, err := c.Eth.BlockNumber(t.Context())
	require.NoError(t, err)
	stuck := httptest.NewServer(fakechain.NewProxy(c.URL, fakechain.Faults{FrozenAt: head - 1}))
	defer stuck.Close()
	client := onChain(t, c).With("HOOKLINE_RPC_URLS="+stuck.URL+","+c.URL, "HOOKLINE_DB="+indextest.Build(t, c)).Stdio(t, "mcp")
	var built trade.Result
	client.Call("build_swap", args{"tokenIn": "ETH", "tokenOut": address(c, "USDG"), "amount": "0.01", "from": c.Wallets[0].Address.Hex()}, &built)
	assert.GreaterOrEqual(t, built.Quote.Block, head)
}

// otherChain answers every call, alone or in a batch, with Base's chain id.
func otherChain(w http.ResponseWriter, r *http.Request) {
	var body any
	_ = json.NewDecoder(r.Body).Decode(&body)
	calls, batch := body.([]any)
	if !batch {
		calls = []any{body}
	}
	for _, call := range calls {
		call.(args)["result"] = "0x2105"
	}
	_ = json.NewEncoder(w).Encode(body)
}
