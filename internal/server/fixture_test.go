package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/server"
	"github.com/hookline/hookline/internal/tools"
)

const token = "a-token-of-enough-length"

var (
	info  = server.Info{Name: "test", Title: "Test", Version: "1"}
	quiet = slog.New(slog.DiscardHandler)
)

type echo struct {
	Name  string   `json:"name,omitempty"`
	Count int64    `json:"count,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	On    bool     `json:"on,omitempty"`
}

// gate lets a test hold calls of the "wait" tool in flight.
type gate struct{ entered, release chan struct{} }

func newRegistry(t testing.TB) (*tools.Registry, gate) {
	g := gate{make(chan struct{}, 100), make(chan struct{})}
	same := func(_ context.Context, in echo) (echo, error) { return in, nil }
	wait := func(ctx context.Context, in echo) (echo, error) {
		g.entered <- struct{}{}
		select {
		case <-g.release:
			return in, ctx.Err()
		case <-ctx.Done():
			close(g.entered)
			return in, ctx.Err()
		}
	}
	registry, err := tools.NewRegistry(quiet, tools.Set{
		Instructions: "Be careful.",
		Operations: []*tools.Operation{
			tools.Define(tools.Spec{Name: "echo", Method: "GET", Path: "/echo/{name}"}, same),
			tools.Define(tools.Spec{Name: "spend", Method: "POST", Path: "/spend", Group: tools.GroupSwap, Private: true}, same),
			tools.Define(tools.Spec{Name: "wait", Method: "POST", Path: "/wait"}, wait),
		},
		Resources: []tools.Resource{{URI: "test://doc", Name: "doc", Read: func(context.Context) (string, error) { return "a document", nil }}},
	})
	require.NoError(t, err)
	return registry, g
}

// newHandler serves the test tools as if bound to an address; nothing listens.
func newHandler(t testing.TB, bound string, opts server.HTTPOptions) http.Handler {
	registry, _ := newRegistry(t)
	handler, err := server.NewHandler(info, registry, quiet, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(bound)), opts)
	require.NoError(t, err)
	return handler
}

// send makes a request such as "GET /path". Headers are name, value pairs, with
// Host and Peer standing for the request's host and remote address.
func send(h http.Handler, route, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequest(method, "http://localhost:8080"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		switch name, value := headers[i], headers[i+1]; name {
		case "Host":
			r.Host = value
		case "Peer":
			r.RemoteAddr = value
		default:
			r.Header.Add(name, value)
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func toolCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
}
