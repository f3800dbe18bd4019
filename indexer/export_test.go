package indexer

import (
	"context"

	"github.com/hookline/hookline/store"
)

// ListPoolsBy sets how many v3 pools one filter names.
func (x *Indexer) ListPoolsBy(n int) { x.lists.perFilter = n }

// Reread reads the provisional blocks up to a height again.
func (x *Indexer) Reread(ctx context.Context, to uint64) error {
	return x.reread(ctx, store.Range{To: to})
}
