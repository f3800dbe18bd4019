// Package ingest is the indexer's side of the index: it writes logs, keeps what
// is derived from them, and lists the work that is left. Its tests are in package
// store, since they judge it by what readers then see.
package ingest

import (
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Index is a store with the indexer's operations. Those that write need one from store.Open.
type Index struct{ *store.Store }

// Into adds the indexer's operations to a store.
func Into(s *store.Store) Index { return Index{s} }

func (s Index) file() *index.File { return (*index.File)(s.Store) }
