package passport

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/inbox"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// The events of v_pin_events, and the kinds of alert.
const (
	eventSeen     = "seen"
	eventPinned   = "pinned"
	eventUnpinned = "unpinned"
	eventChanged  = "changed"
	eventAccepted = "accepted"

	alertCodeChanged = "code-changed"
	alertProbeFailed = "probe-failed"
)

// record is a stored pin, and the changes to it that are not saved yet. Its
// methods are the only ways in which a pin moves, and do no I/O.
type record struct {
	subject
	// trust is zero, and the traces empty, for an address never seen.
	trust        trust.Trust
	pinned, seen proxy.Trace
	events       []trust.PinEvent
	alerts       []trust.Alert
	// reports are changes that servers saw, and the index has not taken in.
	reports []inbox.Report
}

func (i *Inspector) records(ctx context.Context, subjects ...subject) ([]*record, error) {
	addresses := make([]common.Address, len(subjects))
	for n, s := range subjects {
		addresses[n] = s.Address
	}
	stored, err := i.store.Trust(ctx, addresses...)
	if err != nil {
		return nil, err
	}
	records := make([]*record, len(subjects))
	for n, s := range subjects {
		r := &record{subject: s, trust: stored[s.Address]}
		if r.exists() && (!decodeTrace(r.trust.Pinned, &r.pinned) || !decodeTrace(r.trust.Seen, &r.seen)) {
			return nil, fmt.Errorf("the index's pin of %s is damaged", text.Hex(s.Address))
		}
		records[n] = r
	}
	return records, nil
}

func decodeTrace(data []byte, into *proxy.Trace) bool {
	return json.Unmarshal(data, into) == nil && len(into.Links) > 0
}

func (i *Inspector) record(ctx context.Context, s subject) (*record, error) {
	records, err := i.records(ctx, s)
	if err != nil {
		return nil, err
	}
	return records[0], nil
}

// save commits the record together with whatever else the inspection holds.
func (i *Inspector) save(ctx context.Context, r *record, in trust.Inspection) (err error) {
	pin := &r.trust.Pin
	pin.Address, pin.Name = r.Address, r.name
	pin.Codehash, pin.Implementation, pin.Proxy = r.pinned.Root().Codehash, r.pinned.Implementation, r.pinned.Kind()
	if pin.Pinned, err = json.Marshal(r.pinned); err != nil {
		return err
	}
	if pin.Seen, err = json.Marshal(r.seen); err != nil {
		return err
	}
	in.Pin, in.Events, in.Alerts = *pin, r.events, r.alerts
	if err := i.store.SaveInspection(ctx, in); err != nil {
		return err
	}
	for _, alert := range r.alerts {
		i.log.WarnContext(ctx, alert.Kind, "address", text.Hex(r.Address), "block", alert.Block, "detail", alert.Detail)
	}
	pin.Revision++
	r.events, r.alerts = nil, nil
	return nil
}

func (r *record) exists() bool { return r.trust.Status != "" }

func (r *record) status() Status { return Status(r.trust.Status) }

func (r *record) setStatus(status Status, reason string) {
	r.trust.Status, r.trust.Reason = string(status), reason
	r.trust.EverTrusted = r.trust.EverTrusted || status == Match
}

func (r *record) note(event, detail string, head chain.Header) {
	r.events = append(r.events, trust.PinEvent{
		Block: head.Number, Time: head.Time, Event: event, Detail: detail,
		Codehash: r.seen.Root().Codehash, Implementation: r.seen.Implementation,
	})
}

func (r *record) alert(kind, detail string, head chain.Header) {
	r.alerts = append(r.alerts, trust.Alert{Kind: kind, Block: head.Number, Time: head.Time, Detail: detail})
}

// observe takes in the code found at a block, and reports whether it had changed.
func (r *record) observe(now proxy.Trace, head chain.Header) (changed bool) {
	difference := ""
	if r.exists() {
		difference = proxy.Difference(r.seen, now)
	}
	switch {
	case !r.exists():
		r.adopt(now, head, eventSeen, "first sight")
	case difference == "" && now.Unread() != nil: // nothing was learnt
	case r.supersededBy(now):
		r.accept(now, head, "the chain profile names this code")
	case difference != "":
		r.seen, r.trust.SeenBlock, r.trust.CheckedBlock = now, head.Number, head.Number
		r.change(difference, cmp.Or(proxy.Difference(r.pinned, now), "it ran other code, and then the pinned code again"), head)
		return true
	case r.pinned.Unread() != nil && r.status() != Changed:
		r.adopt(now, head, eventSeen, "first sight of the code behind its beacon")
	default:
		r.seen, r.trust.CheckedBlock = now, head.Number
		if r.outOfStep() {
			r.setStatus(r.initialStatus())
		}
	}
	return false
}

// change records one step away from the code last seen, and how the code then differs from the pin.
func (r *record) change(step, overall string, head chain.Header) {
	r.note(eventChanged, step, head)
	if r.trust.EverTrusted {
		r.alert(alertCodeChanged, fmt.Sprintf("%s. Trading has stopped %s: %s", step, r.reach(), r.cure(r.seen)), head)
	}
	r.setStatus(Changed, changedAt(overall, head.Number))
}

// reach says which trades a change of this code stops.
func (r *record) reach() string {
	ownCode := r.seen.Root().Codehash != r.pinned.Root().Codehash
	switch {
	case r.name == "":
		return "through this hook"
	case r.name == StockTokenBeacon && !ownCode:
		return "in Stock Tokens"
	case (r.name == "usdg" || r.name == "weth") && !ownCode:
		return "where a trade touches " + strings.ToUpper(r.name) + " or is priced by it"
	}
	return "altogether"
}

// cure says how the operator gets some code trusted.
func (s subject) cure(code proxy.Trace) string {
	if s.objection(code) != "" {
		return s.profileCure()
	}
	return s.acceptCure()
}

func (s subject) profileCure() string {
	return "review the new code, then edit " + s.name + " in the chain profile"
}

func (s subject) acceptCure() string {
	return "review the new code, then run `indexer pin accept " + text.Hex(s.Address) + "`"
}

// supersededBy reports whether the profile has been edited to name the present code.
func (r *record) supersededBy(now proxy.Trace) bool {
	return r.objection(r.pinned) != "" && r.objection(now) == ""
}

func changedAt(difference string, block uint64) string {
	return fmt.Sprintf("%s (seen at block %d)", difference, block)
}

func (r *record) accept(now proxy.Trace, head chain.Header, detail string) {
	r.trust.Acceptances++
	r.adopt(now, head, eventAccepted, detail)
}

// adopt makes some code the one to compare with. A contract is trusted at
// once, and a hook when decide says so.
func (r *record) adopt(now proxy.Trace, head chain.Header, event, detail string) {
	r.pinned, r.seen = now, now
	r.trust.SeenBlock, r.trust.CheckedBlock = head.Number, head.Number
	r.note(event, detail, head)
	r.setStatus(r.initialStatus())
}

// initialStatus is New, not Changed, for a contract that the profile rules
// out, so that correcting the profile is enough.
func (r *record) initialStatus() (Status, string) {
	switch objection := r.objection(r.pinned); {
	case objection != "":
		return New, objection
	case !r.pinned.HasCode():
		return NoCode, reasonNoCode
	case r.pinned.Unread() != nil:
		return New, r.pinned.Unread().Error()
	case r.name != "":
		return Match, ""
	}
	return New, "not probed yet"
}

// outOfStep reports whether a contract's status dates from another profile.
func (r *record) outOfStep() bool {
	status, reason := r.initialStatus()
	alsoAHook := r.trust.Score != nil
	return r.name != "" && !alsoAHook && r.status() != Changed && (r.status() != status || r.trust.Reason != reason)
}

const reasonNoCode = "nothing is deployed at this address"

// objection says how some code differs from what the profile demands, or is "".
func (s subject) objection(t proxy.Trace) string {
	if s.Codehash != (common.Hash{}) && t.Root().Codehash != s.Codehash {
		if !t.HasCode() {
			return "it has no code, but the chain profile expects hash " + s.Codehash.Hex()
		}
		return fmt.Sprintf("its codehash is %s, but the chain profile expects %s", t.Root().Codehash.Hex(), s.Codehash.Hex())
	}
	if s.Implementation != (common.Address{}) && !t.Runs(s.Implementation) && t.Unread() == nil {
		return fmt.Sprintf("its implementation is %s, but the chain profile expects %s", text.Hex(t.Implementation), text.Hex(s.Implementation))
	}
	return ""
}

func (i *Inspector) resolve(ctx context.Context, s subject, block uint64) (proxy.Resolution, error) {
	if s.name == StockTokenBeacon {
		return proxy.ResolveBeacon(ctx, i.client, block, s.Address)
	}
	return proxy.Resolve(ctx, i.client, block, s.Address)
}
