package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/server"
	"github.com/hookline/hookline/internal/server/httpd"
)

const local = "127.0.0.1:8080"

func TestMCPIsStatelessPlainJSON(t *testing.T) {
	h := newHandler(t, local, server.HTTPOptions{})
	for _, accept := range [][]string{nil, {"Accept", "application/json, text/event-stream"}, {"Accept", "*/*"}} {
		w := send(h, "POST /api/mcp", toolCall("echo", `{"name":"a"}`), accept...)
		assert.Equal(t, http.StatusOK, w.Code)
		assert.Equal(t, "application/json", w.Header().Get("Content-Type"))
		assert.Contains(t, w.Body.String(), `"structuredContent":{"name":"a"}`)
	}
	assert.Empty(t, send(h, "POST /api/mcp", initialize).Header().Get("Mcp-Session-Id"))

	failed := send(h, "POST /api/mcp", toolCall("echo", `{"name":true}`))
	assert.Equal(t, http.StatusOK, failed.Code)
	assert.Contains(t, failed.Body.String(), `"isError":true`)
	assert.NotContains(t, failed.Body.String(), "structuredContent")
}

func TestMCPWithoutAHandshake(t *testing.T) {
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"spend","arguments":{"name":"a"},"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},
		"io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"}}}}`
	headers := []string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "spend"}
	h := newHandler(t, local, server.HTTPOptions{Token: token})
	assert.Equal(t, http.StatusUnauthorized, send(h, "POST /api/mcp", body, headers...).Code)
	assert.Contains(t, send(h, "POST /api/mcp", body, append(headers, "Authorization", "Bearer "+token)...).Body.String(), `"structuredContent":{"name":"a"}`)
}

func TestDiscovery(t *testing.T) {
	h := newHandler(t, local, server.HTTPOptions{Token: token})
	var document struct {
		OpenAPI string
		Tools   []map[string]any
	}
	require.NoError(t, json.Unmarshal(send(h, "GET /api/mcp", "").Body.Bytes(), &document))
	assert.Equal(t, map[string]any{"name": "spend", "title": "", "limitGroup": "swap", "needsToken": true, "rest": "POST /api/v1/spend"}, document.Tools[1])
	assert.Contains(t, send(h, "GET "+document.OpenAPI, "").Body.String(), `"/api/v1/echo/{name}"`)
	assert.Equal(t, http.StatusMethodNotAllowed, send(h, "GET /api/mcp", "", "Accept", "text/event-stream").Code)
}

func TestREST(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a page") })
	h := newHandler(t, local, server.HTTPOptions{Pages: map[string]http.Handler{"GET /pay": page}})
	padded := func(size int) string { return "{}" + strings.Repeat(" ", size-2) }
	for _, c := range []struct {
		route, body string
		status      int
		want        string
	}{
		{"GET /api/v1/echo/7?count=9007199254740993&tags=a,b&tags=1&on=true", "", 200, `{"name":"7","count":9007199254740993,"tags":["a","b","1"],"on":true}`},
		{"GET /api/v1/echo/a?count=many", "", 400, `count must be a whole number`},
		{"GET /api/v1/echo/a?name=b", "", 400, `name is given twice`},
		{"GET /api/v1/echo/a?cuont=1", "", 400, `unknown argument`},
		{"GET /api/v1/echo/a?count=%zz", "", 400, `query string`},
		{"GET /api/v1/echo/a", `{"count":1}`, 400, `not in a body`},
		{"GET /api/v1/echo/a?tags=" + strings.Repeat("a", 16<<10), "", 413, `too_large`},
		{"POST /api/v1/spend", "\ufeff{\"count\":\r\n2}", 200, `{"count":2}`},
		{"POST /api/v1/spend", `{"count":`, 400, `"code":"invalid_request"`},
		{"POST /api/v1/spend?count=1", `{}`, 400, `not in the query string`},
		{"POST /api/v1/spend", padded(16 << 10), 200, `{}`},
		{"POST /api/v1/spend", padded(16<<10 + 1), 413, `too_large`},
		{"POST /api/mcp", padded(16<<10 + 1), 413, `exceeds`},
		{"GET /api/v1/spend", "", 405, `takes POST`},
		{"DELETE /api/mcp", "", 405, `takes GET or POST`},
		{"GET /api/v1/nothing", "", 404, `"code":"not_found"`},
		{"GET /pay", "", 200, "a page"},
	} {
		w := send(h, c.route, c.body)
		assert.Equal(t, c.status, w.Code, "%.60s", c.route)
		assert.Contains(t, w.Body.String(), c.want, "%.60s", c.route)
	}
}

func FuzzQueryString(f *testing.F) {
	f.Add("count=1&tags=a,b&on=true")
	f.Add("count=1e999999999&on={}")
	h := newHandler(f, local, server.HTTPOptions{})
	f.Fuzz(func(t *testing.T, query string) {
		values, _ := url.ParseQuery(query)
		w := send(h, "GET /api/v1/echo/a?"+values.Encode(), "")
		assert.Less(t, w.Code, 500)
		assert.True(t, json.Valid(w.Body.Bytes()))
	})
}

func TestClientsThatShareARequestIDFinishThroughAShutdown(t *testing.T) {
	registry, g := newRegistry(t)
	listener, err := httpd.Listen(":0")
	require.NoError(t, err)
	assert.True(t, listener.Addr().(*net.TCPAddr).IP.IsLoopback())
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error)
	go func() { done <- server.ServeHTTP(ctx, info, registry, quiet, listener, server.HTTPOptions{}) }()

	post := func(body string) string {
		reply, err := http.Post("http://"+listener.Addr().String()+"/api/mcp", "application/json", strings.NewReader(body))
		if err != nil {
			return err.Error()
		}
		defer reply.Body.Close()
		content, _ := io.ReadAll(reply.Body)
		return string(content)
	}
	var clients sync.WaitGroup
	for i := 1; i <= 3; i++ {
		own := fmt.Sprintf(`{"count":%d}`, i)
		clients.Go(func() { assert.Contains(t, post(toolCall("wait", own)), `"structuredContent":`+own) })
		<-g.entered
	}
	assert.Empty(t, post(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`), "a stranger cancels nothing")

	stop()
	require.Eventually(t, func() bool { return !strings.Contains(post(initialize), "jsonrpc") }, time.Minute, 5*time.Millisecond)
	close(g.release)
	clients.Wait()
	assert.NoError(t, <-done)
}
