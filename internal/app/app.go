// Package app wires the packages together from flags and variables, the same
// way for every command that trades or checks a setup. Opening touches no network.
package app

import (
	"context"
	"errors"
	"log/slog"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/internal/trade/fills"
	"github.com/hookline/hookline/internal/trade/portfolio"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
)

// Spending is the policy and its ledger. It needs no index and no endpoint.
type Spending struct {
	Profile *chain.Profile
	Policy  *policy.Policy
	Ledger  *ledger.Ledger
}

// OpenSpending loads the chain profile and the policy, and names the ledger.
func OpenSpending(flags settings.Chain, log *slog.Logger) (Spending, error) {
	profile, err := flags.Profile()
	if err != nil {
		return Spending{}, err
	}
	rules, err := LoadPolicy(profile)
	if err != nil {
		return Spending{}, err
	}
	for _, warning := range rules.Warnings {
		log.Warn("policy", "warning", warning)
	}
	if err := flags.KeepLedgerChoice(profile); err != nil {
		return Spending{}, err
	}
	book, err := OpenLedger(flags, profile)
	return Spending{Profile: profile, Policy: rules, Ledger: book}, err
}

// LoadPolicy reads the policy that the variables name, or else the built-in one.
func LoadPolicy(profile *chain.Profile) (*policy.Policy, error) {
	file, err := settings.Path("POLICY_FILE")
	if err != nil {
		return nil, err
	}
	p, err := policy.Load(file, settings.Get("POLICY"), profile)
	if err == nil && file != "" {
		p.Watch(file, profile)
	}
	return p, err
}

// OpenLedger names the ledger that the flags and variables point to.
func OpenLedger(flags settings.Chain, profile *chain.Profile) (*ledger.Ledger, error) {
	path, err := flags.LedgerPath(profile)
	if err != nil {
		return nil, err
	}
	return ledger.Open(path)
}

// Market is everything that a quote or a swap needs. Its index is read-only.
type Market struct {
	Spending
	Client    *chain.Client
	Store     *store.Store
	Router    *routing.Router
	Inspector *passport.Inspector
	Trade     *trade.Service
	Portfolio *portfolio.Service

	log        *slog.Logger
	discovery  discovery
	stopSearch func()
}

// OpenMarket opens the index, which may not exist yet, and reads the pools file.
func OpenMarket(ctx context.Context, flags settings.Chain, spending Spending, log *slog.Logger) (*Market, error) {
	m := &Market{Spending: spending, log: log, stopSearch: func() {}}
	path, err := flags.IndexPath(m.Profile)
	if err != nil {
		return nil, err
	}
	poolsFile, err := settings.Path("POOLS_FILE")
	if err != nil {
		return nil, err
	}
	if m.discovery.blocks, err = discoverBlocks(); err != nil {
		return nil, err
	}
	if m.Client, err = chain.NewClient(m.Profile, chain.Options{UserAgent: "hookline/" + cli.Version(), LimitsFile: settings.LimitsPath(path), Logger: log}); err != nil {
		return nil, err
	}
	if m.Store, err = store.OpenReader(ctx, path, m.Profile); err != nil {
		return nil, err
	}
	m.Router = routing.New(m.Client, m.Profile, m.Store)
	if poolsFile != "" {
		pools, err := routing.ReadPoolsFile(poolsFile)
		if err != nil {
			return nil, errors.Join(err, m.Close())
		}
		m.Router.AddPools(pools...)
	}
	m.Inspector = passport.NewInspector(m.Client, m.Profile, m.Store, passport.Options{BlockscoutKey: settings.BlockscoutKey(), Logger: log})
	m.Trade = trade.New(trade.Config{
		Client: m.Client, Profile: m.Profile, Store: m.Store, Router: m.Router,
		Inspector: m.Inspector, Policy: m.Policy, Ledger: m.Ledger,
	})
	m.Portfolio = &portfolio.Service{
		Client: m.Client, Profile: m.Profile, Store: m.Store, Policy: m.Policy, Trade: m.Trade,
		Fills: &fills.Tracker{Client: m.Client, Profile: m.Profile, Ledger: m.Ledger},
	}
	return m, nil
}

// Start is for a server: it logs what the operator should mend, watches for fills,
// and begins the scan for pools if one was asked for.
func (m *Market) Start(ctx context.Context) {
	if status, err := m.Store.Status(ctx); err != nil {
		m.log.Warn("the index cannot be read", "cause", err)
	} else if status.Problem(0) != "" {
		m.log.Warn(status.Problem(0), "index", m.Store.Path())
	}
	if err := m.Ledger.Usage(ctx, ledger.KindSwap, 0).Err; err != nil {
		m.log.Warn("every trade will be refused", "cause", err)
	}
	m.stopSearch = every(ctx, searchEvery, m.log, "the search for fills failed", m.Portfolio.Fills.Search)
	m.startDiscovery(ctx)
}

// Close ends what Start began, and releases the index.
func (m *Market) Close() error {
	m.stopSearch()
	m.discovery.stop()
	return m.Store.Close()
}
