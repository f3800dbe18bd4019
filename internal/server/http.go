package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/hookline/hookline/internal/server/httpd"
	"github.com/hookline/hookline/internal/tools"
)

const (
	mcpPath     = "/api/mcp"
	restPrefix  = "/api/v1"
	openAPIPath = restPrefix + "/openapi.json"

	// maxBody bounds a request's body and its query string, in bytes.
	maxBody = 16 << 10
)

// HTTPOptions say who may use the server, and how much.
type HTTPOptions struct {
	Token   string         // unlocks the private operations
	Hosts   []string       // names by which clients reach the server, besides localhost
	Origins []string       // web origins whose pages may call it
	Proxies []netip.Prefix // peers whose X-Forwarded-For is believed
	Limits  Limits

	// Pages are more handlers by http.ServeMux pattern, such as "GET /pay". They
	// sit behind the same Host, Origin and rate checks.
	Pages map[string]http.Handler
}

// ServeHTTP serves MCP and REST on a listener until ctx is cancelled, and then
// lets the calls in flight finish.
func ServeHTTP(ctx context.Context, info Info, registry *tools.Registry, log *slog.Logger, listener net.Listener, opts HTTPOptions) error {
	handler, err := NewHandler(info, registry, log, listener.Addr(), opts)
	if err != nil {
		return err
	}
	var patience time.Duration
	for _, op := range registry.Operations {
		patience = max(patience, op.Timeout)
	}
	log.Info("listening", "address", listener.Addr(), "url", httpd.URL(listener)+mcpPath)
	return httpd.Serve(ctx, listener, handler, patience, log)
}

// api is the HTTP face of a registry.
type api struct {
	info     Info
	registry *tools.Registry
	access   *access
	limiter  *limiter
}

// NewHandler is the whole HTTP interface, for a server bound to an address.
func NewHandler(info Info, registry *tools.Registry, log *slog.Logger, bound net.Addr, opts HTTPOptions) (http.Handler, error) {
	access, err := newAccess(bound, opts)
	if err != nil {
		return nil, err
	}
	if closed := privateNames(registry); access.exposed && opts.Token == "" && len(closed) > 0 {
		log.Warn("other machines can reach this server and HOOKLINE_HTTP_TOKEN is not set, so some tools are closed", "tools", closed)
	}
	a := &api{info: info, registry: registry, access: access, limiter: newLimiter(opts.Limits)}
	endpoint, err := a.mcpEndpoint(log)
	if err != nil {
		return nil, err
	}
	document := OpenAPI(info, registry)

	other := http.NewServeMux()
	other.Handle("POST "+mcpPath, endpoint)
	other.HandleFunc("GET "+mcpPath, a.discover)
	other.HandleFunc("GET /{$}", a.discover)
	other.HandleFunc("GET "+openAPIPath, func(w http.ResponseWriter, _ *http.Request) { writeValue(w, document) })

	// An operation's route draws on its group's allowance alone.
	mux := http.NewServeMux()
	for _, op := range registry.Operations {
		if op.Path != "" {
			mux.Handle(op.Method+" "+restPrefix+op.Path, a.restRoute(op))
		}
	}
	refuse := refuseByRoute(mux, opts.Pages)
	for pattern, page := range opts.Pages {
		mux.Handle(pattern, a.limited(page, refuse))
	}
	other.Handle("/", unrouted(mux, other))
	mux.Handle("/", a.limited(other, refuse))
	return access.guard(mux, refuse), nil
}

// limited charges each request to its client's endpoint allowance.
func (a *api) limited(next http.Handler, refuse refusal) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := a.charge(w, r, groupEndpoint); err != nil {
			refuse(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// admit decides whether a request may run an operation, and sets the headers of
// a refusal. The allowance comes first, so that it also slows a token's guesser.
func (a *api) admit(w http.ResponseWriter, r *http.Request, op *tools.Operation) *tools.Error {
	if err := a.charge(w, r, op.Group); err != nil {
		return err
	}
	err := a.access.authorize(r, op)
	if err != nil {
		w.Header().Set("WWW-Authenticate", `Bearer realm="hookline"`)
	}
	return err
}

func (a *api) charge(w http.ResponseWriter, r *http.Request, group tools.Group) *tools.Error {
	wait := a.limiter.take(a.access.client(r), group, time.Now())
	if wait == 0 {
		return nil
	}
	seconds := int((wait + time.Second - 1) / time.Second)
	w.Header().Set("Retry-After", fmt.Sprint(seconds))
	return tools.Errorf(tools.CodeRateLimited, "over the limit of %d %s requests a minute; try again in %d s", a.limiter.limits[group], group, seconds)
}

func privateNames(registry *tools.Registry) []string {
	var names []string
	for _, op := range registry.Operations {
		if op.Private {
			names = append(names, op.Name)
		}
	}
	return names
}
