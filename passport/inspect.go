package passport

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/store"
)

// How often a hook is probed.
const (
	busyProbe    = hour        // with swaps in the last day
	idleProbe    = day         // without, but pinned or about to be
	dormantProbe = 7 * day     // neither
	firstRetry   = 10 * minute // after an inconclusive probe; it doubles each time
)

var errBehind = errors.New("the endpoint is behind the index")

// inspect reads a hook's code, probes it and stores its pin and passport.
func (i *Inspector) inspect(ctx context.Context, hook store.Hook, head chain.Header) error {
	r, err := i.record(ctx, i.subject(hook.Address))
	if err != nil {
		return err
	}
	// At an older block the hook may have older code or none, which would later read as a change.
	if head.Number < max(hook.FirstBlock, r.trust.SeenBlock) {
		return errBehind
	}
	found, err := i.resolve(ctx, r.subject, head.Number)
	if err != nil {
		return err
	}
	if r.observe(found.Trace, head) { // a change does not wait for the probe
		if err := i.saveForProbe(ctx, r); err != nil {
			return err
		}
	}
	if found.Unread() != nil && r.pinned.Unread() == nil { // the passport of the code last read stands
		retry := trust.Appointment{Work: trust.ProbeWork, At: head.Time + hour, Retry: true}
		return i.store.Reschedule(ctx, map[common.Address]trust.Appointment{hook.Address: retry})
	}
	return i.finishInspection(ctx, r, hook, found, head)
}

func (i *Inspector) finishInspection(ctx context.Context, r *record, hook store.Hook, found proxy.Resolution, head chain.Header) error {
	g, err := i.gather(ctx, found, head)
	if err != nil {
		return err
	}
	if g.turnedBad {
		r.alert(alertProbeFailed, g.probe.Detail, head)
	}
	waitsForAge := r.decide(g.Probes, hook.Since, i.trustAge, head)
	if r.status() == Changed {
		g.Changed = r.trust.Reason
	}
	if g.Source, err = i.knownSource(ctx, found.Logic()); err != nil {
		return err
	}
	row, err := g.row()
	if err != nil {
		return err
	}

	probeAt := nextProbe(g, hook, r.status() == Match || waitsForAge, head)
	if waitsForAge {
		probeAt.TrustAge = i.trustAge
	}
	next := []trust.Appointment{probeAt, nextWatch(hook, head.Time), {Work: trust.SourceWork, At: g.Source.expiry()}}
	return i.save(ctx, r, trust.Inspection{Probe: g.probe, Passport: row, Next: next})
}

func nextProbe(g gathered, hook store.Hook, trusted bool, head chain.Header) trust.Appointment {
	busy := hook.Activity.Swaps > 0
	wait := uint64(dormantProbe)
	if busy {
		wait = busyProbe
	} else if trusted {
		wait = idleProbe
	}
	// Liquidity often follows a pool's creation, and a closed market opens again.
	retry := g.Probes.Inconclusive > 0 && (busy || g.interrupted || hook.Since+day > head.Time)
	if retry {
		wait = min(wait, firstRetry<<min(g.Probes.Inconclusive-1, 10))
	}
	return trust.Appointment{Work: trust.ProbeWork, At: head.Time + wait, Retry: retry}
}
