package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// cheat names the hook that quotes the best price for ETH and does not keep to it.
const cheat = "gas-price"

// demo is what the steps build up, each on those before it.
type demo struct {
	page
	folder    folder
	chain     *devnet.Chain
	index     *store.Store
	inspector *passport.Inspector
	indexer   *indexer.Indexer
}

func (d *demo) close() (err error) {
	if d.index != nil {
		err = d.index.Close()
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

func (d *demo) fillIndex(ctx context.Context) error {
	profile := d.chain.Profile
	client, err := chain.NewClient(profile, chain.Options{Timeout: time.Minute})
	if err != nil {
		return err
	}
	if d.index, err = store.Open(ctx, d.folder.index(), profile); err != nil {
		return err
	}
	d.inspector = passport.NewInspector(client, profile, d.index, passport.Options{})
	d.indexer, err = indexer.New(client, profile, d.index, indexer.Options{History: indexer.KeepAll, Inspector: d.inspector, Logger: warnings()})
	if err != nil {
		return err
	}
	d.item("indexing", "reading logs into SQLite, pinning each hook's code and trying swaps through it")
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

func (d *demo) showHooks(ctx context.Context) error {
	ranking, err := report.Rank(ctx, d.index, store.HookFilter{Limit: len(d.chain.Hooks)})
	if err != nil {
		return err
	}
	d.section("The hooks, ranked")
	if err := ranking.WriteText(d.out); err != nil {
		return err
	}
	p, err := d.inspector.Passport(ctx, d.chain.Hooks[cheat].Address)
	if err != nil {
		return err
	}
	d.section("The passport of a hook that quotes one price and fills at another")
	return report.WritePassport(d.out, p)
}

// warnings logs only what went wrong, so that the page stays readable.
func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}
