package passport

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/store"
)

// judged is a pool after a probe.
type judged struct {
	probed
	record  *poolRecord
	trading bool
	// turnedBad is true if it could be traded before, and cheats.
	turnedBad bool
}

// judgePools moves each pool's record, and the hook's pin, by a reading.
func (r *record) judgePools(records map[common.Hash]*poolRecord, found reading, now uint64) (pools []judged) {
	head, code := found.head, r.seen
	code.Callees = slices.Clone(code.Callees)
	var hookChange string
	for n, fresh := range found.probes {
		indexed := found.indexed[n]
		p := records[indexed.ID()]
		if r.newCode { // what it ran under the old code says nothing of this
			p.Own, p.Shared, p.Empty, fresh.moved = nil, nil, nil, ""
		}
		was := p.tradable()
		p.takeProbe(fresh.Pool, head)
		r.takeFills(p, found.worse, head)
		ofPool, ofHook := p.takeCode(fresh, &code)
		if ofPool != "" {
			r.changePool(p, ofPool, head)
		}
		hookChange = cmp.Or(hookChange, ofHook)
		p.row.Trading = indexed.RecentSwaps > 0
		p.schedule(fresh.ChangesAt, p.row.Trading || indexed.CreatedBlock+newBlocks > head.Number, now)
		verdict, _ := p.verdict()
		pools = append(pools, judged{fresh, p, p.row.Trading, was && verdict == Cheats})
	}
	if hookChange != "" {
		r.seen, r.trust.SeenBlock, r.newCode = code, head.Number, true
		r.change(hookChange, hookChange, head)
	} else {
		r.widen(code, head)
	}
	return pools
}

// conclude stores a reading, with the verdicts, the pin and the passport that follow from it.
func (i *Inspector) conclude(ctx context.Context, r *record, records map[common.Hash]*poolRecord, found reading, now uint64) error {
	pools := r.judgePools(records, found, now)
	var in trust.Inspection
	switch {
	case found.code.Unread() != nil && r.pinned.Unread() == nil: // the passport of the code last read stands
		in.Next = []trust.Due{{Work: trust.ProbeWork, At: now + hour, Retry: true}}
	case found.whole || slices.ContainsFunc(pools, func(p judged) bool { return p.Shared() }):
		if err := i.concludeHook(ctx, r, pools, found, &in, now); err != nil {
			return err
		}
	case r.newCode || slices.ContainsFunc(pools, func(p judged) bool { return p.turnedBad || p.record.tradable() && !r.hasPassed() }):
		in.Next = []trust.Due{{Work: trust.ProbeWork}} // these pools may decide the hook's trust
	}
	r.alertPools(pools, found)
	for _, p := range records {
		row, err := p.encode()
		if err != nil {
			return err
		}
		in.Pools = append(in.Pools, row)
	}
	return i.save(ctx, r, in)
}

// hasPassed reports whether the hook's passport shows a measurement and no failure.
func (r *record) hasPassed() bool {
	return r.trust.SellBlocked != nil && !*r.trust.SellBlocked && orZero(r.trust.GapBps) == 0
}

func (r *record) hasAlert(kind string) bool {
	return slices.ContainsFunc(r.alerts, func(a trust.Alert) bool { return a.Kind == kind })
}

// alertPools tells of the pools that have turned bad, unless an alert says so of their hook.
func (r *record) alertPools(pools []judged, found reading) {
	if r.hasAlert(alertProbeFailed) {
		return
	}
	for _, p := range pools {
		if _, detail := p.record.verdict(); p.turnedBad && p.record.Fill == nil {
			r.alert(alertProbeFailed, fmt.Sprintf("pool %s: %s. Trading has stopped in that pool", p.Key.ID().Hex(), detail), found.head)
		}
	}
}

func (i *Inspector) concludeHook(ctx context.Context, r *record, pools []judged, found reading, in *trust.Inspection, now uint64) error {
	e, latest, turnedBad, err := i.gather(ctx, pools, found)
	if err != nil {
		return err
	}
	if turnedBad && !r.hasAlert(alertFillWorse) {
		r.alert(alertProbeFailed, latest.Detail, found.head)
	}
	if found.hook.Since == 0 { // it may have been dated while it was probed
		dated, _, err := i.store.IndexedHook(ctx, r.Address)
		if err != nil {
			return err
		}
		found.hook.Since = dated.Since
	}
	waitsForAge := r.decide(e.Probes, found.hook.Since, i.trustAge, found.head)
	if e.Trace = r.seen; r.status() == Changed {
		e.Changed = r.trust.Reason
	}
	probeAt := nextProbe(found.hook, r.status() == Match || waitsForAge, now)
	if waitsForAge {
		probeAt.TrustAge = i.trustAge
		// The wall clock may run ahead of the chain's, and must not make it due for ever.
		if comesOfAge := found.hook.Since + i.trustAge; found.hook.Since > 0 && comesOfAge <= now {
			probeAt = trust.Due{Work: trust.ProbeWork, At: now + minute, Retry: true}
		}
	}
	in.Probe, in.Next = latest, []trust.Due{probeAt, nextCheck(found.hook, now), {Work: trust.SourceWork, At: e.Source.expiry()}}
	in.Passport, err = e.row()
	return err
}

// gather joins a reading with what the index remembers. latest is nil if there was
// nothing to probe, and turnedBad is true for the first failure after a pass.
func (i *Inspector) gather(ctx context.Context, pools []judged, found reading) (e *evidence, latest *trust.Probe, turnedBad bool, err error) {
	hook, since := found.code.Root().Address, memoryStart(found.head)
	e = staticEvidence(found.code, found.head)
	e.Owner, e.Admin = found.owner, found.admin
	listed, _, err := i.store.Pools(ctx, store.PoolFilter{Hook: &hook, Limit: listedPools})
	if err != nil {
		return nil, nil, false, err
	}
	if e.Fees, err = i.store.FeesSeen(ctx, reading{indexed: listed}.poolIDs(), since); err != nil {
		return nil, nil, false, err
	}
	if e.Source, err = i.knownSource(ctx, found.code.Logic()); err != nil {
		return nil, nil, false, err
	}
	probes, err := i.store.Probes(ctx, hook, since)
	if err != nil {
		return nil, nil, false, err
	}
	if found.code.HasCode() && len(pools) > 0 {
		if latest, err = judgeHook(pools, found.code.Fingerprint(), found.head); err != nil {
			return nil, nil, false, err
		}
		passed := slices.ContainsFunc(probes, func(p trust.Probe) bool { return p.Outcome == outcomeClean })
		turnedBad = latest.Outcome == outcomeFailed && passed && summarise(probes, latest.Fingerprint).Failed == nil
		probes = slices.Insert(probes, 0, *latest)
	}
	e.Probes = summarise(probes, found.code.Fingerprint())
	return e, latest, turnedBad, nil
}
