package passport

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/probe"
	"github.com/hookline/hookline/passport/internal/proxy"
)

const (
	// maxCallees bounds what one hook, and one pool, can make every recheck read.
	maxCallees = 48
	// maxEmptySlots bounds a pool's record, and what it makes every quote read.
	maxEmptySlots = 32
)

// probed is a probe of one pool, with the code that it ran as a pin needs it.
type probed struct {
	probe.Pool
	// own was chosen by the pool's key, and shared was not.
	own, shared proxy.Callees
	// moved is how the pool's pinned code differs at this block, or "".
	moved string
}

// probePool runs a probe, and gives up on one that takes longer than a limit.
// Concurrent calls on one block share their requests.
func (i *Inspector) probePool(ctx context.Context, state *evm.State, hook proxy.Trace, target probe.Target, pinned proxy.Callees, limit time.Duration) (p probed, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	found, err := probe.Run(limited, state, i.profile.Contracts, []probe.Target{target})
	switch {
	case err == nil:
		p.Pool = found[0]
	case limited.Err() != nil && ctx.Err() == nil:
		p.Pool = probe.Pool{Key: target.Key, Verdict: probe.Unknown, Detail: "the probe did not finish in " + limit.String()}
	default:
		return p, err
	}
	own, shared := i.callees(p.Pool, hook)
	if p.own, err = own.Lasting(ctx, state); err != nil {
		return p, err
	}
	if p.shared, err = shared.Lasting(ctx, state); err != nil {
		return p, err
	}
	now, err := pinned.Reread(ctx, state)
	p.moved = pinned.Difference(now)
	return p, err
}

// callees sorts the contracts that priced a pool's swaps, and leaves out those
// that a pin covers already: the hook's own proxies and the profile's contracts.
func (i *Inspector) callees(found probe.Pool, hook proxy.Trace) (own, shared proxy.Callees) {
	isCurrency := func(a common.Address) bool {
		return a != common.Address{} && (a == found.Key.Currency0 || a == found.Key.Currency1)
	}
	add := func(c proxy.Callee, ofPool bool) {
		switch {
		case hook.Covers(c.Address), i.subject(c.Address).name != "", i.subject(c.From.Account).name != "":
		case ofPool, isCurrency(c.Address), isCurrency(c.From.Account):
			own = append(own, c)
		default:
			shared = append(shared, c)
		}
	}
	for _, ran := range found.Contracts {
		c := proxy.Callee{Link: proxy.Link{Address: ran.Address, Codehash: ran.Codehash, Size: ran.Size, Via: proxy.ViaCall}}
		if ran.Delegated {
			c.Via = proxy.ViaDelegatecall
		}
		if from := ran.From; from != nil {
			c.From = proxy.PointerTo(ran.Address, from.Account, from.Key, from.Value)
		}
		add(c, ran.OfPool || ran.From != nil && ran.From.OfPool)
		for _, from := range ran.AlsoFrom {
			if c.From = proxy.PointerTo(ran.Address, from.Account, from.Key, from.Value); c.From != (proxy.Pointer{}) {
				add(c, from.OfPool)
			}
		}
	}
	return own, shared
}

// newcomer words a callee that an earlier probe of the pool shows to be new code,
// or returns "". Any other is on a path that was not taken before, and only
// widens the pin.
func (p *poolRecord) newcomer(fresh proxy.Callees, replacing common.Address) string {
	for _, c := range fresh {
		if c.From != (proxy.Pointer{}) && slices.ContainsFunc(p.Empty, c.From.SameSlot) {
			return fmt.Sprintf("it runs %s, where the storage of %s named no contract", text.Hex(c.Address), text.Hex(c.From.Account))
		}
		if replacing != (common.Address{}) {
			return fmt.Sprintf("it runs %s in place of %s", text.Hex(c.Address), text.Hex(replacing))
		}
	}
	return ""
}

// takeCode widens a pool's pin, and its hook's, by the code that a probe ran. It
// returns how each has changed in a way that no reading of the pin would show.
func (p *poolRecord) takeCode(found probed, hook *proxy.Trace) (poolChange, hookChange string) {
	var gone common.Address
	if n := slices.IndexFunc(p.Shared, func(a common.Address) bool { return !found.shared.Runs(a) }); n >= 0 && found.Take != nil {
		gone = p.Shared[n]
	}
	shared, own := found.shared.Without(hook.Callees).Without(p.Own), found.own.Without(p.Own)
	hookChange, poolChange = p.newcomer(shared, gone), p.newcomer(own, common.Address{})
	if found.moved != "" {
		poolChange = found.moved
	}

	hook.Upgradeable = hook.Upgradeable || found.Upgradeable
	room := min(len(shared), max(maxCallees-len(hook.Callees), 0))
	hook.Callees = append(hook.Callees, shared[:room]...)
	if wider := slices.Concat(p.Own, own, shared[room:]); len(wider) <= maxCallees {
		p.Own = wider
	} else if p.Probed != Cheats {
		p.Probed, p.Detail = Unknown, fmt.Sprintf("its swaps run more than %d contracts, which are too many to pin", maxCallees)
	}
	if found.Take != nil { // a closed pool shows little of what it runs
		p.remember(found)
	}
	return poolChange, hookChange
}

func (p *poolRecord) remember(found probed) {
	p.Shared, p.Empty = nil, nil
	for _, c := range found.shared[:min(len(found.shared), maxCallees)] {
		p.Shared = append(p.Shared, c.Address)
	}
	for _, slot := range found.Slots {
		place := proxy.Pointer{Account: slot.Account, Key: slot.Key, Offset: orZero(slot.AddressAt)}
		switch {
		case slot.AddressAt != nil && place.In(slot.Value) == common.Address{}:
			p.Empty = slices.Insert(p.Empty, 0, place)
		case slot.Value == common.Hash{}:
			p.Empty = append(p.Empty, place)
		}
	}
	p.Empty = p.Empty[:min(len(p.Empty), maxEmptySlots)]
}

// changePool withdraws the trust in one pool of a hook, until the operator accepts the hook.
func (r *record) changePool(pool *poolRecord, difference string, head chain.Header) {
	if pool.Changed != "" {
		return
	}
	pool.row.Hook, pool.row.CheckDue, pool.Changed = r.Address, 0, changedAt(difference, head.Number)
	if r.trust.EverTrusted {
		r.alert(alertCodeChanged, fmt.Sprintf("in pool %s, %s. Trading has stopped in that pool: %s", pool.row.Pool.Hex(), difference, r.acceptCure()), head)
	}
}

// changePool stores such a change. It does nothing if the pool's pin has moved on from the one compared.
func (i *Inspector) changePool(ctx context.Context, hook common.Address, id common.Hash, difference string, head chain.Header, compared *poolRecord) error {
	r, err := i.record(ctx, i.subject(hook))
	if err != nil {
		return err
	}
	pools, err := i.poolRecords(ctx, id)
	if err != nil || pools[id].Changed != "" || compared != nil && !slices.Equal(compared.Own, pools[id].Own) {
		return err
	}
	r.changePool(pools[id], difference, head)
	pools[id].row.Due = head.Time // a probe finds new code, for the operator to review
	row, err := pools[id].encode()
	if err != nil {
		return err
	}
	return i.save(ctx, r, trust.Inspection{Pools: []trust.PoolVerdict{row}})
}
