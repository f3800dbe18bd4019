// Package trust is package passport's side of the index: the pins, probes,
// passports and sources of hooks, the alerts about them, and when each is next due.
package trust

import (
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Index is a store with its pins, verdicts and passports. Writing them needs one from store.Open.
type Index struct{ *store.Store }

// In gives access to that side of a store.
func In(s *store.Store) Index { return Index{s} }

func (s Index) file() *index.File { return (*index.File)(s.Store) }
