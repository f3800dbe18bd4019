package main

import (
	"context"
	"net"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/explorer"
	"github.com/hookline/hookline/internal/explorer/health"
	"github.com/hookline/hookline/internal/server/httpd"
	"github.com/hookline/hookline/store"
)

type listenFlags struct {
	address string
	hosts   []string
}

func (f *listenFlags) bind(cmd *cobra.Command, fallback string) {
	cmd.Flags().StringVar(&f.address, "listen", fallback, "serve the explorer, /healthz and /metrics at this `address`; a bare port means loopback")
	cmd.Flags().StringSliceVar(&f.hosts, "allow-host", nil, "`names` by which a proxy reaches a loopback address")
}

func serveCommand(flags *settings.Chain) *cobra.Command {
	var f listenFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the explorer, /healthz and /metrics",
		Long: `Serves web pages on the index, which another process may be writing. It never
calls the chain. "indexer run --listen" does both in one process.`,
		Example: `  indexer serve
  indexer serve --listen 0.0.0.0:8090`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return with(cmd.Context(), flags, store.OpenReader, cli.Logger(), func(s session) error {
				listener, err := f.listen()
				if err != nil {
					return err
				}
				if status, err := s.index.Status(cmd.Context()); err == nil && status.Empty() {
					s.log.Warn("the index is empty until `indexer run` fills it", "index", s.index.Path())
				}
				return f.serve(cmd.Context(), s, listener, nil)
			})
		},
	}
	f.bind(cmd, "127.0.0.1:8090")
	return cmd
}

func (f listenFlags) listen() (net.Listener, error) {
	listener, err := httpd.Listen(f.address)
	return listener, cli.ListenError("--listen", err)
}

// serve runs until ctx is cancelled. x is nil if this process does not index.
func (f listenFlags) serve(ctx context.Context, s session, listener net.Listener, x *indexer.Indexer) error {
	sources := health.Sources{Index: s.index}
	if x != nil {
		sources.Indexer, sources.Client = x, s.client
	}
	mux := http.NewServeMux()
	mux.Handle("/", explorer.New(s.index, s.profile, s.log))
	mux.Handle("GET /healthz", health.Check(s.index))
	mux.Handle("GET /metrics", health.Metrics(sources))
	s.log.Info("listening", "address", listener.Addr(), "url", httpd.URL(listener))
	return httpd.Serve(ctx, listener, f.guard(listener.Addr(), mux), explorer.Timeout, s.log)
}

// guard keeps a server on loopback private: a page of another site could reach
// it by pointing a name of its own at this machine.
func (f listenFlags) guard(bound net.Addr, next http.Handler) http.Handler {
	if !httpd.IsLoopback(httpd.Hostname(bound.String())) {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := httpd.Hostname(r.Host)
		if !httpd.IsLoopback(host) && !slices.ContainsFunc(f.hosts, func(allowed string) bool { return httpd.Hostname(allowed) == host }) {
			http.Error(w, "this host name is not allowed; see --allow-host", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
