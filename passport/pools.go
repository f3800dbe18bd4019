package passport

import (
	"cmp"
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/inbox"
	"github.com/hookline/hookline/uniswap"
)

// Verdict is what the probes and the audited fills say of one pool.
type Verdict string

// The verdicts on a pool.
const (
	Clean      Verdict = "clean"      // it charged everyone by the same open terms
	Restricted Verdict = "restricted" // likewise, but it refuses some swaps
	Cheats     Verdict = "cheats"     // its price or its refusals depend on what no honest fee needs
	Unknown    Verdict = "unknown"    // it could not be judged
)

// PoolStanding is what is known of a pool, as far as a route or a policy needs it.
type PoolStanding struct {
	Verdict Verdict
	// Reason is one line on why Verdict is not Clean.
	Reason string
	Block  uint64
	// Pending is true if [Inspector.Recheck] would probe the pool on the spot.
	Pending bool
	// TakeBps and LPFeeBps are as probed, and nil when not measured.
	TakeBps, LPFeeBps *int
}

// Tradable reports whether the pool may be traded, if its hook is trusted.
func (p PoolStanding) Tradable() bool { return p.Verdict == Clean || p.Verdict == Restricted }

// PoolStanding returns a pool's verdict without any RPC call. A pool without a hook is Clean.
func (i *Inspector) PoolStanding(ctx context.Context, key uniswap.PoolKey) (PoolStanding, error) {
	if key.Hooks == (common.Address{}) {
		return PoolStanding{Verdict: Clean}, nil
	}
	hooks, err := i.recordsAndReports(ctx, hookSubject(key.Hooks))
	if err != nil {
		return PoolStanding{Verdict: Unknown}, err
	}
	pools, err := i.poolRecords(ctx, key.ID())
	if err != nil {
		return PoolStanding{Verdict: Unknown}, err
	}
	return i.poolStanding(i.knownPool(key, hooks[0], pools[key.ID()])), nil
}

// knownPool is the best that this process knows of a pool.
type knownPool struct {
	key    uniswap.PoolKey
	hook   *record
	record *poolRecord
	// pending is true if it is to be probed on the spot.
	pending bool
}

func (p knownPool) reportKey() inbox.Key {
	key := p.hook.key()
	key.Pool = p.key.ID()
	return key
}

// knownPool takes this process's own probe where the index's is wanting or older, or where it caught a cheat.
func (i *Inspector) knownPool(key uniswap.PoolKey, hook *record, stored *poolRecord) knownPool {
	stored.row.Hook = key.Hooks
	p := knownPool{key, hook, stored, stored.standing().Pending}
	own, found := i.live.Get(p.reportKey())
	newer := found && stored.tradable() && own.record.row.Block > stored.row.Block && !own.expired()
	if newer || found && (p.pending || own.record.Cheat != nil) {
		p.record, p.pending = own.record, own.expired()
	}
	return p
}

func (i *Inspector) poolStanding(p knownPool) PoolStanding {
	record, key := *p.record, p.reportKey()
	record.Changed = cmp.Or(record.Changed, p.hook.reported(key, i.memory.recall(key)))
	standing := record.standing()
	standing.Pending = p.pending && record.Changed == ""
	return standing
}

// comparePool takes in how a pool's own code differs at a block, if it does.
func (i *Inspector) comparePool(ctx context.Context, p knownPool, difference string, block uint64) PoolStanding {
	key := p.reportKey()
	if difference != "" && block >= p.record.row.Block {
		i.memory.update(key, sighting{change: inbox.Report{Key: key, Block: block, Detail: difference}})
	}
	if change := i.memory.recall(key).change; change.Detail != "" && p.record.Changed == "" {
		i.report(ctx, change)
	}
	standing := i.poolStanding(p)
	if difference != "" && standing.Tradable() { // at a block before the pin
		standing.Verdict, standing.Reason = Unknown, changedAt(difference, block)
	}
	return standing
}
