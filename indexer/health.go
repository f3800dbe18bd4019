package indexer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

// failures mirrors the index's list of failing jobs, so that work which goes well writes nothing.
type failures struct {
	mu     sync.Mutex
	listed map[string]bool
}

// noteFailure shows a job as failing wherever the index's health is shown.
func (x *Indexer) noteFailure(ctx context.Context, job string, cause store.Cause, err error) {
	x.failures.mu.Lock()
	defer x.failures.mu.Unlock()
	// If this cannot be written, neither can the heartbeat, and readers go by that.
	if x.store.SetFailure(ctx, job, cause, err) == nil {
		x.failures.listed[job] = true
	}
}

func (x *Indexer) noteSuccess(ctx context.Context, job string) {
	x.failures.mu.Lock()
	defer x.failures.mu.Unlock()
	if x.failures.listed[job] && x.store.ClearFailure(ctx, job) == nil {
		delete(x.failures.listed, job)
	}
}

// headCause says whose fault it is that the head was not reached.
func headCause(err error) store.Cause {
	switch {
	case errors.Is(err, chain.ErrStuck), errors.Is(err, errBehind):
		return store.EndpointStuck
	case errors.As(err, new(interface{ Code() int })): // SQLite's
		return store.JobFailing
	}
	return store.EndpointFailing
}

// watch beats while the head is followed. It returns an error once the index's files
// are gone: to go on would read the whole chain again and again, for nobody.
func (x *Indexer) watch(ctx context.Context) error {
	for beat := time.Now(); pause(ctx, x.opts.Poll/4); {
		if err := x.store.CheckFiles(); err != nil {
			// This saves what a deleted log held. Without the index there is nothing to save.
			_ = x.store.TruncateWAL(ctx)
			return fmt.Errorf("%w: start the indexer again, and stop it before deleting or restoring its files", err)
		}
		if x.following.Load() && time.Since(beat) >= store.Heartbeat {
			if beat = time.Now(); x.store.Beat(ctx) != nil {
				x.log.Debug("the heartbeat could not be written")
			}
		}
	}
	return nil
}
