package health_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/explorer/health"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

func TestEndpointsFollowTheIndex(t *testing.T) {
	profile := chain.Robinhood()
	profile.RPCURLs = []string{"http://127.0.0.1:1/secret-one", "http://127.0.0.1:1/secret-two"}
	client, err := chain.NewClient(profile, chain.Options{})
	require.NoError(t, err)
	index, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), profile)
	require.NoError(t, err)
	defer index.Close()
	get := func(h http.Handler) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
		return w
	}
	check, metrics := health.Check(index), health.Metrics(health.Sources{Index: index, Client: client})

	assert.Equal(t, http.StatusServiceUnavailable, get(check).Code)
	assert.Contains(t, get(metrics).Body.String(), "hookline_healthy 0")

	require.NoError(t, ingest.Into(index).Apply(t.Context(), &ingest.Batch{Head: &chain.Header{Number: 8939, Time: uint64(time.Now().Unix())}}))
	assert.Equal(t, http.StatusOK, get(check).Code)
	body := get(metrics).Body.String()
	for _, want := range []string{"hookline_healthy 1", "hookline_head_block 8939", `hookline_missing_blocks{stream="v4_pools"} 10`, "hookline_rpc_requests_total{"} {
		assert.Contains(t, body, want)
	}
	assert.NotContains(t, body, "secret")
}
