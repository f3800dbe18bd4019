package indexer

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/chain"
)

// mode says whether the indexer is a service, which never gives up.
type mode bool

const (
	forever       mode = true
	untilCaughtUp mode = false
)

const (
	// maxFailures is how often in a row a step of Once may fail without progress.
	maxFailures = 4
	maxPause    = 30 * time.Second
)

// errReorg ends work that was read from a branch which the chain has left.
var errReorg = errors.New("the chain reorganised")

// persist repeats a step until it succeeds, pausing longer each time. The chain
// client has retried already: what arrives here is an outage or a full disk.
func (x *Indexer) persist(ctx context.Context, m mode, name string, step func(context.Context) error) error {
	for failures := 0; ; {
		commits := x.commits.Load()
		err := step(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, chain.ErrWrongChain):
			return err
		case errors.Is(err, errReorg):
			continue
		case x.commits.Load() != commits:
			failures = 0
		}
		if failures++; failures >= maxFailures && m == untilCaughtUp {
			return err
		}
		x.fault(name, err)
		pause(ctx, min(x.opts.Poll<<min(failures-1, 10), x.scaled(maxPause)))
	}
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
