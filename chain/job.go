package chain

import (
	"context"
	"time"

	"github.com/hookline/hookline/chain/internal/adapt"
	"github.com/hookline/hookline/chain/internal/refusal"
)

// Job is recurring work whose requests are counted together, and paced under an
// endpoint's rate limit. Jobs share four fifths of the limit equally, by units.
// An endpoint without a limit paces nothing.
type Job struct {
	// Name is one of a few fixed words, such as "backfill".
	Name string
	// Share is the most of the limit that the job may take, such as 0.2. Zero is any.
	Share float64
	// Urgent puts the job before all that are not.
	Urgent bool
}

type jobKey struct{}

// WithJob returns a context whose requests belong to a job, through any client.
func WithJob(ctx context.Context, job Job) context.Context {
	return context.WithValue(ctx, jobKey{}, job)
}

// jobOf says whose request this is. Only a foreground call outside any job is
// not paced, since somebody is waiting for it.
func (c *Client) jobOf(ctx context.Context) (job Job, paced bool) {
	if job, ok := ctx.Value(jobKey{}).(Job); ok {
		return job, true
	}
	if c.background {
		return Job{Name: "background"}, true
	}
	return Job{Name: "foreground"}, false
}

// JobStats counts a job's traffic to all endpoints.
type JobStats struct {
	Requests uint64
	// Units counts 1 for a request and 0.6 for each further call of a batch, as the official endpoint does.
	Units float64
}

// JobStats reports the traffic by job. Requests outside any job stand under
// "foreground" or "background".
func (c *Client) JobStats() map[string]JobStats {
	all := map[string]JobStats{}
	for _, e := range c.endpoints {
		e.locked(func() {
			for name, s := range e.jobs {
				all[name] = all[name].plus(s)
			}
		})
	}
	return all
}

func (s JobStats) plus(other JobStats) JobStats {
	return JobStats{s.Requests + other.Requests, s.Units + other.Units}
}

// awaitTurn holds a request back until the endpoint has room for it. Call done when it is over.
func (l link) awaitTurn(ctx context.Context, calls int) (done func(), f *fault) {
	job, paced := l.client.jobOf(ctx)
	units := adapt.Units(calls)
	if paced {
		ticket := &adapt.Ticket{Job: job.Name, Urgent: job.Urgent, Share: job.Share, Units: units}
		l.locked(func() { l.queue.Join(ticket) })
		done = func() { l.locked(func() { l.queue.Leave(ticket); l.wakeQueue() }) }
		if f := l.awaitAdmission(ctx, ticket); f != nil {
			done()
			return nil, f
		}
	} else {
		if f := l.acquire(ctx, l.foregroundSlots); f != nil {
			return nil, f
		}
		l.locked(func() { l.queue.Charge(time.Now(), units) })
		done = func() { <-l.foregroundSlots }
	}
	l.locked(func() { l.jobs[job.Name] = l.jobs[job.Name].plus(JobStats{1, units}) })
	return done, nil
}

func (l link) awaitAdmission(ctx context.Context, ticket *adapt.Ticket) *fault {
	expired := l.expiry()
	for ctx.Err() == nil {
		var admitted bool
		var wait time.Duration
		var moved <-chan struct{}
		l.locked(func() {
			// A throttle may have come meanwhile. A foreground client does not
			// sit one out here, since it must report the failure in good time.
			if wait = l.restLeft(true); wait == 0 || !l.client.background {
				admitted, wait = l.queue.Admit(time.Now(), ticket)
			}
			if moved = l.queueMoved; admitted {
				l.wakeQueue()
			}
		})
		if admitted {
			return nil
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-due:
		case <-moved:
		case <-ctx.Done():
		case <-expired:
			return l.fault(refusal.Throttle, "had no room for the request in %s", l.timeout.Round(10*time.Millisecond))
		}
	}
	return l.fault(refusal.Unreachable, "%v", ctx.Err())
}

// wakeQueue has every waiting request look again. The lock must be held.
func (e *endpoint) wakeQueue() {
	close(e.queueMoved)
	e.queueMoved = make(chan struct{})
}
