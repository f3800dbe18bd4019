//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/app/webhook"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

func TestTheIndexerPostsAServersRefusalOnce(t *testing.T) {
	posted := make(chan webhook.Message, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m webhook.Message
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&m)) && m.Kind == ledger.AlertRefused {
			posted <- m
		}
	}))
	defer hook.Close()
	book, err := ledger.Open(filepath.Join(t.TempDir(), "ledger.sqlite"))
	require.NoError(t, err)
	refusal := []policy.Rule{policy.Verdict(policy.RuleSlippage, false, "too much")}
	require.NoError(t, book.Log(t.Context(), ledger.Entry{Kind: ledger.KindSwap, Summary: "sell 1 ETH for USDG"}, ledger.Refused, refusal))

	env := newService(t, fakechain.Config{Blocks: 10}, fakechain.Faults{}).With("HOOKLINE_LEDGER_FILE="+book.Path(), "HOOKLINE_WEBHOOK_URL="+hook.URL)
	for range 2 {
		ran := env.Run(t, "indexer", "run", "--once")
		require.Zero(t, ran.Code, ran.Stderr)
	}
	require.Len(t, posted, 1)
	assert.Equal(t, "sell 1 ETH for USDG: Slippage: too much", (<-posted).Detail)
}
