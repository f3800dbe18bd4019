package server_test

import (
	"net/http"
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
