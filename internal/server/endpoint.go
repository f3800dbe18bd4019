package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/hookline/hookline/internal/tools"
)

// exchange is one POST to the MCP endpoint. A call is admitted only once the
// library has parsed it, so that no second parser can disagree about which tool
// it names; the exchange then carries a refusal's status out to HTTP.
//
// It is no http.Flusher, which keeps the library from turning a reply into an
// event stream.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	status  int
}

type exchangeKey struct{}

func (e *exchange) WriteHeader(status int) { e.ResponseWriter.WriteHeader(cmp.Or(e.status, status)) }

func (a *api) mcpEndpoint(log *slog.Logger) (http.Handler, error) {
	s, err := newMCPServer(a.info, a.registry, func(ctx context.Context, op *tools.Operation, arguments []byte) tools.Result {
		e := ctx.Value(exchangeKey{}).(*exchange)
		if refusal := a.admit(e, e.request, op); refusal != nil {
			e.status = refusal.HTTPStatus()
			return op.Failure(refusal)
		}
		// Not ctx: without sessions the library cancels calls by request id alone,
		// so one client's notification would end another's call.
		return a.registry.Call(a.access.context(e.request), op, arguments)
	})
	if err != nil {
		return nil, err
	}
	transport := mcpserver.NewStreamableHTTPServer(s,
		mcpserver.WithStateLess(true),
		mcpserver.WithDisableStreaming(true),
		mcpserver.WithMaxRequestBodyBytes(maxBody),
		mcpserver.WithDisableLocalhostProtection(true), // access.guard checks Host, for every route
		mcpserver.WithStreamableHTTPLogger(log),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del(mcpserver.HeaderKeySessionID) // there are none
		e := &exchange{ResponseWriter: w, request: r}
		transport.ServeHTTP(e, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e)))
	}), nil
}
