package explorer

import (
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
)

type statusPage struct {
	report.Status
	// Unhealthy is why /healthz answers 503, or "".
	Unhealthy string
	Contracts report.Pins
	Changes   []changedCode
}

func (v *visit) health() (page, error) {
	status, err := report.ReadStatus(v.ctx(), v.index, v.profile)
	if err != nil {
		return page{}, err
	}
	changes, err := v.changesOf(v.contracts()...)
	if err != nil {
		return page{}, err
	}
	pins, err := report.ReadPins(v.ctx(), v.index, trust.PinFilter{Addresses: v.contracts()})
	return page{Template: "status", Title: "Index", Body: statusPage{status, v.status.Health().Problem, pins, changes}}, err
}
