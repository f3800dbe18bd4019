package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

// faults is a provider on a bad day.
var faults = fakechain.Faults{
	MaxRange: 10_000, MaxLogs: 10_000, MaxBatch: 100, Shuffle: true,
	Throttled: 0.01, Broken: 0.01, Dropped: 0.01, CallFailed: 0.002, Lagging: 0.02, MaxLag: 3, Dirty: 0.05,
}

// soak is everything that runs.
type soak struct {
	dir             string
	synthetic       *fakechain.Chain
	anvil           *devnet.Chain
	busy, real      *follower
	mcp             *process
	quotes, queries tally
	processes       []*process
	closers         []func()
}

// follower is an indexer, and the chain that it follows.
type follower struct {
	*process
	flags []string // name its chain and its index
	db    *sql.DB
	truth func(ctx context.Context, from uint64) ([]chain.Log, error)
}

func (s *soak) start(ctx context.Context) (err error) {
	// Half an hour of mainnet fills the history, so that swaps age out from the start.
	s.synthetic = fakechain.New(fakechain.Config{Seed: 1, Blocks: 18_000, Swaps: 42_000, Pools: 240, HeadTime: uint64(time.Now().Unix())})
	if s.busy, err = s.follow(ctx, "busy", "30m", *s.synthetic.Profile(), fakechain.NewServer(s.synthetic, faults)); err != nil {
		return err
	}
	if s.anvil, err = devnet.Start(ctx, devnet.Options{}); err != nil {
		return err
	}
	s.closers = append(s.closers, s.anvil.Close)
	if s.real, err = s.follow(ctx, "real", "7d", *s.anvil.Profile, fakechain.NewProxy(s.anvil.URL, faults)); err != nil {
		return err
	}
	s.busy.truth, s.real.truth = s.syntheticLogs, s.anvilLogs
	if s.mcp, err = s.launch(ctx, "mcp", "mcp", append(s.real.flags, "--http", "0", "--rate-limit", "quote=0")...); err != nil {
		return err
	}
	return await(ctx, 4*time.Minute, func() error { return errors.Join(s.busy.caughtUp(ctx), s.real.caughtUp(ctx)) })
}

func (s *soak) follow(ctx context.Context, name, history string, profile chain.Profile, provider *fakechain.Server) (*follower, error) {
	endpoint := httptest.NewServer(provider)
	s.closers = append(s.closers, endpoint.Close)
	profile.RPCURLs = []string{endpoint.URL}
	encoded, err := json.Marshal(&profile)
	if err != nil {
		return nil, err
	}
	base := filepath.Join(s.dir, name)
	if err := os.WriteFile(base+".json", encoded, 0o600); err != nil {
		return nil, err
	}
	f := &follower{flags: []string{"--chain", base + ".json", "--db", base + ".db"}}
	if f.process, err = s.launch(ctx, name, "indexer", append([]string{"run", "--listen", "0", "--history", history}, f.flags...)...); err != nil {
		return nil, err
	}
	if f.db, err = sql.Open("sqlite", "file:"+base+".db?mode=ro&_pragma=busy_timeout(5000)"); err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() { _ = f.db.Close() }) // it only read
	return f, nil
}

func (f *follower) caughtUp(ctx context.Context) error {
	m, err := f.metrics(ctx)
	if err == nil && (m["hookline_healthy"] == 0 || m["hookline_swaps"] == 0 || m["hookline_missing_blocks"] > 0) {
		return fmt.Errorf("%s has not caught up", f.name)
	}
	return err
}

func (s *soak) shutDown() (err error) {
	for _, p := range s.processes {
		err = errors.Join(err, p.interrupt())
	}
	return err
}

func (s *soak) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}
