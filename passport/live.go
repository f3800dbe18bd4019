package passport

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/inbox"
	"github.com/hookline/hookline/passport/internal/probe"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/uniswap"
)

const (
	// maxLiveProbes bounds the probes of one Recheck. The pools beyond them stay Unknown until the next.
	maxLiveProbes = 24
	// liveLimit is how long a quote waits for them.
	liveLimit = 20 * time.Second
	// A server's own probe serves for liveLife, or for liveRetry if the pool was closed.
	liveLife  = 10 * time.Minute
	liveRetry = 30 * time.Second
	maxLive   = 4096
)

// livePool is a probe that this process made for its trades. With it a launch can be traded
// before the indexer has judged it, and never unjudged. It is never changed once it is stored.
type livePool struct {
	record *poolRecord
	at     time.Time
}

func (p livePool) expired() bool {
	age := time.Since(p.at)
	return age > liveLife || age > liveRetry && p.record.standing().Pending
}

// preparePools returns what is known of the hooked pools, after probing those that are pending.
func (i *Inspector) preparePools(ctx context.Context, state func() (*evm.State, error), keys []uniswap.PoolKey, hooks []*record, code []proxy.Trace) ([]knownPool, error) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key uniswap.PoolKey) bool { return key.Hooks == common.Address{} })
	ids := make([]common.Hash, len(keys))
	for n, key := range keys {
		ids[n] = key.ID()
	}
	stored, err := i.poolRecords(ctx, ids...)
	if err != nil {
		return nil, err
	}
	pools, probes := make([]knownPool, len(keys)), 0
	var group sync.WaitGroup
	for n, key := range keys {
		h := indexOfHook(hooks, key)
		record := *stored[ids[n]]
		if pools[n] = i.knownPool(key, hooks[h], &record); pools[n].pending && probes < maxLiveProbes && whyNoProbe(code[h]) == "" {
			probes++
			group.Go(func() { pools[n] = i.probeLive(ctx, state, pools[n], code[h]) })
		}
	}
	group.Wait()
	return pools, ctx.Err()
}

func indexOfHook(hooks []*record, key uniswap.PoolKey) int {
	return slices.IndexFunc(hooks, func(r *record) bool { return r.subject == hookSubject(key.Hooks) })
}

// probeFilled probes each pool in which a slot that was empty at its last probe
// may name a contract at a later block.
func (i *Inspector) probeFilled(ctx context.Context, block uint64, pools []knownPool, verdicts []proxy.Verdict, hooks []*record, code []proxy.Trace) error {
	state := sync.OnceValues(func() (*evm.State, error) { return i.machine.At(ctx, block) })
	var group sync.WaitGroup
	for n, p := range pools {
		h, v := indexOfHook(hooks, p.key), verdicts[n]
		traded := p.record.row.TakeBps != nil // or else a probe would leave the slots as they are, and be repeated
		if v.Filled() && v.Difference == "" && traded && block > p.record.row.Block && i.poolStanding(p).Tradable() {
			group.Go(func() { pools[n] = i.probeLive(ctx, state, p, code[h]) })
		}
	}
	group.Wait()
	return ctx.Err()
}

// probeLive leaves a pool Unknown if it cannot be probed, so that the other routes still serve.
func (i *Inspector) probeLive(ctx context.Context, state func() (*evm.State, error), p knownPool, hook proxy.Trace) knownPool {
	record := *p.record
	p.record = &record
	var found probed
	s, err := state()
	if err == nil {
		found, err = i.probePool(ctx, s, hook, probe.Target{Key: p.key}, nil, liveLimit)
	}
	if err != nil {
		record.Probed, record.Detail = Unknown, "it could not be probed: "+text.Sanitize(err.Error(), 200)
		return p
	}
	head := s.Header()
	later := head.Number > record.row.Block // a lagging endpoint shows older code, not a change
	record.takeProbe(found.Pool, head)
	// No pin of the hook can be widened from here, so the pool's own holds what that lacks.
	found.own, found.shared = slices.Concat(found.own, found.shared.Without(hook.Callees)), nil
	if change, _ := record.takeCode(found, &hook); change != "" && later {
		i.memory.update(p.reportKey(), sighting{change: inbox.Report{Key: p.reportKey(), Block: head.Number, Detail: change}})
	}
	i.live.Add(p.reportKey(), livePool{&record, time.Now()})
	p.pending = false
	return p
}
