package report

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// Pins is a list of pins.
type Pins []Pin

// Pin has a Title: a contract's key in the profile, or a hook's name if it has one.
type Pin struct {
	trust.Pin
	Title string
}

// ReadPins lists pins, the changed first.
func ReadPins(ctx context.Context, index *store.Store, f trust.PinFilter) (Pins, error) {
	stored, err := trust.In(index).Pins(ctx, f)
	if err != nil {
		return nil, err
	}
	addresses := make([]common.Address, len(stored))
	for i, pin := range stored {
		addresses[i] = pin.Address
	}
	names, err := index.HookNames(ctx, addresses...)
	pins := make(Pins, len(stored))
	for i, pin := range stored {
		pins[i] = Pin{pin, cmp.Or(pin.Name, text.Sanitize(names[pin.Address], maxName))}
	}
	return pins, err
}

// Kind keeps a hook that calls itself "poolManager" apart from the real one.
func (p Pin) Kind() string {
	if p.Name != "" {
		return "contract"
	}
	return "hook"
}

// WriteText prints the pins for a person.
func (pins Pins) WriteText(w io.Writer) error {
	if len(pins) == 0 {
		_, err := fmt.Fprintln(w, "No pin matches.")
		return err
	}
	t := table.Table{Header: []string{"ADDRESS", "KIND", "NAME", "STATUS", "PROXY", "REASON"}}
	for _, p := range pins {
		t.Add(text.Hex(p.Address), p.Kind(), text.Sanitize(p.Title, 24), p.Status, p.Proxy, p.Reason)
	}
	return t.WriteText(w)
}

// Data is the pins for a program. The code is as first seen or last accepted.
func (pins Pins) Data() table.Table {
	t := table.Table{Header: []string{"address", "kind", "name", "status", "reason", "codehash", "proxy", "implementation", "checkedBlock"}}
	for _, p := range pins {
		implementation := when(p.Implementation != common.Address{}, text.Hex(p.Implementation))
		t.Add(text.Hex(p.Address), p.Kind(), table.NonZero(p.Title), p.Status, table.NonZero(p.Reason),
			table.NonZero(p.Codehash), table.NonZero(p.Proxy), table.NonZero(implementation), p.CheckedBlock)
	}
	return t
}
