package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// rankedHooks is how much of the ranking is shown.
const rankedHooks = 7

// demo is what the steps build up, each on those before it.
type demo struct {
	page
	folder    folder
	chain     *devnet.Chain
	traps     traps
	client    *chain.Client
	index     *store.Store
	inspector *passport.Inspector
	indexer   *indexer.Indexer
	agent     agent
}

func (d *demo) close() (err error) {
	if d.agent.Client != nil {
		err = d.agent.Close()
	}
	if d.index != nil {
		err = errors.Join(err, d.index.Close())
	}
	if d.chain != nil {
		d.chain.Close()
	}
	return errors.Join(err, os.RemoveAll(string(d.folder)))
}

func (d *demo) startChain(ctx context.Context) (err error) {
	d.section("A local chain")
	if !toolchain.Installed(toolchain.Core) {
		d.item("first run", "Installing anvil, solc and Uniswap's contracts from npm into your cache folder, "+
			"and compiling the hooks. This happens once, and may take a minute or two.")
	}
	d.item("starting", "Uniswap v3, v4, Permit2 and the Universal Router, with three days of made-up trading")
	if d.chain, err = devnet.Start(ctx, devnet.Options{}); err != nil {
		return err
	}
	return d.chain.WriteProfile(d.folder.profile())
}

func (d *demo) fillIndex(ctx context.Context) (err error) {
	profile := d.chain.Profile
	if d.client, err = chain.NewClient(profile, chain.Options{Timeout: time.Minute}); err != nil {
		return err
	}
	if d.index, err = store.Open(ctx, d.folder.index(), profile); err != nil {
		return err
	}
	d.inspector = passport.NewInspector(d.client, profile, d.index, passport.Options{})
	d.indexer, err = indexer.New(d.client, profile, d.index, indexer.Options{History: indexer.KeepAll, Inspector: d.inspector, Logger: warnings()})
	if err != nil {
		return err
	}
	d.item("indexing", "reading logs into SQLite, trying swaps through each hook, and replaying settled ones")
	began := time.Now()
	if err := d.indexer.Once(ctx); err != nil {
		return err
	}
	status, err := d.index.Status(ctx)
	if err != nil {
		return err
	}
	d.item("indexed", "%d pools, %d hooks and %d swaps in %.1f s", status.Pools, status.Hooks, status.Swaps, time.Since(began).Seconds())
	return nil
}

func (d *demo) showRanking(ctx context.Context) error {
	ranking, err := report.Rank(ctx, d.index, store.HookFilter{Limit: rankedHooks})
	if err != nil {
		return err
	}
	d.section("The top hooks, " + ranking.Caption())
	// The whole ranking is too wide for the page.
	t := table.Table{Header: []string{"HOOK", "NAME", "SWAPS", "VOLUME", "TAKE", "EARNINGS", "SCORE", "RISK", "NOTES"}}
	for _, h := range ranking.Hooks {
		a := h.Activity
		t.Add(abridge(h.Address.Hex()), h.Name, a.Swaps, table.Figure(report.Volume(a)), table.Figure(report.Take(h.TakeBps)),
			table.Figure(report.Earnings(a)), table.Nullable(h.Score), h.Rating, strings.Join(h.Warnings(), ", "))
	}
	return t.WriteText(d.out)
}

// warnings logs only what went wrong, so that the page stays readable.
func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}
