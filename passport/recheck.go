package passport

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/inbox"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/uniswap"
)

// Recheck compares the profile's contracts, the Stock Token beacon, these hooks
// and the code of these pools with their pins, at a block or at [chain.Latest]. A
// change that it sees holds for every process that reads the index, until the code is accepted.
//
// It takes one round trip. An address that the index has no pin for, and a pool
// that is Pending, cost more the first time: the one is read and the other probed.
// So does a pool that reads a slot which was empty, and may name a contract.
func (i *Inspector) Recheck(ctx context.Context, block uint64, hooks []common.Address, pools ...uniswap.PoolKey) (Check, error) {
	subjects := slices.Clone(i.contracts)
	for _, hook := range hooks {
		subjects = append(subjects, hookSubject(hook))
	}
	for _, pool := range pools {
		if s := hookSubject(pool.Hooks); pool.Hooks != (common.Address{}) && !slices.Contains(subjects, s) {
			subjects = append(subjects, s)
		}
	}
	records, err := i.recordsAndReports(ctx, subjects...)
	if err != nil {
		return Check{}, err
	}
	state := sync.OnceValues(func() (*evm.State, error) { return i.machine.At(ctx, block) })
	traces, err := i.baselines(ctx, state, records)
	if err != nil {
		return Check{}, err
	}
	checked, err := i.preparePools(ctx, state, pools, records, traces)
	if err != nil {
		return Check{}, err
	}
	for _, pool := range checked {
		traces = append(traces, proxy.Trace{Callees: pool.record.Own, Empty: pool.record.Empty})
	}
	verdicts, atBlock, err := proxy.Verify(ctx, i.client, block, traces)
	if err != nil {
		return Check{}, err
	}
	if err := i.probeFilled(ctx, atBlock, checked, verdicts[len(records):], records, traces); err != nil {
		return Check{}, err
	}

	check := Check{Hooks: map[common.Address]Pin{}, Pools: map[common.Hash]PoolStanding{}}
	for n, r := range records {
		if pin := i.compare(ctx, r, traces[n], verdicts[n], atBlock); r.name != "" {
			check.Contracts = append(check.Contracts, pin)
		} else {
			check.Hooks[r.Address] = pin
		}
	}
	for _, pool := range pools {
		check.Pools[pool.ID()] = PoolStanding{Verdict: Clean} // which stays for those without a hook
	}
	for n, pool := range checked {
		check.Pools[pool.key.ID()] = i.comparePool(ctx, pool, verdicts[len(records)+n].Difference, atBlock)
	}
	return check, nil
}

// baselines returns the code to compare each record with, and reads it where there is none.
func (i *Inspector) baselines(ctx context.Context, state func() (*evm.State, error), records []*record) ([]proxy.Trace, error) {
	traces := make([]proxy.Trace, len(records))
	group, ctx := errgroup.WithContext(ctx)
	for n, r := range records {
		if known, _ := r.baseline(i.memory.recall(r.key())); known != nil {
			traces[n] = *known
			continue
		}
		group.Go(func() error {
			s, err := state()
			if err != nil {
				return err
			}
			found, err := i.resolve(ctx, s, r)
			if traces[n] = found.Trace; err == nil && r.objection(found.Trace) == "" && found.Unread() == nil {
				i.memory.update(r.key(), sighting{first: &found.Trace, block: s.Header().Number})
			}
			return err
		})
	}
	return traces, group.Wait()
}

func (i *Inspector) compare(ctx context.Context, r *record, baseline proxy.Trace, live proxy.Verdict, block uint64) Pin {
	objection := r.objection(baseline)
	reason := objection
	if reason == "" && live.Difference != "" {
		reason = changedAt(live.Difference, block)
		// An endpoint that lags behind the pin shows older code, not a change to remember.
		if _, pinnedAt := r.baseline(i.memory.recall(r.key())); block >= pinnedAt {
			i.memory.update(r.key(), sighting{change: inbox.Report{Key: r.key(), Block: block, Detail: live.Difference}})
		}
	}
	seen := i.memory.recall(r.key())
	if seen.change.Detail != "" && r.status() != Changed {
		i.report(ctx, seen.change)
	}

	pin := r.pin(seen)
	pin.Codehash, pin.Size = live.Root().Codehash, live.Root().Size
	pin.OwnCodeChanged = pin.Codehash != cmp.Or(r.Codehash, baseline.Root().Codehash)
	switch {
	case pin.Status == Changed:
	case reason != "":
		pin.Status, pin.Reason = Changed, reason
	case live.Unread != nil:
		pin.Status, pin.Reason = Unread, live.Unread.Error()
	}
	return r.withCure(pin, objection != "" || r.Codehash != (common.Hash{}) && pin.OwnCodeChanged || live.Dropped(r.Implementation))
}
