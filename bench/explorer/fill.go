package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Mainnet's length and rate.
const (
	blocks       = 150_000_000
	swapsPerDay  = 2_000_000
	blocksPerDay = 24 * 3600 * fakechain.BlocksPerSecond
)

func newChain(o options) *fakechain.Chain {
	return fakechain.New(fakechain.Config{
		Seed: 1, Blocks: blocks, Pools: o.pools, Hooks: o.hooks, Swaps: o.swaps, SwapBlocks: uint64(o.swaps) * blocksPerDay / swapsPerDay,
	})
}

// mineIdleHooks gives each hook that the history never drew one pool, so that all are indexed.
func mineIdleHooks(c *fakechain.Chain) {
	const perBlock = 500
	drawn := map[common.Address]bool{}
	for _, pool := range c.Pools() {
		drawn[pool.Key.Hooks] = true
	}
	var events []fakechain.Event
	for _, hook := range c.Hooks() {
		if !drawn[hook] {
			events = append(events, c.Initialize(uniswap.PoolKey{Currency1: c.Profile().Contracts.USDG.Address, Fee: 3000, TickSpacing: 60, Hooks: hook}))
		}
	}
	for block := range slices.Chunk(events, perBlock) {
		c.MineWith(block...)
	}
}

// fill indexes the chain. On an index that an earlier run left, it only catches up.
func fill(ctx context.Context, c *fakechain.Chain, client *chain.Client, index *store.Store, log *slog.Logger) error {
	catchUp := func() error {
		x, err := indexer.New(client, c.Profile(), index, indexer.Options{History: indexer.KeepAll, Logger: log})
		if err != nil {
			return err
		}
		return x.Once(ctx)
	}
	status, err := index.Status(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Indexing into", index.Path())
	began := time.Now()
	// The history goes first, since scripted pools slow the chain's every look-up of a key.
	if status.HeadBlock <= blocks {
		if err := catchUp(); err != nil {
			return err
		}
	}
	mineIdleHooks(c)
	c.Mine(max(status.HeadBlock, c.Head()) - c.Head())
	if err := catchUp(); err != nil {
		return err
	}
	if err := addPassports(ctx, passport.NewInspector(client, c.Profile(), index, passport.Options{}), index.Path()); err != nil {
		return fmt.Errorf("add passports: %w", err)
	}
	fmt.Fprintln(os.Stderr, "Indexed in", time.Since(began).Round(time.Second))
	return nil
}

// addPassports inspects one batch of hooks and copies one result to all others, under
// various names and ratings: the synthetic chain has no EVM to tell them apart.
func addPassports(ctx context.Context, inspector *passport.Inspector, path string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer db.Close()
	_, inspectErr := inspector.RunProbes(ctx)
	var model []byte
	if err := db.QueryRowContext(ctx, `SELECT address FROM passports ORDER BY rowid LIMIT 1`).Scan(&model); err != nil {
		return errors.Join(inspectErr, err)
	}
	_, err = db.ExecContext(ctx, `
		BEGIN;
		CREATE TEMP TABLE bare AS
		SELECT id, address, lower(hex(address)) AS digits FROM hooks WHERE address NOT IN (SELECT address FROM passports);

		INSERT INTO passports (address, score, rating, block, family, upgradeable, unresolved, source_status, name, take_bps)
		SELECT b.address, 95 - id % 4 * 25, '["low", "medium", "high", "very-high"]' ->> (id % 4), block, family, 0, 0, 'exact',
			'Launchpad' || id || 'Hook', id % 100
		FROM bare b, passports WHERE passports.address = ?1;

		INSERT INTO passport_evidence
		SELECT b.address, replace(evidence, lower(hex(?1)), digits) FROM bare b, passport_evidence e WHERE e.address = ?1;

		INSERT OR IGNORE INTO pins
		SELECT b.address, name, status, reason, codehash, implementation, proxy, replace(pinned, lower(hex(?1)), digits),
			replace(seen, lower(hex(?1)), digits), seen_block, checked_block, ever_trusted, acceptances, revision
		FROM bare b, pins WHERE pins.address = ?1;

		INSERT INTO pin_events (address, block, time, event, detail)
		SELECT address, head_block, head_time, iif(id % 50, 'seen', 'changed'), 'made up for the benchmark' FROM bare, meta;
		COMMIT`, model)
	return err
}
