package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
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
		return a.registry.Call(e.request.Context(), op, arguments)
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

type discovery struct {
	Name             string          `json:"name"`
	Title            string          `json:"title"`
	Version          string          `json:"version"`
	Transport        string          `json:"transport"`
	Endpoint         string          `json:"endpoint"`
	ProtocolVersions []string        `json:"protocolVersions"`
	OpenAPI          string          `json:"openapi"`
	LimitsPerMinute  Limits          `json:"limitsPerMinute"`
	MaxBodyBytes     int             `json:"maxBodyBytes"`
	Tools            []discoveryTool `json:"tools"`
}

type discoveryTool struct {
	Name       string      `json:"name"`
	Title      string      `json:"title"`
	Group      tools.Group `json:"limitGroup"`
	NeedsToken bool        `json:"needsToken"`
	REST       string      `json:"rest,omitempty"`
}

// discover tells a person or a crawler what this server is. An MCP client's GET
// asks for an event stream, and the protocol's way to decline that is 405.
func (a *api) discover(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		notAllowed(w, []string{http.MethodPost}, "this server opens no event streams")
		return
	}
	document := discovery{
		Name: a.info.Name, Title: a.info.Title, Version: a.info.Version,
		Transport: "streamable-http", Endpoint: mcpPath, ProtocolVersions: mcp.ValidProtocolVersions,
		OpenAPI: openAPIPath, LimitsPerMinute: a.limiter.limits, MaxBodyBytes: maxBody,
	}
	for _, op := range a.registry.Operations {
		tool := discoveryTool{Name: op.Name, Title: op.Title, Group: op.Group, NeedsToken: a.access.needsToken(r, op)}
		if op.Path != "" {
			tool.REST = op.Method + " " + restPrefix + op.Path
		}
		document.Tools = append(document.Tools, tool)
	}
	writeValue(w, document)
}
