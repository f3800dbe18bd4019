package passport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/store"
)

const (
	// How often a pin is compared: a profile contract's or that of a hook with
	// swaps in the last day, and any other.
	busyWatch = 15
	idleWatch = hour
	// watchBatch is how many pins one RunDue compares. Most cost no call of their own.
	watchBatch = 400

	// hooksPerHead are inspected at one block, so that none falls out of an endpoint's recent state.
	hooksPerHead          = 8
	concurrentInspections = 2
)

// runState is what RunDue carries from one call to the next.
type runState struct {
	resumed bool
	// head is the newest block, first seen at headSeen by the wall clock.
	head     common.Hash
	headSeen time.Time

	contractsDue       uint64
	sourceFailures     int
	sourcesPausedUntil uint64
}

// watchTime is chain time, run on by the wall clock while no block arrives. A
// change in the last block before a pause is thus noticed without another.
func (s *runState) watchTime(head chain.Header) uint64 {
	if head.Hash != s.head {
		s.head, s.headSeen = head.Hash, time.Now()
	}
	return head.Time + uint64(time.Since(s.headSeen)/time.Second)
}

// RunDue is the indexer's job. It compares pins with the chain, then inspects
// up to limit hooks and looks up the source of as many, busiest first. It
// returns 0 when nothing is left to do for now. Work that fails is put off, not
// due again at once.
func (i *Inspector) RunDue(ctx context.Context, limit int) (done int, err error) {
	i.runMu.Lock()
	defer i.runMu.Unlock()
	if !i.run.resumed {
		if err := errors.Join(i.inbox.Create(), i.store.ResumeWork(ctx, i.trustAge)); err != nil {
			return 0, err
		}
		i.run.resumed = true
	}
	head, err := i.header(ctx, chain.Latest)
	if err != nil {
		return 0, err
	}
	limit = max(limit, 1)

	watched, watchErr := i.runWatches(ctx, head)
	reported, reportErr := i.takeReports(ctx, head)
	watched += reported
	inspected, inspectErr := i.runInspections(ctx, head, limit)
	lookedUp, sourceErr := i.runSources(ctx, head, limit, watched+inspected == 0)
	return watched + inspected + lookedUp, cmp.Or(watchErr, reportErr, inspectErr, sourceErr)
}

// runWatches counts changes, and a full batch, after which more may be due. A
// routine comparison is always about to be due again, and does not count.
func (i *Inspector) runWatches(ctx context.Context, head chain.Header) (done int, err error) {
	now := i.run.watchTime(head)
	hooks, err := i.store.WorkDue(ctx, trust.WatchWork, now, watchBatch)
	if err != nil {
		return 0, err
	}
	var subjects []subject
	contractsDue := i.run.contractsDue <= now
	if contractsDue {
		subjects = slices.Clone(i.contracts)
	}
	next := map[common.Address]trust.Appointment{}
	for _, hook := range hooks {
		next[hook.Address] = nextWatch(hook, now)
		if s := i.subject(hook.Address); s.name == "" {
			subjects = append(subjects, s)
		}
	}
	if len(subjects)+len(next) == 0 {
		return 0, nil
	}
	if done, err = i.watch(ctx, subjects, head); err != nil {
		return done, err
	}
	if contractsDue {
		i.run.contractsDue = now + busyWatch
	}
	if len(hooks) == watchBatch {
		done++
	}
	return done, i.store.Reschedule(ctx, next)
}

// nextWatch also moves a hook that has started to trade to the busy probe schedule.
func nextWatch(hook store.Hook, now uint64) trust.Appointment {
	if hook.Activity.Swaps > 0 {
		return trust.Appointment{Work: trust.WatchWork, At: now + busyWatch, ProbeBy: now + busyProbe}
	}
	return trust.Appointment{Work: trust.WatchWork, At: now + idleWatch}
}

// watch records first sights and changes, and returns how many there were.
func (i *Inspector) watch(ctx context.Context, subjects []subject, head chain.Header) (done int, err error) {
	records, err := i.records(ctx, subjects...)
	if err != nil {
		return 0, err
	}
	var known, moved []*record
	var traces []proxy.Trace
	for _, r := range records {
		switch {
		case !r.exists() || r.supersededBy(r.seen) || r.outOfStep():
			moved = append(moved, r)
		case r.trust.SeenBlock <= head.Number: // else the endpoint lags, and shows older code
			known, traces = append(known, r), append(traces, r.seen)
		}
	}
	verdicts, _, err := proxy.Verify(ctx, i.client, head.Number, traces)
	if err != nil {
		return 0, err
	}
	var same []common.Address
	var unread error
	for n, r := range known {
		switch v := verdicts[n]; {
		case v.Difference != "", v.Unread == nil && r.seen.Unread() != nil:
			moved = append(moved, r)
		case v.Unread == nil:
			same = append(same, r.Address)
		case r.name != "": // a stranger's broken hook is no fault of ours
			unread = fmt.Errorf("check the pin of %s: %w", r.name, v.Unread)
		}
	}
	for _, r := range moved {
		found, err := i.resolve(ctx, r.subject, head.Number)
		if err != nil {
			return done, err
		}
		r.observe(found.Trace, head)
		if err := i.saveForProbe(ctx, r); err != nil && !errors.Is(err, trust.ErrPinMoved) {
			return done, err
		}
		done++
	}
	return done, cmp.Or(i.store.ConfirmPins(ctx, head.Number, same), unread)
}

// saveForProbe stores a pin at once, and makes a probe due if it is a hook's.
func (i *Inspector) saveForProbe(ctx context.Context, r *record) error {
	return i.save(ctx, r, trust.Inspection{Next: []trust.Appointment{{Work: trust.ProbeWork}}})
}

func (i *Inspector) runInspections(ctx context.Context, head chain.Header, limit int) (done int, err error) {
	hooks, err := i.store.WorkDue(ctx, trust.ProbeWork, head.Time, limit)
	if err != nil {
		return 0, err
	}
	dueAt := head.Time
	for batch := range slices.Chunk(hooks, hooksPerHead) {
		if done > 0 {
			if head, err = i.header(ctx, chain.Latest); err != nil {
				return done, err
			}
		}
		var group errgroup.Group
		group.SetLimit(concurrentInspections)
		for _, hook := range batch {
			group.Go(func() error { return i.inspectOrPostpone(ctx, hook, head, max(dueAt, head.Time)) })
		}
		done += len(batch)
		if err := group.Wait(); err != nil {
			return done, err
		}
	}
	return done, nil
}

func (i *Inspector) inspectOrPostpone(ctx context.Context, hook store.Hook, head chain.Header, now uint64) error {
	err := i.inspect(ctx, hook, head)
	if err == nil || errors.Is(err, trust.ErrPinMoved) {
		return nil // whoever moved the pin has scheduled it
	}
	retry := trust.Appointment{Work: trust.ProbeWork, At: now + minute, Retry: true}
	if errors.Is(err, errBehind) {
		err = nil
	}
	return cmp.Or(err, ctx.Err(), i.store.Reschedule(ctx, map[common.Address]trust.Appointment{hook.Address: retry}))
}
