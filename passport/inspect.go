package passport

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/probe"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/store"
)

const (
	// leadPools is how many of a hook's busiest pools speak for it.
	leadPools = 8
	// witnessPools of each verdict join them, so that the hook is judged by all its kinds of pool.
	witnessPools = 2
	// deepPools get the checks of the owner and of liquidity, while none is known to trade.
	deepPools = 2
	// probeLimit ends a batch while the official endpoint still has its block's state.
	probeLimit = 5 * time.Minute
)

var errBehind = errors.New("the endpoint is behind the index")

// visit is the work on one hook at one block.
type visit struct {
	hook trust.Hook
	// whole is false if only some pools are due, and the passport is not.
	whole bool
	pools []common.Hash
}

// reading is what a visit found on the chain.
type reading struct {
	visit
	head         chain.Header
	code         proxy.Resolution
	owner, admin *controller
	// indexed and probes run in parallel.
	indexed []store.Pool
	probes  []probed
	worse   []trust.WorseFill
}

// inspect reads a hook's code, probes its pools and stores what follows from that.
func (i *Inspector) inspect(ctx context.Context, state *evm.State, v visit, now uint64) error {
	r, err := i.record(ctx, i.subject(v.hook.Address))
	if err != nil {
		return err
	}
	// At an older block the hook may have older code or none, which would later read as a change.
	if state.Header().Number < max(v.hook.FirstBlock, r.trust.SeenBlock) {
		return errBehind
	}
	code, err := i.resolve(ctx, state, r)
	if err != nil {
		return err
	}
	found, err := i.read(ctx, state, v, code)
	if err != nil {
		return err
	}
	// The probes took a while, and the pin may have been saved since.
	if r, err = i.record(ctx, r.subject); err != nil {
		return err
	}
	if found.head.Number < r.trust.SeenBlock {
		return trust.ErrPinMoved
	}
	pools, err := i.poolRecords(ctx, found.poolIDs()...)
	if err != nil {
		return err
	}
	r.observe(code.Trace, found.head)
	return i.conclude(ctx, r, pools, found, now)
}

func (found reading) poolIDs() (ids []common.Hash) {
	for _, pool := range found.indexed {
		ids = append(ids, pool.ID())
	}
	return ids
}

// read does all of a visit's work on the chain.
func (i *Inspector) read(ctx context.Context, state *evm.State, v visit, code proxy.Resolution) (found reading, err error) {
	found = reading{visit: v, head: state.Header(), code: code}
	if found.worse, err = i.store.WorseFills(ctx, v.hook.Address, memoryStart(found.head)); err != nil {
		return found, err
	}
	if found.indexed, err = i.poolsOf(ctx, v, found.worse, found.head); err != nil {
		return found, err
	}
	records, err := i.poolRecords(ctx, found.poolIDs()...)
	if err != nil {
		return found, err
	}
	found.probes = make([]probed, len(found.indexed))
	deep := slices.IndexFunc(found.indexed, func(p store.Pool) bool { return records[p.ID()].tradable() })
	group, ctx := errgroup.WithContext(ctx)
	for n, pool := range found.indexed {
		if why := whyNoProbe(code.Trace); why != "" {
			found.probes[n].Pool = probe.Pool{Key: pool.Key, Verdict: probe.Unknown, Detail: why}
			continue
		}
		isDeep := v.whole && (n == deep || deep < 0 && n < deepPools)
		group.Go(func() (err error) {
			target := probe.Target{Key: pool.Key, Owner: isDeep, Liquidity: isDeep}
			found.probes[n], err = i.probePool(ctx, state, code.Trace, target, records[pool.ID()].Own, probeLimit)
			return err
		})
	}
	if code.HasCode() {
		group.Go(func() (err error) {
			found.owner, found.admin, err = controllers(ctx, state.Fork(), staticEvidence(code, state.Header()))
			return err
		})
	}
	err = group.Wait()
	return found, err
}

func whyNoProbe(code proxy.Trace) string {
	if !code.HasCode() {
		return "nothing is deployed at the hook's address"
	}
	if err := code.Unread(); err != nil {
		return err.Error()
	}
	return ""
}

// poolsOf returns the pools to probe, the busiest first.
func (i *Inspector) poolsOf(ctx context.Context, v visit, worse []trust.WorseFill, head chain.Header) (pools []store.Pool, err error) {
	ids := v.pools
	if v.whole {
		if pools, _, err = i.store.Pools(ctx, store.PoolFilter{Hook: &v.hook.Address, Limit: listedPools}); err != nil {
			return nil, err
		}
		slices.SortStableFunc(pools, func(a, b store.Pool) int {
			return slices.Compare([]int64{b.RecentSwaps, b.Swaps, b.Positions}, []int64{a.RecentSwaps, a.Swaps, a.Positions})
		})
		witnesses, witnessErr := i.store.LatestPools(ctx, v.hook.Address, witnessPools, string(Clean), string(Restricted), string(Cheats))
		audited, auditErr := i.store.PoolsOutOfStep(ctx, v.hook.Address, memoryStart(head))
		if err := cmp.Or(witnessErr, auditErr); err != nil {
			return nil, err
		}
		pools, ids = pools[:min(len(pools), leadPools)], slices.Concat(ids, witnesses, audited)
		for _, fill := range worse[:min(len(worse), witnessPools)] {
			ids = append(ids, fill.Pool)
		}
	}
	for _, id := range ids {
		if slices.ContainsFunc(pools, func(p store.Pool) bool { return p.ID() == id }) {
			continue
		}
		pool, found, err := i.store.Pool(ctx, id)
		if err != nil {
			return nil, err
		}
		if found { // a reorg may have taken it
			pools = append(pools, pool)
		}
	}
	// A pool that the endpoint does not have yet stays due.
	pools = slices.DeleteFunc(pools, func(p store.Pool) bool { return p.CreatedBlock > head.Number })
	if len(pools) == 0 && !v.whole {
		return nil, errBehind
	}
	return pools, nil
}

// resolve reads the code that an address runs, and what stands in the places of its pin's callees.
func (i *Inspector) resolve(ctx context.Context, state *evm.State, r *record) (found proxy.Resolution, err error) {
	s := i.subject(r.Address)
	if s.name == StockTokenBeacon {
		return proxy.ResolveBeacon(ctx, state, s.Address)
	}
	if found, err = proxy.Resolve(ctx, state, s.Address); err != nil {
		return found, err
	}
	// Under other code the same slots may mean anything.
	if r.exists() && (found.Fingerprint() == r.seen.Fingerprint() || found.Unread() != nil) {
		found.Upgradeable = found.Upgradeable || r.seen.Upgradeable
		if found.Callees, err = r.seen.Callees.Reread(ctx, state); err != nil {
			return found, err
		}
	}
	if s.isToken() && found.HasCode() {
		traced, err := proxy.TokenCallees(ctx, state, found.Trace, i.profile.Contracts.PoolManager.Address)
		found.Callees = append(found.Callees, traced.Without(found.Callees)...)
		return found, err
	}
	return found, nil
}
