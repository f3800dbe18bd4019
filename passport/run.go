package passport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
)

// How often a hook is probed, and a pool beyond the few that speak for its hook.
const (
	tradingProbe = hour    // with a swap in the last day
	idleProbe    = day     // without, but pinned or about to be
	dormantProbe = 7 * day // neither
	poolProbe    = 6 * hour
)

const (
	// newBlocks is how long a hook or a pool counts as new: ten minutes of this chain.
	newBlocks = 6000
	// batchPools bounds the pools of one RunProbes. They share their requests, so more
	// cost less each, but all must end while the endpoint has their block's state.
	batchPools = 200
)

// resume prepares the index for this process's jobs, once.
func (i *Inspector) resume(ctx context.Context) error {
	i.jobsMu.Lock()
	defer i.jobsMu.Unlock()
	if i.resumed {
		return nil
	}
	err := errors.Join(i.inbox.Create(), i.store.ResumeWork(ctx, i.trustAge))
	i.resumed = err == nil
	return err
}

// RunProbes is an indexer's job: it inspects one batch of the hooks and pools that
// are due, all at one block, and reports whether more may be. It fails if any of
// them could not be inspected.
func (i *Inspector) RunProbes(ctx context.Context) (more bool, err error) {
	return i.runProbes(ctx, false)
}

// RunUrgentProbes is RunProbes for new hooks and pools alone, and for hooks that
// something has happened to. As a job of its own it waits for no batch to end.
func (i *Inspector) RunUrgentProbes(ctx context.Context) (more bool, err error) {
	return i.runProbes(ctx, true)
}

func (i *Inspector) runProbes(ctx context.Context, urgent bool) (more bool, err error) {
	if err := i.resume(ctx); err != nil {
		return false, err
	}
	// CheckPins keeps the clock fresh, so finding that nothing is due takes no request.
	head, now := i.clock.latest()
	if now == 0 {
		if head, err = i.header(ctx, chain.Latest); err != nil {
			return false, err
		}
		now = i.clock.now(head)
	}
	visits, release, err := i.claim(ctx, trust.Deadlines{
		Now: now, NewAfter: head.Number - min(head.Number, newBlocks), UrgentOnly: urgent,
		PoolEvery:   poolProbe + now - head.Time, // verdicts age by the chain's clock, which may stand still
		TradingHook: 20 * minute, Pool: hour, IdleHook: day,
	})
	if err != nil || len(visits) == 0 {
		return false, err
	}
	defer release()
	state, err := i.machine.At(ctx, chain.Latest)
	if err != nil {
		return false, err
	}
	now = i.clock.now(state.Header())

	failures := make([]error, len(visits))
	var group sync.WaitGroup
	for n, v := range visits {
		group.Go(func() { failures[n] = i.inspect(ctx, state, *v, now) })
	}
	group.Wait()
	return i.postponeFailures(ctx, visits, failures, now)
}

// claim takes a batch of what is due, apart from the hooks that the other job has in hand.
func (i *Inspector) claim(ctx context.Context, d trust.Deadlines) (visits []*visit, release func(), err error) {
	i.jobsMu.Lock()
	defer i.jobsMu.Unlock()
	tasks, err := i.store.ProbesDue(ctx, d, 2*batchPools)
	visits = plan(slices.DeleteFunc(tasks, func(t trust.Task) bool { return i.claimed[t.Address] }))
	for _, v := range visits {
		i.claimed[v.hook.Address] = true
	}
	return visits, func() {
		i.jobsMu.Lock()
		defer i.jobsMu.Unlock()
		for _, v := range visits {
			delete(i.claimed, v.hook.Address)
		}
	}, err
}

// plan groups tasks by hook, as many as fit in a batch.
func plan(tasks []trust.Task) (visits []*visit) {
	pools := 0
	for _, task := range tasks {
		n := slices.IndexFunc(visits, func(v *visit) bool { return v.hook.Address == task.Address })
		if n < 0 {
			n, visits = len(visits), append(visits, &visit{hook: task.Hook})
		}
		v := visits[n]
		if task.Pool != (common.Hash{}) {
			v.pools, pools = append(v.pools, task.Pool), pools+1
		}
		// Where every pool speaks for the hook, news of one is news of the hook.
		if !v.whole && (task.Pool == common.Hash{} || task.Pools <= leadPools) {
			v.whole, pools = true, pools+min(task.Pools, leadPools)
		}
		if pools >= batchPools {
			break
		}
	}
	return visits
}

// postponeFailures puts off a hook that fails where others pass, so that it holds
// up nobody. If all fail the endpoint is at fault, and all stay due.
func (i *Inspector) postponeFailures(ctx context.Context, visits []*visit, failures []error, now uint64) (more bool, err error) {
	next := map[common.Address]trust.Due{}
	for n, failure := range failures {
		switch {
		case failure == nil, errors.Is(failure, trust.ErrPinMoved): // which leaves it due
			more = true
			continue
		case !errors.Is(failure, errBehind) && err == nil:
			err = fmt.Errorf("inspect %s: %w", text.Hex(visits[n].hook.Address), failure)
		}
		next[visits[n].hook.Address] = trust.Due{Work: trust.ProbeWork, At: now + minute, Retry: true}
	}
	if more && len(next) > 0 {
		err = cmp.Or(err, i.store.Reschedule(ctx, next))
	}
	return more, err
}

func nextProbe(hook trust.Hook, trusted bool, now uint64) trust.Due {
	wait := uint64(dormantProbe)
	if hook.Trading {
		wait = tradingProbe
	} else if trusted {
		wait = idleProbe
	}
	return trust.Due{Work: trust.ProbeWork, At: now + wait}
}
