package passport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/proxy"
)

const (
	// How often a pin is compared: a profile contract's or that of a hook or pool
	// with a swap in the last day, and any other.
	tradingCheck = 15
	idleCheck    = hour
	// checkBatch is how many hooks, and how many pools, one CheckPins compares.
	// A thousand of their reads share a call.
	checkBatch = 2500
	// concurrentResolves bounds the memory when many pins move at once.
	concurrentResolves = 200
)

// CheckPins is an indexer's job: it compares the pins that are due with the chain,
// takes in the changes that servers have reported, and says whether more is due.
func (i *Inspector) CheckPins(ctx context.Context) (more bool, err error) {
	if err := i.resume(ctx); err != nil {
		return false, err
	}
	head, err := i.header(ctx, chain.Latest)
	if err != nil {
		return false, err
	}
	now := i.clock.now(head)
	moreHooks, hookErr := i.checkHooks(ctx, head, now)
	morePools, poolErr := i.checkPoolCode(ctx, head, now)
	return moreHooks || morePools, cmp.Or(hookErr, poolErr, i.takeReports(ctx, head))
}

// nextTick is the next multiple of tradingCheck, so that all checks of one period share their calls.
func nextTick(now uint64) uint64 { return now - now%tradingCheck + tradingCheck }

// nextCheck also moves a hook that has started to trade to the hourly probes.
func nextCheck(hook trust.Hook, now uint64) trust.Due {
	if hook.Trading {
		return trust.Due{Work: trust.CheckWork, At: nextTick(now), ProbeBy: now + tradingProbe}
	}
	return trust.Due{Work: trust.CheckWork, At: nextTick(now) + idleCheck - tradingCheck}
}

func (i *Inspector) checkHooks(ctx context.Context, head chain.Header, now uint64) (more bool, err error) {
	hooks, err := i.store.ChecksDue(ctx, now, nextTick(now), checkBatch)
	if err != nil {
		return false, err
	}
	var subjects []subject
	if i.contractsDue <= now {
		subjects = slices.Clone(i.contracts)
	}
	next := map[common.Address]trust.Due{}
	for _, hook := range hooks {
		next[hook.Address] = nextCheck(hook, now)
		if s := i.subject(hook.Address); s.name == "" {
			subjects = append(subjects, s)
		}
	}
	if len(subjects)+len(next) == 0 {
		return false, nil
	}
	records, err := i.records(ctx, subjects...)
	if err != nil {
		return false, err
	}
	retrace := i.contractsDue <= now && i.tokensDue <= now
	moved, unread, err := i.findMoved(ctx, records, head, retrace)
	if err != nil {
		return false, err
	}
	if err := cmp.Or(i.observeAll(ctx, moved, head), i.store.Reschedule(ctx, next), unread); err != nil {
		return false, err
	}
	if i.contractsDue <= now {
		i.contractsDue = nextTick(now)
	}
	if retrace {
		i.tokensDue = now + idleCheck
	}
	return len(hooks) == checkBatch, nil
}

// findMoved confirms the pins that stand, and returns those whose code must be
// read in full. unread names a profile contract that could not be checked.
func (i *Inspector) findMoved(ctx context.Context, records []*record, head chain.Header, retrace bool) (moved []*record, unread, err error) {
	var known []*record
	var traces []proxy.Trace
	for _, r := range records {
		switch {
		case r.trust.SeenBlock > head.Number: // the endpoint lags, and shows older code
		case !r.exists() || r.supersededBy(r.seen) || r.outOfStep():
			moved = append(moved, r)
		default:
			known, traces = append(known, r), append(traces, r.seen)
		}
	}
	verdicts, _, err := proxy.Verify(ctx, i.client, head.Number, traces)
	if err != nil {
		return nil, nil, err
	}
	var same []common.Address
	for n, r := range known {
		switch v := verdicts[n]; {
		case v.Difference != "", v.Unread == nil && (r.seen.Unread() != nil || retrace && r.isToken()):
			moved = append(moved, r)
		case v.Unread == nil:
			same = append(same, r.Address)
		case r.name != "": // a stranger's broken hook is no fault of ours
			unread = fmt.Errorf("check the pin of %s: %w", r.name, v.Unread)
		}
	}
	return moved, unread, i.store.ConfirmPins(ctx, head.Number, same)
}

// observeAll reads the code of pins anew, and stores it.
func (i *Inspector) observeAll(ctx context.Context, records []*record, head chain.Header) error {
	if len(records) == 0 {
		return nil
	}
	state, err := i.machine.At(ctx, head.Number)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(concurrentResolves)
	for _, r := range records {
		group.Go(func() error {
			found, err := i.resolve(ctx, state, r)
			if err != nil {
				return err
			}
			r.observe(found.Trace, head)
			return ignoreMoved(i.saveForProbe(ctx, r))
		})
	}
	return group.Wait()
}

// ignoreMoved is for a finding that the next round makes again.
func ignoreMoved(err error) error {
	if errors.Is(err, trust.ErrPinMoved) {
		return nil
	}
	return err
}

// saveForProbe stores a pin at once, and makes a probe due if it is a hook's.
func (i *Inspector) saveForProbe(ctx context.Context, r *record) error {
	return i.save(ctx, r, trust.Inspection{Next: []trust.Due{{Work: trust.ProbeWork}}})
}

// checkPoolCode compares the contracts that price one pool alone.
func (i *Inspector) checkPoolCode(ctx context.Context, head chain.Header, now uint64) (more bool, err error) {
	rows, err := i.store.PoolChecksDue(ctx, now, checkBatch)
	if err != nil || len(rows) == 0 {
		return false, err
	}
	pools, traces := make([]*poolRecord, len(rows)), make([]proxy.Trace, len(rows))
	for n, row := range rows {
		if pools[n], err = decodePool(row); err != nil {
			return false, err
		}
		traces[n].Callees = pools[n].Own
	}
	verdicts, _, err := proxy.Verify(ctx, i.client, head.Number, traces)
	if err != nil {
		return false, err
	}
	next := map[common.Hash]uint64{}
	for n, pool := range pools {
		if difference := verdicts[n].Difference; difference == "" || head.Number < pool.row.Block {
			next[pool.row.Pool] = pool.nextCheck(now)
		} else if err := ignoreMoved(i.changePool(ctx, pool.row.Hook, pool.row.Pool, difference, head, pool)); err != nil {
			return false, err
		}
	}
	return len(rows) == checkBatch, i.store.ReschedulePoolChecks(ctx, next)
}
