package mcpcmd

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/payments/paypage"
	"github.com/hookline/hookline/internal/server"
	"github.com/hookline/hookline/internal/server/httpd"
	"github.com/hookline/hookline/internal/tools"
)

const (
	tradeSet    = "trade"
	paymentsSet = "payments"
)

// Info is how the server introduces itself.
var Info = server.Info{Name: "hookline", Title: "Hookline", Version: cli.Version()}

type serveFlags struct {
	chain                           *settings.Chain
	sets                            []string
	address                         string
	hosts, origins, proxies, limits []string
}

func (f *serveFlags) bind(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.sets, "tools", []string{tradeSet}, "the tool `sets` to offer: trade, payments")
	flags.StringVar(&f.address, "http", "", "serve HTTP at this `address` in place of stdio; a bare port is on loopback")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "host `names` by which clients reach the server, besides localhost")
	flags.StringSliceVar(&f.origins, "allow-origin", nil, "web `origins` whose pages may call the server")
	flags.StringSliceVar(&f.proxies, "trust-proxy", nil, "`addresses` or CIDR ranges of proxies whose X-Forwarded-For counts")
	flags.StringSliceVar(&f.limits, "rate-limit", nil, "requests a minute per client, as `group=n`; 0 is no limit (default endpoint=120,read=120,quote=60,swap=30)")
}

// parse checks the flags before anything is opened.
func (f *serveFlags) parse(flags *pflag.FlagSet) (opts server.HTTPOptions, err error) {
	for i, name := range f.sets {
		if f.sets[i] = strings.ToLower(strings.TrimSpace(name)); f.sets[i] != tradeSet && f.sets[i] != paymentsSet {
			return opts, fmt.Errorf("--tools: there is no set %q; choose from trade, payments", name)
		}
	}
	if len(f.sets) == 0 {
		return opts, errors.New("--tools is empty; choose from trade, payments")
	}
	for _, name := range []string{"http", "allow-host", "allow-origin", "trust-proxy", "rate-limit"} {
		if flags.Changed(name) && f.address == "" {
			return opts, fmt.Errorf("--%s needs an address to serve at, such as --http 8080", name)
		}
	}
	opts = server.HTTPOptions{Token: settings.Get("HTTP_TOKEN"), Hosts: f.hosts, Origins: f.origins}
	if opts.Proxies, err = server.ParseProxies(f.proxies); err != nil {
		return opts, err
	}
	opts.Limits, err = server.ParseLimits(f.limits)
	return opts, err
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	opts, err := f.parse(cmd.Flags())
	if err != nil {
		return cli.Misuse(err)
	}
	ctx, log := cmd.Context(), cli.Logger()
	spending, err := app.OpenSpending(*f.chain, log)
	if err != nil {
		return err
	}
	stopAlerts, err := app.PostAlerts(ctx, spending.Ledger, spending.Profile, log)
	if err != nil {
		return err
	}
	defer stopAlerts()
	var listener net.Listener
	if f.address != "" {
		if listener, err = httpd.Listen(f.address); err != nil {
			return cli.ListenError("--http", err)
		}
		defer listener.Close()
	}

	var sets []tools.Set
	if slices.Contains(f.sets, tradeSet) {
		market, err := app.OpenMarket(ctx, *f.chain, spending, log)
		if err != nil {
			return err
		}
		defer market.Close()
		market.Start(ctx)
		sets = append(sets, tools.Trading{
			Profile: market.Profile, Store: market.Store, Router: market.Router,
			Inspector: market.Inspector, Trade: market.Trade, Portfolio: market.Portfolio, AwaitPools: market.AwaitPools,
		}.Set())
	}
	if slices.Contains(f.sets, paymentsSet) {
		set, err := openPayments(spending, listener, &opts)
		if err != nil {
			return err
		}
		sets = append(sets, set)
	}
	registry, err := tools.NewRegistry(log, sets...)
	if err != nil {
		return err
	}
	if listener == nil {
		return server.ServeStdio(ctx, Info, registry, log, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return server.ServeHTTP(ctx, Info, registry, log, listener, opts)
}

// openPayments also makes sure that the links it hands out lead to its page.
func openPayments(spending app.Spending, listener net.Listener, opts *server.HTTPOptions) (tools.Set, error) {
	config, err := payments.ConfigFromEnv()
	if err != nil {
		return tools.Set{}, err
	}
	config.Profile, config.Policy, config.Ledger = spending.Profile, spending.Policy, spending.Ledger
	if listener != nil && config.PublicURL == "" {
		config.PublicURL = httpd.URL(listener)
	} else if public, err := url.Parse(config.PublicURL); err == nil && public.Host != "" {
		opts.Hosts = append(opts.Hosts, public.Host)
	}
	service, err := payments.New(config)
	if err != nil {
		return tools.Set{}, err
	}
	page := paypage.Handler(service)
	opts.Pages = map[string]http.Handler{"GET /pay": page, "GET /pay/{$}": page}
	set := tools.Payments(service)
	for _, op := range set.Operations {
		// Where orders count against a cap, a stranger could use it up. The owner may add one at any time.
		if op.Effect != tools.ReadOnly {
			op.Private = spending.Policy.Payments != nil
			op.PrivateWhile = func() bool { return spending.Policy.Current().Payments != nil }
		}
	}
	return set, nil
}
