// Package indexer follows Uniswap's logs into the index.
//
// It reads the head first and then works backwards: pools to the profile's start
// block, swaps as far as the kept history. The newest blocks are provisional and
// are read again once they have aged, because a node that lags answers with too
// few logs and no error. Recurring jobs add what logs do not tell: token names,
// pool depths and holdings, ranks, and through a passport.Inspector, pins and passports.
package indexer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm/lookup"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/passport/audit"
	"github.com/hookline/hookline/store"
)

const (
	// KeepAll is the Options.History that never lets a swap age out.
	KeepAll time.Duration = -1
	// MinHistory is the shortest history. A reorg subtracts raw swaps from the
	// rollups, so they must outlast the quarter of an hour that finality takes.
	MinHistory = 30 * time.Minute

	// defaultPoll leaves the jobs room under five calls a second: a poll takes three.
	defaultPoll = 800 * time.Millisecond
)

// Options configure an Indexer. The zero value indexes without passports.
type Options struct {
	// History is how far back swaps are fetched and kept. Zero keeps what the
	// index remembers, which is two days for a new one.
	History time.Duration
	// Inspector, if set, pins code and writes passports. Fills are then audited too.
	Inspector *passport.Inspector
	// Archive, if set, is called every ten minutes to copy the index's swaps
	// elsewhere. None ages out until a call that could see it has succeeded.
	Archive func(context.Context) error
	// Jobs run beside the indexer's own.
	Jobs []Job
	// Poll is the time between looks at the head. Every other interval scales
	// with it, so that a test can make them all short.
	Poll time.Duration
	// Logger hears of faults and reorgs. Nil discards them.
	Logger *slog.Logger
}

// Indexer moves one index toward one chain.
type Indexer struct {
	// client follows the head. background does all else, and gives way to it.
	client, background *chain.Client
	profile            *chain.Profile
	store              ingest.Index
	lookup             lookup.Chain
	sampler            *audit.Sampler
	opts               Options
	log                *slog.Logger

	committer
	lists    addressLists
	tail     tailState
	ranking  rankingState
	v3Asked  v3Asked
	failures failures

	// following is false while Once finishes its jobs.
	following atomic.Bool

	logs, reorgs, faults atomic.Uint64
}

// New makes an indexer, without touching the chain or the index.
func New(c *chain.Client, p *chain.Profile, s *store.Store, opts Options) (*Indexer, error) {
	if opts.History != 0 && opts.History != KeepAll && opts.History < MinHistory {
		return nil, fmt.Errorf("a history of %s is too short: the least is %s", opts.History, MinHistory)
	}
	opts.Poll = cmp.Or(opts.Poll, defaultPoll)
	x := &Indexer{client: c, background: c.Background(), profile: p, store: ingest.Into(s), opts: opts}
	x.log = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	x.sampler = audit.NewSampler(audit.New(x.background, p), s)
	x.lookup = lookup.Chain{Client: x.background, Contracts: p.Contracts}
	x.lists.store, x.lists.perFilter = x.store, addressesPerFilter
	x.current.Store(x.newBranch())
	x.failures.listed = map[string]bool{}
	x.ranking.due.Store(true)
	return x, nil
}

// Stats counts what an indexer has done since it was made.
type Stats struct {
	// Logs counts those committed, also when read for a second time.
	Logs uint64
	// Faults counts failed steps, each of which is tried again.
	Reorgs, Faults uint64
}

// Stats may be called while the indexer runs.
func (x *Indexer) Stats() Stats {
	return Stats{Logs: x.logs.Load(), Reorgs: x.reorgs.Load(), Faults: x.faults.Load()}
}

// Run follows the chain until ctx ends, and then returns nil. It outlasts any
// fault of an endpoint or of the disk. It returns an error only if another
// indexer holds the index, its files are deleted, or an endpoint serves another chain.
func (x *Indexer) Run(ctx context.Context) error {
	err := x.claimed(ctx, func(ctx context.Context) error { return x.serve(ctx, forever) })
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Once catches up with the chain, runs every job until nothing is due, and
// returns. It fails if it cannot catch up, or if a job fails.
func (x *Indexer) Once(ctx context.Context) error {
	return x.claimed(ctx, func(ctx context.Context) error {
		if err := x.catchUp(ctx); err != nil {
			return fmt.Errorf("could not catch up: %w", err)
		}
		return x.drain(ctx)
	})
}

// catchUp goes by what the index holds in the end: a reorg, or a step at the head
// that was cut short, may open a gap behind the backfill.
func (x *Indexer) catchUp(ctx context.Context) error {
	var stuck streak
	for {
		on := x.current.Load()
		if err := x.serve(ctx, untilCaughtUp); err != nil {
			return err
		}
		if err := x.persist(ctx, untilCaughtUp, chain.Job{Name: tailJob}, x.rereadAll); err != nil {
			return err
		}
		status, err := x.store.Status(ctx)
		if err != nil || on == x.current.Load() && len(frontier(status)) == 0 {
			return err
		}
		if stuck.add(frontier(status)); stuck.failures > minTries && len(stuck.at) > 0 {
			return fmt.Errorf("blocks stay unread, of which the newest are %v", stuck.at)
		}
	}
}

func (x *Indexer) claimed(ctx context.Context, work func(context.Context) error) (err error) {
	release, err := x.store.Claim()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, release()) }()
	if x.opts.History != 0 {
		if err := x.store.SetHistory(ctx, max(0, x.opts.History)); err != nil {
			return err
		}
	}
	if err := x.store.Begin(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	watching, stop := context.WithCancel(ctx)
	group.Go(func() error { return x.watch(watching) })
	group.Go(func() error { defer stop(); return work(ctx) })
	return group.Wait()
}

// serve runs the head, the backfill and the jobs side by side.
func (x *Indexer) serve(ctx context.Context, m mode) error {
	x.following.Store(true)
	defer x.following.Store(false)
	if err := x.persist(ctx, m, headJob, x.start); err != nil {
		return err
	}
	x.warmUp(ctx)

	group, ctx := errgroup.WithContext(ctx)
	sidework, stop := context.WithCancel(ctx)
	group.Go(func() error { return x.follow(sidework) })
	group.Go(func() error { x.schedule(sidework); return nil })
	group.Go(func() error { defer stop(); return x.backfill(ctx, m) })
	return group.Wait()
}

// scaled is a usual interval at this indexer's pace.
func (x *Indexer) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * float64(x.opts.Poll) / float64(defaultPoll))
}
