package passport

import (
	"context"
	"encoding/json"
	"fmt"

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
	alertFillWorse   = "fill-worse"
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
	// newCode is true once other code has been seen, of which the pools' verdicts say nothing.
	newCode bool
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
	in.Pin, in.Events, in.Alerts, in.NewCode = *pin, r.events, r.alerts, r.newCode
	if err := i.store.SaveInspection(ctx, in); err != nil {
		return err
	}
	for _, alert := range r.alerts {
		i.log.WarnContext(ctx, alert.Kind, "address", text.Hex(r.Address), "block", alert.Block, "detail", alert.Detail)
	}
	pin.Revision++
	r.events, r.alerts, r.newCode = nil, nil, false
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
