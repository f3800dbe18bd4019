package explorer_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/explorer"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// site is a running explorer, whose log must stay empty.
type site struct{ url string }

func serve(t *testing.T, path string, p *chain.Profile) site {
	index, err := store.OpenReader(t.Context(), path, p)
	require.NoError(t, err)
	var log bytes.Buffer
	server := httptest.NewServer(explorer.New(index, p, slog.New(slog.NewTextHandler(&log, nil))))
	t.Cleanup(func() {
		server.Close()
		assert.NoError(t, index.Close())
		assert.Empty(t, log.String())
	})
	return site{server.URL}
}

type reply struct {
	code       int
	path, html string // path is where any redirects led
	header     http.Header
}

func (s site) get(t *testing.T, path string) reply {
	t.Helper()
	response, err := http.Get(s.url + path)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Request.URL.Path, string(body), response.Header}
}

// market is the local chain's index after two upgrades of one hook. The chain itself is gone.
type market struct {
	site
	*devnet.Chain
	path string
	// present is the upgraded hook's latest implementation.
	present common.Address
}

const hostileHookName = `<script>alert(1)</script>WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW` + "\x1b[2J\u202e"

func newMarket(t *testing.T) market {
	c := devnettest.Start(t)
	path := filepath.Join(t.TempDir(), "index.db")
	indextest.Update(t, c, path)
	_, err := c.UpgradeHook(t.Context(), c.Hooks["proxy-1967"], 300)
	require.NoError(t, err)
	_, err = c.Swap(t.Context(), c.Pools["ETH/PROXIED proxy-1967"], true, c.Tokens["ETH"].Amount(0.01))
	require.NoError(t, err)
	require.NoError(t, c.Advance(t.Context(), 5*time.Minute))
	indextest.Update(t, c, path)
	present, err := c.UpgradeHook(t.Context(), c.Hooks["proxy-1967"], 400)
	require.NoError(t, err)
	require.NoError(t, c.Advance(t.Context(), 5*time.Minute))
	indextest.Update(t, c, path)
	indextest.AddTokenPassports(t, c, path)
	c.Close()
	return market{serve(t, path, c.Profile), c, path, present}
}

// listHook names a hook as the hooklist would.
func (m market) listHook(t *testing.T, hook, name string) {
	index, err := store.Open(t.Context(), m.path, m.Profile)
	require.NoError(t, err)
	defer index.Close()
	entry, err := json.Marshal(map[string]any{"hook": map[string]any{
		"address": m.Hooks[hook].Address, "chainId": m.Profile.ChainID, "name": name, "description": name, "auditUrl": "javascript:alert(1)",
	}})
	require.NoError(t, err)
	_, err = passport.NewInspector(nil, m.Profile, index, passport.Options{}).ImportHooklist(t.Context(), entry)
	require.NoError(t, err)
}

func (m market) hook(name string) string  { return "/hooks/" + text.Hex(m.Hooks[name].Address) }
func (m market) pool(name string) string  { return "/pools/" + m.Pools[name].String() }
func (m market) token(name string) string { return "/tokens/" + text.Hex(m.Tokens[name].Address) }
