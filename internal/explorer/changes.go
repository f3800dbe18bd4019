package explorer

import (
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
)

var eventNames = []string{"changed", "accepted", "unpinned", "pinned", "all"}

type changesPage struct {
	Event   string
	Events  []choice
	Changes []change
	Pager   pager
}

// change is an event, and how the pin stands now.
type change struct {
	trust.PinEvent
	Pin report.Pin
}

func (v *visit) changes() (page, error) {
	event, err := report.Choose("event", v.query.Get("event"), eventNames, "changed")
	if err != nil {
		return page{}, badRequest(err)
	}
	offset, err := v.offset()
	if err != nil {
		return page{}, err
	}
	events, err := trust.In(v.index).PinEvents(v.ctx(), trust.PinEventFilter{Event: strings.TrimPrefix(event, "all"), Limit: pageSize + 1, Offset: offset})
	if err != nil {
		return page{}, err
	}
	body := changesPage{Event: event, Events: v.choices("event", event, eventNames...), Pager: v.pager(offset, len(events) > pageSize)}
	body.Changes, err = v.withPins(events[:min(len(events), pageSize)])
	return page{Template: "changes", Title: "Code changes", Body: body}, err
}

func (v *visit) withPins(events []trust.PinEvent) ([]change, error) {
	if len(events) == 0 {
		return nil, nil // no addresses would select every pin
	}
	var f trust.PinFilter
	for _, event := range events {
		f.Addresses = append(f.Addresses, event.Address)
	}
	pins, err := report.ReadPins(v.ctx(), v.index, f)
	byAddress := map[common.Address]report.Pin{}
	for _, pin := range pins {
		byAddress[pin.Address] = pin
	}
	changes := make([]change, len(events))
	for i, event := range events {
		changes[i] = change{event, byAddress[event.Address]}
	}
	return changes, err
}
