package passport_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/passport"
)

func TestSourceOutageIsNoVerdict(t *testing.T) {
	w := newWorld(t, "fee", "plain", "dynamic", "decoy", "twin-a", "input-fee")
	hook := w.hook("fee")
	w.chain.Sourcify.SetOutage(http.StatusServiceUnavailable)
	before := w.chain.Sourcify.Requests()
	w.run()
	assert.Equal(t, 3, w.chain.Sourcify.Requests()-before, "a service that is down is left alone")
	assert.Equal(t, []string{"unavailable"}, w.column(`SELECT DISTINCT source_status FROM v_passports`))
	assert.Equal(t, passport.Match, w.standing(hook).Status, "pins do not wait for sources")

	w.chain.Sourcify.SetOutage(0)
	w.restart()
	w.run()
	assert.Equal(t, []string{"partial"}, w.column(`SELECT DISTINCT source_status FROM v_passports`))
}

func TestSourceOutageKeepsTheEarlierAnswer(t *testing.T) {
	w := newWorld(t, "fee")
	w.run()
	before := w.chain.Sourcify.Requests()
	w.after(2 * day)
	assert.Equal(t, before, w.chain.Sourcify.Requests(), "the answer is cached")

	w.chain.Sourcify.SetOutage(http.StatusServiceUnavailable)
	w.after(30 * day)
	source := w.passport(w.hook("fee")).Source
	assert.Equal(t, "FeeHook", valueOf(source.Name))
	assert.Equal(t, "Sourcify answered HTTP 503", source.Note)

	w.chain.Sourcify.SetOutage(0)
	w.after(11 * time.Minute)
	assert.Empty(t, w.passport(w.hook("fee")).Source.Note)
}

func TestNoSourceService(t *testing.T) {
	w := newWorld(t, "fee")
	w.profile.SourcifyURL = ""
	w.restart()
	w.run()
	source := w.passport(w.hook("fee")).Source
	assert.Equal(t, passport.Source{Status: "unavailable", Note: "the chain profile names no source service"}, source)
}

func TestHooklistAddsNamesAndNoTrust(t *testing.T) {
	w := newWorld(t, "sell-block")
	hook := w.hook("sell-block")
	w.run()
	before := w.passport(hook)
	n, err := w.indexer.ImportHooklist(t.Context(), fmt.Appendf(nil,
		`[{"hook": {"address": %q, "chainId": 4663, "name": "Audited", "verifiedSource": true, "auditUrl": "https://example.com/audit"}}]`, hook.Hex()))
	require.NoError(t, err)
	assert.Equal(t, 1, n)
	w.after(8 * day)

	after := w.passport(hook)
	assert.Equal(t, "https://example.com/audit", valueOf(after.Listing.AuditURL))
	assert.Contains(t, after.Listing.Credit, "github.com/Uniswap/hooklist")
	assert.Equal(t, before.Risk.Score, after.Risk.Score)
	assert.Equal(t, before.Source, after.Source)
	assert.Equal(t, passport.New, after.Pin.Status)
	assert.Equal(t, []string{"Audited"}, w.column(`SELECT name FROM v_passports WHERE listed`))
}
