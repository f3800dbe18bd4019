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

// usable reports whether the index has a pin that the profile does not overrule.
func (r *record) usable() bool {
	return r.exists() && r.objection(r.pinned) == "" && (r.pinned.Unread() == nil || r.status() == Changed)
}

// baseline returns the code to compare with, if any, and the block of that reading.
func (r *record) baseline(s sighting) (*proxy.Trace, uint64) {
	// The index's pin of the same code may be wider than a first sight.
	if r.usable() && (s.first == nil || proxy.Difference(*s.first, r.pinned) == "") {
		return &r.pinned, r.trust.SeenBlock
	}
	return s.first, s.block
}

// Standing returns what the index holds on a hook, and any change that a
// server has seen since. It makes no RPC call.
func (i *Inspector) Standing(ctx context.Context, hook common.Address) (Standing, error) {
	records, err := i.recordsAndReports(ctx, hookSubject(hook))
	if err != nil {
		return Standing{}, err
	}
	r, t := records[0], records[0].trust
	return Standing{r.pin(i.memory.recall(r.key())), t.Score, Rating(t.Rating), t.TakeBps, t.GapBps, t.SellBlocked}, nil
}

// StoredPins is Standing's pin for hooks and for the profile's contracts. It makes no RPC call.
func (i *Inspector) StoredPins(ctx context.Context, addresses ...common.Address) ([]Pin, error) {
	subjects := make([]subject, len(addresses))
	for n, address := range addresses {
		subjects[n] = i.subject(address)
	}
	records, err := i.recordsAndReports(ctx, subjects...)
	pins := make([]Pin, len(records))
	for n, r := range records {
		pins[n] = r.pin(i.memory.recall(r.key()))
		if r.exists() && r.objection(r.seen) != "" {
			pins[n].Status, pins[n].Reason, pins[n].Cure = Changed, r.objection(r.seen), r.profileCure()
		}
	}
	return pins, err
}

// pin is the verdict without a fresh look at the chain.
func (r *record) pin(s sighting) Pin {
	pin := Pin{Address: r.Address, Name: r.name}
	pin.Status, pin.Reason = r.verdict(s)
	code, _ := r.baseline(s)
	if pin.Status == Changed {
		pin.Cure = r.acceptCure()
	}
	if code == nil {
		return pin
	}
	pin.PinnedCodehash = code.Root().Codehash
	if r.usable() {
		code = &r.seen
	}
	pin.Codehash, pin.Size = code.Root().Codehash, code.Root().Size
	pin.OwnCodeChanged = pin.Codehash != pin.PinnedCodehash
	pin.Proxy, pin.Implementation = code.Kind(), code.Implementation
	pin.Upgradeable, pin.Unresolved = code.Upgradeable, code.IsUnresolved()
	return pin
}

func (r *record) verdict(s sighting) (Status, string) {
	switch {
	case r.usable() && r.status() == Changed:
		return Changed, r.trust.Reason
	case r.reported(r.key(), s) != "" && (r.usable() || !r.exists() || s.change.Detail != ""):
		return Changed, r.reported(r.key(), s)
	case r.name != "":
		return Match, ""
	case !r.exists() && s.first != nil && !s.first.HasCode():
		return NoCode, reasonNoCode
	case !r.exists(), r.trust.Name != "" && r.trust.Score == nil: // a contract's pin is no pass as a hook
		return New, "the indexer has not inspected it yet"
	case s.first != nil && proxy.Difference(*s.first, r.pinned) != "":
		return Changed, proxy.Difference(*s.first, r.pinned)
	}
	return r.status(), r.trust.Reason
}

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
	if pin.Status == Changed {
		pin.Cure = r.acceptCure()
		// What the profile names, only the profile can change.
		if objection != "" || r.Codehash != (common.Hash{}) && pin.OwnCodeChanged || live.Dropped(r.Implementation) {
			pin.Cure = r.profileCure()
		}
	}
	return pin
}
