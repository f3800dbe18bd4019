package passport

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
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

// Accept makes the present code of a hook or a profile contract its pin. A hook
// is probed on the spot, and need not wait for its trust age; one that has not
// passed stays New, which is no error. Accept refuses code that the profile rules out.
func (i *Inspector) Accept(ctx context.Context, address common.Address) error {
	const attempts = 3
	var err error
	for range attempts {
		if err = i.accept(ctx, address); !errors.Is(err, trust.ErrPinMoved) {
			break
		}
	}
	return err
}

func (i *Inspector) accept(ctx context.Context, address common.Address) error {
	r, err := i.record(ctx, i.subject(address))
	if err != nil {
		return err
	}
	hook, indexed, err := i.store.Hook(ctx, address)
	if err != nil {
		return err
	}
	if r.name == "" && !indexed && !r.exists() {
		return fmt.Errorf("%s is neither the hook of an indexed pool nor a contract of the chain profile", text.Hex(address))
	}
	head, err := i.header(ctx, chain.Latest)
	if err != nil {
		return err
	}
	found, err := i.resolve(ctx, r.subject, head.Number)
	if err != nil {
		return err
	}
	if objection := r.objection(found.Trace); objection != "" {
		return fmt.Errorf("cannot accept %s: %s; change the profile instead", r.name, objection)
	}
	if r.name == "" && !found.HasCode() {
		return fmt.Errorf("cannot accept %s: %s", text.Hex(address), reasonNoCode)
	}

	r.observe(found.Trace, head) // a change that no indexer saw belongs in the history too
	r.alerts = nil
	r.accept(found.Trace, head, "accepted by the operator")
	if r.name != "" && !indexed {
		return i.save(ctx, r, trust.Inspection{})
	}
	return i.finishInspection(ctx, r, hook, found, head)
}
