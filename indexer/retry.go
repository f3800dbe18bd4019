package indexer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

// mode says whether the indexer is a service, which never gives up.
type mode bool

const (
	forever       mode = true
	untilCaughtUp mode = false
)

const (
	// Once gives up when failures have kept the index from getting further for
	// this long. At a scaled pace it still tries minTries times.
	patience = 30 * time.Second
	minTries = 4

	maxPause = 30 * time.Second
)

// errReorg ends work that was read from a branch which the chain has left.
var errReorg = errors.New("the chain reorganised")

// persist repeats a step until it succeeds, pausing longer each time. The chain
// client has retried already: what arrives here is an outage or a full disk.
func (x *Indexer) persist(ctx context.Context, m mode, job chain.Job, step func(context.Context) error) error {
	ctx = chain.WithJob(ctx, job)
	longest := x.scaled(maxPause)
	if m == untilCaughtUp {
		longest = x.scaled(patience) / 10
	}
	var stuck streak
	pauses := growing(min(x.opts.Poll, longest), longest)
	for tries := 1; ; tries++ {
		err := step(ctx)
		switch {
		case err == nil:
			x.noteSuccess(ctx, job.Name)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, chain.ErrWrongChain):
			return err
		case errors.Is(err, errReorg):
			continue
		}
		status, _ := x.store.Status(ctx) // an index that cannot be read gets no further
		if stuck.add(frontier(status)); stuck.failures == 1 {
			pauses.Reset()
		}
		// One failure is routine behind a load balancer.
		if job == headJob && tries > 1 {
			x.noteFailure(ctx, job.Name, headCause(err), err)
		} else if stuck.failures > 1 {
			x.noteFailure(ctx, job.Name, "", err)
		}
		if m == untilCaughtUp && x.hopeless(stuck) {
			return err
		}
		x.fault(job.Name, err)
		pause(ctx, pauses.NextBackOff())
	}
}

// growing gives pauses that double.
func growing(first, longest time.Duration) backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 2, MaxInterval: longest}
}

// frontier is the newest block that each stream lacks. Only its moving counts as
// progress: other commits go on while a range fails.
func frontier(status store.Status) map[store.Stream]uint64 {
	newest := map[store.Stream]uint64{}
	for _, stream := range store.LogStreams {
		if missing := status.Missing(stream); len(missing) > 0 {
			newest[stream] = missing[len(missing)-1].To
		}
	}
	return newest
}

// streak is the failures in a row at one frontier.
type streak struct {
	at       map[store.Stream]uint64
	since    time.Time
	failures int
}

func (s *streak) add(at map[store.Stream]uint64) {
	if s.failures == 0 || !maps.Equal(at, s.at) {
		*s = streak{at: at, since: time.Now()}
	}
	s.failures++
}

// hopeless does not wait for endpoints that have never answered: the likely cause
// is a wrong URL.
func (x *Indexer) hopeless(s streak) bool {
	answered := slices.ContainsFunc(x.client.Stats(), func(e chain.EndpointStats) bool { return e.Requests > e.Errors })
	lasted := time.Since(s.since)
	return lasted > patience || s.failures >= minTries && (!answered || lasted > x.scaled(patience))
}

func (x *Indexer) fault(step string, err error) {
	if errors.Is(err, errBehind) {
		x.log.Debug("waiting for the endpoint", "reason", err) // routine behind a load balancer
		return
	}
	x.faults.Add(1)
	x.log.Warn("step failed", "step", step, "error", err)
}

// pause reports whether ctx is still alive afterwards.
func pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
	return ctx.Err() == nil
}
