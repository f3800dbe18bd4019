package indexer

import (
	"context"
	"errors"
	"time"

	"github.com/robfig/cron/v3"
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
