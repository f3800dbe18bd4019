package indexer

import (
	"context"
	"math"
	"slices"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

// Difference is a range of blocks in which the index and the chain disagree.
type Difference struct {
	Stream store.Stream `json:"stream"`
	store.Range
	// Missing counts logs that the index lacks, and Surplus rows that the
	// endpoint did not return. A row with wrong content is one of each.
	Missing  int  `json:"missing"`
	Surplus  int  `json:"surplus"`
	Repaired bool `json:"repaired"`
	// Doubtful means that the endpoint showed no log as old as the surplus rows,
	// as a pruned node does. Such a range is never repaired.
	Doubtful bool `json:"doubtful"`
}

// Verify reads every covered block within a range again, and the holes between
// them, and reports each difference as it is found. With repair it makes the index
// agree. It may run beside another process's indexer.
func (x *Indexer) Verify(ctx context.Context, within store.Range, repair bool, report func(Difference)) error {
	on, repaired := x.current.Load(), false
	status, err := x.store.Status(ctx)
	if err != nil {
		return err
	}
	for _, stream := range []store.Stream{store.Swaps, store.V4Pools, store.V3Pools, store.V3Swaps, store.Provisional} {
		s := x.source(on, stream)
		s.client, s.filter.Provisional = x.background, false
		for _, r := range slices.Backward(toVerify(status, stream).Within(within.From, within.To)) {
			err := s.each(ctx, r, max(r.To, status.HeadBlock), func(b *ingest.Batch) error {
				d, differs, err := x.compare(ctx, stream, b)
				if err != nil || !differs {
					return err
				}
				if repair && !d.Doubtful {
					if err := x.commit(ctx, on, b); err != nil {
						return err
					}
					d.Repaired, repaired = true, true
				}
				report(d)
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	if repaired {
		return x.store.Rank(ctx)
	}
	return nil
}

// toVerify is a stream's blocks, and those that it lacks after its first. Older
// ones are a backfill that is under way.
func toVerify(status store.Status, stream store.Stream) store.Ranges {
	have := status.Coverage[stream]
	if stream == store.Provisional {
		return have
	}
	counted := map[store.Stream]store.Stream{store.Swaps: store.Rollups, store.V3Swaps: store.V3Rollups}[stream]
	first := uint64(math.MaxInt64)
	for _, r := range slices.Concat(have, status.Coverage[counted], status.Coverage[store.Provisional]) {
		first = min(first, r.From)
	}
	holes := status.Missing(stream).Without(status.Coverage[counted]...).Within(first, status.HeadBlock)
	return slices.Concat(holes, have)
}

func (x *Indexer) compare(ctx context.Context, stream store.Stream, b *ingest.Batch) (d Difference, differs bool, err error) {
	mismatches, err := x.store.Compare(ctx, b)
	if err != nil || len(mismatches) == 0 {
		return d, false, err
	}
	// A running indexer may have aged these blocks out meanwhile.
	status, err := x.store.Status(ctx)
	if err != nil {
		return d, false, err
	}
	kept := toVerify(status, stream)
	if stream == store.Provisional {
		kept = slices.Concat(kept, status.Coverage[store.Swaps])
	}
	mismatches = slices.DeleteFunc(mismatches, func(m ingest.Mismatch) bool { return len(kept.Within(m.Block, m.Block)) == 0 })
	if len(mismatches) == 0 {
		return d, false, nil
	}

	d = Difference{Stream: stream, Range: store.Range{From: mismatches[0].Block, To: mismatches[len(mismatches)-1].Block}}
	for _, m := range mismatches {
		if !m.Surplus {
			d.Missing++
			continue
		}
		d.Surplus++
		d.Doubtful = d.Doubtful || len(b.Blocks) == 0 || b.Blocks[0].Number > m.Block
	}
	return d, true, nil
}
