package explorer

import (
	"cmp"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// shownEvents is how much of its pin history a hook's page shows.
const shownEvents = 50

type hookPage struct {
	report.Hook
	// Indexed is false for a contract of the profile, which has only a pin.
	Indexed bool
	Pin     *report.Pin
	Outside string
	Advice  report.Advice
	Changes []changedCode
	Fills   []fillRow
	// Passport is nil until the indexer has made one.
	Passport       *passport.Passport
	Behavior, Code []report.Fact
	Mask           uniswap.Flags
	Charts         charts
	Events         []trust.PinEvent
	PoolTable      poolTable
}

// HistoryCut reports whether there may be older events than those shown.
func (p hookPage) HistoryCut() bool { return len(p.Events) == shownEvents }

func (v *visit) hook() (page, error) {
	address, err := text.Address(v.request.PathValue("address"))
	if err != nil {
		return page{}, notFound("%v.", err)
	}
	body, err := v.hookIdentity(address)
	if err != nil {
		return page{}, err
	}
	if body.Events, err = trust.In(v.index).PinEvents(v.ctx(), trust.PinEventFilter{Address: &address, Limit: shownEvents}); err != nil {
		return page{}, err
	}
	if err := v.addPassport(&body); err != nil {
		return page{}, err
	}
	body.Advice = report.Advise(body.Passport, v.now())
	if body.Changes, err = v.changesOf(address); err != nil {
		return page{}, err
	}
	if body.Fills, err = v.fills(address, nil); err != nil {
		return page{}, err
	}
	body.Charts, err = v.charts(func(since uint64) ([]store.Hour, error) { return v.index.HookHours(v.ctx(), address, since) })
	if err != nil {
		return page{}, err
	}
	body.PoolTable, err = v.poolTable(store.PoolFilter{Hook: &address})
	return page{Template: "hook", Title: cmp.Or(body.Name, short(text.Hex(address))), Body: body}, err
}

func (v *visit) hookIdentity(address common.Address) (hookPage, error) {
	body := hookPage{Mask: uniswap.HookFlags(address), Outside: v.outside("address", text.Hex(address))}
	hook, indexed, err := v.index.Hook(v.ctx(), address)
	if err != nil {
		return body, err
	}
	hook.Address, body.Indexed = address, indexed
	described, err := report.Describe(v.ctx(), v.index, hook)
	if err != nil {
		return body, err
	}
	body.Hook = described[0]
	pins, err := report.ReadPins(v.ctx(), v.index, trust.PinFilter{Addresses: []common.Address{address}})
	if len(pins) > 0 {
		body.Pin, body.Name, body.PinStatus = &pins[0], pins[0].Title, pins[0].Status
	} else if err == nil && !indexed {
		err = notFound("No indexed pool has %s as its hook.", text.Hex(address))
	}
	return body, err
}

func (v *visit) addPassport(body *hookPage) error {
	if stored, err := trust.In(v.index).Evidence(v.ctx(), body.Address); stored == nil {
		return err
	}
	p, err := v.passports.Passport(v.ctx(), body.Address)
	if err == nil {
		body.Passport, body.Behavior, body.Code = p, report.BehaviorFacts(p.Behavior), report.CodeFacts(p)
	}
	return err
}
