package indexer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

// Job is recurring work.
type Job struct {
	Name  string
	Every time.Duration
	// Run does some of what is due, and reports whether more is. It is never
	// called while it runs. After an error it is called at its next turn.
	Run func(context.Context) (more bool, err error)
	// Critical makes the index unhealthy while the job keeps failing.
	Critical bool
	// OneStep calls Run once a turn, for work that a live chain never runs out of.
	// Indexer.Once still finishes it.
	OneStep bool
}

// jobs lists the recurring work, each job after those that it builds on.
func (x *Indexer) jobs() []Job {
	jobs := []Job{
		{Name: "pool keys", Every: 5 * time.Second, Run: x.findKeys},
		{Name: "pool search", Every: 15 * time.Second, Run: x.searchPool},
		{Name: "tokens", Every: 5 * time.Second, Run: x.readTokens},
		{Name: ranksJob, Every: time.Second, Run: x.rank},
		{Name: "v3 pools", Every: 10 * time.Second, Run: x.findV3Pools},
		{Name: "token refresh", Every: 30 * time.Second, Run: x.rereadTokens, OneStep: true},
		{Name: "price feeds", Every: time.Minute, Run: x.readFeeds},
		{Name: "pool depths", Every: 30 * time.Second, Run: x.surveyPools},
		{Name: "holdings", Every: 10 * time.Second, Run: x.readNewHoldings},
		{Name: "holdings refresh", Every: 30 * time.Second, Run: x.refreshHoldings, OneStep: true},
		{Name: "hook ages", Every: 5 * time.Second, Run: x.dateHooks},
		{Name: "traders", Every: time.Minute, Run: x.sampleTraders},
	}
	if inspector := x.opts.Inspector; inspector != nil {
		jobs = append(jobs, Job{Name: "audit", Every: 10 * time.Second, Run: x.sampler.RunDue})
		jobs = append(jobs, inspections(inspector)...)
	}
	jobs = append(jobs, Job{Name: "age out", Every: 10 * time.Minute, Run: x.ageOut})
	return append(jobs, x.opts.Jobs...)
}

const ranksJob, tailJob = "ranks", "tail"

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
	for _, job := range append(x.jobs(), Job{Name: tailJob, Every: 10 * time.Second, Run: x.rereadTail}) {
		scheduler.Schedule(&interval{x.scaled(min(job.Every, maxFirstWait)), x.scaled(job.Every)}, x.turns(ctx, job))
	}
	scheduler.Start()
	<-ctx.Done()
	<-scheduler.Stop().Done()
}

// turns rests a failing job ever longer: one that cannot work on this endpoint
// should not eat its rate limit. A single failure is routine, and is not shown.
func (x *Indexer) turns(ctx context.Context, job Job) cron.FuncJob {
	longest := 5 * time.Minute
	if job.Critical {
		longest = maxPause
	}
	pauses, failed := growing(x.scaled(2*time.Second), x.scaled(longest)), false
	return func() {
		err := x.finish(ctx, job)
		if err == nil || errors.Is(err, errBehind) {
			failed = false
			pauses.Reset()
			return
		}
		if failed {
			x.noteFailure(ctx, job.Name, job.cause(), err)
		}
		failed = true
		pause(ctx, pauses.NextBackOff())
	}
}

func (j Job) cause() store.Cause {
	if j.Critical {
		return store.JobFailing
	}
	return ""
}

// finish runs a job until nothing is due, or it fails.
func (x *Indexer) finish(ctx context.Context, job Job) error {
	ctx = chain.WithJob(ctx, chain.Job{Name: job.Name})
	for ctx.Err() == nil {
		more, err := job.Run(ctx)
		switch {
		case ctx.Err() != nil, errors.Is(err, errReorg):
			return nil
		case err != nil:
			x.fault(job.Name, err)
			return err
		}
		if x.noteSuccess(ctx, job.Name); !more || job.OneStep {
			break
		}
	}
	return nil
}

// drain finishes each job in turn, whatever became of those before it, and leaves
// the ranks up to date.
func (x *Indexer) drain(ctx context.Context) error {
	ranks, jobs := Job{Name: ranksJob, Run: x.rankNow}, x.jobs()
	jobs[slices.IndexFunc(jobs, func(j Job) bool { return j.Name == ranksJob })] = ranks
	var failed []error
	for _, job := range append(jobs, ranks) {
		job.OneStep = false
		if err := x.finish(ctx, job); err != nil {
			x.noteFailure(ctx, job.Name, job.cause(), err)
			failed = append(failed, fmt.Errorf("the job %q failed: %w", job.Name, err))
		}
	}
	return errors.Join(append(failed, ctx.Err())...)
}
