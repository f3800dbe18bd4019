package indexer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/hookline/hookline/store"
)

// Job is recurring work.
type Job struct {
	Name  string
	Every time.Duration
	// Run does some of what is due, and reports whether more is. It is never
	// called while it runs. After an error it is called at its next turn.
	Run func(context.Context) (more bool, err error)
}

// jobs lists the recurring work, each job after those that it builds on.
func (x *Indexer) jobs() []Job {
	jobs := []Job{
		{"pool keys", 5 * time.Second, x.findKeys},
		{"pool search", 15 * time.Second, x.searchPool},
		{"tokens", 5 * time.Second, x.readTokens},
		{"ranks", time.Second, x.rank},
		{"v3 pools", 10 * time.Second, x.findV3Pools},
		{"pool depths", 30 * time.Second, x.surveyPools},
		{"hook ages", 5 * time.Second, x.dateHooks},
		{"traders", time.Minute, x.sampleTraders},
	}
	if inspector := x.opts.Inspector; inspector != nil {
		jobs = append(jobs, Job{"passports", 3 * time.Second, func(ctx context.Context) (bool, error) {
			done, err := inspector.RunDue(ctx, 25)
			return done > 0, err
		}})
	}
	jobs = append(jobs, Job{"age out", 10 * time.Minute, x.ageOut})
	return append(jobs, x.opts.Jobs...)
}

// maxFirstWait gives a rare job a turn also in a service that is often restarted.
const maxFirstWait = 15 * time.Second

// interval is a cron schedule that, unlike cron.Every, may be under a second.
type interval struct{ next, then time.Duration }

func (i *interval) Next(t time.Time) time.Time {
	t, i.next = t.Add(i.next), i.then
	return t
}

// schedule runs the jobs until ctx ends, and waits for them to stop.
func (x *Indexer) schedule(ctx context.Context) {
	scheduler := cron.New(cron.WithLogger(cron.DiscardLogger), cron.WithChain(cron.SkipIfStillRunning(cron.DiscardLogger)))
	for _, job := range append(x.jobs(), Job{"tail", 10 * time.Second, x.rereadTail}) {
		failures := 0
		scheduler.Schedule(&interval{x.scaled(min(job.Every, maxFirstWait)), x.scaled(job.Every)}, cron.FuncJob(func() {
			if x.finish(ctx, job) {
				failures = 0
			} else {
				// A job that cannot work on this endpoint should not eat its rate limit.
				failures++
				pause(ctx, x.scaled(min(time.Second<<min(failures, 10), 5*time.Minute)))
			}
		}))
	}
	scheduler.Start()
	<-ctx.Done()
	<-scheduler.Stop().Done()
}

// finish runs a job until nothing is due, and reports whether it got there.
func (x *Indexer) finish(ctx context.Context, job Job) bool {
	for more := true; more && ctx.Err() == nil; {
		var err error
		more, err = job.Run(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, errReorg) {
			x.fault(job.Name, err)
			return errors.Is(err, errBehind)
		}
	}
	return true
}

// drain finishes each job in turn, and leaves the ranks up to date.
func (x *Indexer) drain(ctx context.Context) {
	ranks := Job{Name: "ranks", Run: x.rankNow}
	for _, job := range x.jobs() {
		if job.Name == ranks.Name {
			job = ranks
		}
		x.finish(ctx, job)
	}
	x.finish(ctx, ranks)
}

// maxWarmUp bounds how long the head and the backfill wait for warmUp.
const maxWarmUp = 20 * time.Second

// warmUp makes a new index good for trading before the backfill, which takes an
// hour, competes for the rate limit. The pools that trade today are mostly old,
// so it reads the latest swaps and looks up their pools directly.
func (x *Indexer) warmUp(ctx context.Context) {
	if status, err := x.store.Status(ctx); err != nil || len(status.Coverage[store.V4Pools]) > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxWarmUp)
	defer cancel()
	for _, step := range []Job{
		{Name: "latest swaps", Run: x.readLatestSwaps},
		{Name: "pool keys", Run: x.findKeys},
		{Name: "pool search", Run: x.searchBusiestPools},
		{Name: "ranks", Run: x.rankNow},
		{Name: "v3 pools", Run: x.findV3Pools},
		{Name: "tokens", Run: x.readBusiestTokens},
	} {
		if _, err := step.Run(ctx); err != nil && ctx.Err() == nil {
			x.fault(step.Name, err)
		}
	}
}

func (x *Indexer) readLatestSwaps(ctx context.Context) (bool, error) {
	on := x.current.Load()
	gaps, head, err := x.gaps(ctx, on, store.Swaps)
	if err != nil || len(gaps) == 0 {
		return false, err
	}
	b, err := x.source(on, store.Swaps).newest(ctx, gaps[len(gaps)-1], head)
	if err != nil {
		return false, err
	}
	return false, x.commit(ctx, on, b)
}

type rankingState struct {
	// due is set by every write.
	due       atomic.Bool
	notBefore time.Time
	running   sync.Mutex
}

// rank rests ten times as long as it worked: a small index is ranked at once,
// and a large one does not spend its time on it.
func (x *Indexer) rank(ctx context.Context) (bool, error) {
	began := time.Now()
	if began.Before(x.ranking.notBefore) {
		return false, nil
	}
	defer func() { x.ranking.notBefore = time.Now().Add(10 * time.Since(began)) }()
	return x.rankNow(ctx)
}

func (x *Indexer) rankNow(ctx context.Context) (bool, error) {
	x.ranking.running.Lock()
	defer x.ranking.running.Unlock()
	if !x.ranking.due.Swap(false) {
		return false, nil
	}
	err := x.store.Rank(ctx)
	if err != nil {
		x.ranking.due.Store(true)
	}
	return false, err
}
