package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/passport"
)

// Review is pinned code against the present code.
type Review struct{ *passport.Review }

// Data lists each contract with its state: same, old (only pinned) or new (only present).
func (r Review) Data() table.Table {
	t := table.Table{Header: []string{"state", "address", "via", "codehash", "fingerprint"}}
	r.each(func(state string, c passport.Delegate) {
		t.Add(state, c.Address, table.NonZero(c.Via), table.NonZero(orZero(c.Codehash)), r.Fingerprint.Hex())
	})
	return t
}

func (r Review) each(visit func(state string, c passport.Delegate)) {
	among := func(all []passport.Delegate, c passport.Delegate) bool {
		return slices.ContainsFunc(all, func(d passport.Delegate) bool {
			return d.Address == c.Address && orZero(d.Codehash) == orZero(c.Codehash)
		})
	}
	for _, c := range r.Pinned {
		if !among(r.Present, c) {
			visit("old", c)
		}
	}
	for _, c := range r.Present {
		visit(cmp.Or(when(among(r.Pinned, c), "same"), "new"), c)
	}
}

// AddTo appends the review to a table of labels and values.
func (r Review) AddTo(t *table.Table) {
	for _, change := range r.Changes {
		t.Add("Change", change)
	}
	labels := map[string]string{"old": "Old code", "new": "New code", "same": "Same code"}
	r.each(func(state string, c passport.Delegate) {
		t.Add(labels[state], c.Address+" ("+cmp.Or(c.Via, "itself")+"), hash "+cmp.Or(orZero(c.Codehash), "none"))
	})
	t.Add("Fingerprint", r.Fingerprint.Hex())
}

// WriteText prints the review for a person.
func (r Review) WriteText(w io.Writer) error {
	var t table.Table
	r.AddTo(&t)
	return t.WriteText(w)
}
