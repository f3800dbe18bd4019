package server_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/server"
)

func TestAThrottledVisitorSeesAPage(t *testing.T) {
	limits, err := server.ParseLimits([]string{"endpoint=1"})
	require.NoError(t, err)
	page := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	h := newHandler(t, local, server.HTTPOptions{Limits: limits, Pages: map[string]http.Handler{"GET /pay": page}})
	require.Equal(t, http.StatusOK, send(h, "GET /pay", "").Code)
	w := send(h, "GET /pay", "")
	assert.Equal(t, http.StatusTooManyRequests, w.Code)
	assert.Contains(t, w.Header().Get("Content-Type"), "text/html")
	assert.Contains(t, w.Body.String(), "try again shortly")
}

func TestAVisitorUnderARefusedHostSeesAPage(t *testing.T) {
	page := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the page ran") })
	h := newHandler(t, local, server.HTTPOptions{Pages: map[string]http.Handler{"GET /pay": page}})
	for path, contentType := range map[string]string{"/pay?amount=1": "text/html", "/api/mcp": "application/json"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
		r.Host = "<b>.example"
		h.ServeHTTP(w, r)
		assert.Equal(t, http.StatusForbidden, w.Code)
		assert.Contains(t, w.Header().Get("Content-Type"), contentType)
		assert.Contains(t, w.Body.String(), "--allow-host")
		if contentType == "text/html" {
			assert.NotContains(t, w.Body.String(), "<b>")
		}
	}
}
