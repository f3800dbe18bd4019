package indexer

import (
	"context"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

// maxWarmUp bounds how long the head and the backfill wait for warmUp.
const maxWarmUp = 20 * time.Second

// warmUp makes a new index good for trading before the backfill, which takes an
// hour, competes for the rate limit. The pools that trade today are mostly old,
// so it reads the latest swaps and looks up their pools directly.
func (x *Indexer) warmUp(ctx context.Context) {
	if status, err := x.store.Status(ctx); err != nil || len(status.Coverage[store.V4Pools]) > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxWarmUp)
	defer cancel()
	for _, step := range []Job{
		{Name: "latest swaps", Run: x.readLatestSwaps},
		{Name: "pool keys", Run: x.findKeys},
		{Name: "pool search", Run: x.searchBusiestPools},
		{Name: "ranks", Run: x.rankNow},
		{Name: "v3 pools", Run: x.findV3Pools},
		{Name: "tokens", Run: x.readBusiestTokens},
	} {
		if _, err := step.Run(chain.WithJob(ctx, chain.Job{Name: step.Name})); err != nil && ctx.Err() == nil {
			x.fault(step.Name, err)
		}
	}
}

func (x *Indexer) readLatestSwaps(ctx context.Context) (bool, error) {
	on := x.current.Load()
	gaps, head, err := x.gaps(ctx, on, store.Swaps)
	if err != nil || len(gaps) == 0 {
		return false, err
	}
	b, err := x.source(on, store.Swaps).newest(ctx, gaps[len(gaps)-1], head)
	if err != nil {
		return false, err
	}
	return false, x.commit(ctx, on, b)
}
