// Command explorer times every kind of explorer page on a large synthetic index,
// while an indexer in the same process follows ten new blocks a second.
//
//	go run ./bench/explorer -db /tmp/explorer.db
//
// It exits 1 if a request fails, or if a page's median misses the target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/explorer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
)

type options struct {
	db                  string
	pools, swaps, hooks int
	rounds, clients     int
	target              time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.db, "db", "", "keep the index in this `file`, for later runs of the same size (default: a temporary one)")
	flag.IntVar(&o.pools, "pools", 1_000_000, "pools in the index")
	flag.IntVar(&o.swaps, "swaps", 10_000_000, "swaps in the index")
	flag.IntVar(&o.hooks, "hooks", 50_000, "hooks in the index")
	flag.IntVar(&o.rounds, "rounds", 21, "how often each page is timed")
	flag.IntVar(&o.clients, "clients", 50, "clients that then ask for every page at once")
	flag.DurationVar(&o.target, "target", 100*time.Millisecond, "the slowest median that passes")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "explorer benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if min(o.pools, o.swaps, o.hooks) < 100 || o.rounds < 1 {
		return errors.New("-pools, -swaps and -hooks must be at least 100, and -rounds at least 1")
	}
	if o.db == "" {
		dir, err := os.MkdirTemp("", "hookline-bench-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		o.db = filepath.Join(dir, "index.db")
	}
	c := newChain(o)
	index, err := store.Open(ctx, o.db, c.Profile())
	if err != nil {
		return err
	}
	defer index.Close()

	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	client := fakechain.Connect(c.Profile(), chain.Options{}, fakechain.NewServer(c, fakechain.Faults{MaxLogs: 10_000}))
	if err := fill(ctx, c, client, index, log); err != nil {
		return err
	}
	pages, err := choosePages(ctx, c, index)
	if err != nil {
		return err
	}
	site := httptest.NewServer(explorer.New(index, c.Profile(), log))
	defer site.Close()

	x, err := indexer.New(client, c.Profile(), index, indexer.Options{Logger: log})
	if err != nil {
		return err
	}
	return whileIndexing(ctx, c, x, func(ctx context.Context) error { return measure(ctx, o, site, index, pages) })
}

func whileIndexing(ctx context.Context, c *fakechain.Chain, x *indexer.Indexer, work func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return x.Run(ctx) })
	group.Go(func() error {
		for blocks := time.Tick(time.Second / fakechain.BlocksPerSecond); ctx.Err() == nil; <-blocks {
			c.Mine(1)
		}
		return nil
	})
	group.Go(func() error {
		defer stop()
		return work(ctx)
	})
	return group.Wait()
}
