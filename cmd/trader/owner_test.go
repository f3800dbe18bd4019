package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/app/webhook"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
)

func ownersControls(t *testing.T, e errand) {
	buy := e.order("100", "USDG", "HOOKED")
	e.trade("100", "USDG", "HOOKED")
	trader := e.env.Stdio(t, "trader")
	trader.Call(transferTool, pay("1"), nil)

	require.Zero(t, e.env.Run(t, "mcp", "pause").Code)
	before := e.state()
	assert.Contains(t, e.Fail("build_swap", buy), `"refusedBy":["Paused"]`)
	assert.Contains(t, trader.Fail(transferTool, confirmed(pay("1"))), `"refusedBy":["Paused"]`)
	assert.Contains(t, e.Call("quote", buy, nil), `"wouldAllow":false`)
	assert.Equal(t, before, e.state())
	require.Zero(t, e.env.Run(t, "mcp", "resume").Code)
	trader.Call(transferTool, pay("1"), nil)

	spent := strings.Replace(e.policyWith(`"allowExits": true,`), `"dailyUsd": 1000`, `"dailyUsd": 100`, 1)
	require.NoError(t, os.WriteFile(e.policyFile, []byte(spent), 0o600))
	assert.Contains(t, e.Fail("build_swap", buy), `"refusedBy":["Daily cap"]`)
	assert.Contains(t, trader.Fail(transferTool, pay("1")), `"refusedBy":["Daily cap"]`)

	posted := make(chan webhook.Message, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m webhook.Message
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&m))
		posted <- m
	}))
	defer hook.Close()
	e.Client = e.env.With("HOOKLINE_WEBHOOK_URL="+hook.URL).Stdio(t, "mcp")
	e.trade(e.whole("HOOKED", e.held("HOOKED")), "HOOKED", "USDG") // an exit, past the cap
	e.Close()
	require.Len(t, posted, 2)
	refused, capSpent := <-posted, <-posted
	assert.Equal(t, []any{"refused", 2, "cap-spent", 2}, []any{refused.Kind, refused.Count, capSpent.Kind, capSpent.Count})
}

func policyCommands(t *testing.T, e errand) {
	file := filepath.Join(t.TempDir(), "new.json")
	run := func(words ...string) cmdtest.Result {
		return e.env.With("HOOKLINE_POLICY_FILE="+file).Run(t, "mcp", append([]string{"policy"}, words...)...)
	}
	require.Zero(t, run("init").Code)
	assert.Equal(t, 1, run("init", file).Code, "it overwrites nothing")
	require.Zero(t, run("add", "nvda", "NVDA", "USDG", e.address("HOOKED")).Code)
	assert.Contains(t, run("add", "MEME").Stderr, "genuine Stock Token")
	assert.Contains(t, run("add", e.address("FAKE_NVDA")).Stderr, "impostor")
	checked := run("check")
	assert.Zero(t, checked.Code, checked.Stderr)
	assert.Equal(t, 1, strings.Count(checked.Stdout, e.address("NVDA")))
	assert.Contains(t, checked.Stdout, "transfers of USDG to anyone")

	wrong := `"NVDA", "` + e.address("FAKE_NVDA") + `", "` + friend.Hex() + `", {"symbol": "AAPL", "address": "` + e.address("TSLA") + `"}`
	file = cmdtest.WriteFile(t, "typed.json", strings.Replace(e.policyWith(`"note": "mine",`), `"`+e.address("NVDA")+`"`, wrong, 1))
	assert.Contains(t, run("check", file).Stderr, "mcp policy add NVDA")
	require.Zero(t, run("add", "NVDA", file).Code)
	checked = run("check", file)
	assert.Equal(t, 1, checked.Code)
	assert.Contains(t, checked.Stderr, `"note"`, "the rest of the file is kept")
	doctor := e.env.With("HOOKLINE_POLICY_FILE="+file).Run(t, "indexer", "doctor")
	assert.Equal(t, 1, doctor.Code)
	for _, output := range []string{checked.Stdout, doctor.Stdout} {
		assert.Contains(t, output, e.address("FAKE_NVDA")+` calls itself "NVDA", and is an impostor`)
		assert.Contains(t, output, friend.Hex()+" is not a token")
		assert.Contains(t, output, "the genuine AAPL is "+e.address("AAPL"))
	}
}
