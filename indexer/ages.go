package indexer

import (
	"context"

	"github.com/hookline/hookline/store"
)

const headersPerStep = 50

// dateHooks learns how old hooks are, which decides when they can be trusted.
func (x *Indexer) dateHooks(ctx context.Context) (bool, error) {
	on := x.current.Load()
	status, err := x.store.Status(ctx)
	if err != nil {
		return false, err
	}
	blocks, err := x.store.FirstBlocksDue(ctx, headersPerStep)
	if err != nil {
		return false, err
	}
	times, err := on.settled.Exact(ctx, blocks...)
	if err == nil && len(times) > 0 {
		err = x.write(on, func() error { return x.store.SaveFirstTimes(ctx, times) })
	}
	covered := status.Coverage[store.V4Pools]
	if err != nil || len(covered) == 0 || len(status.Missing(store.V4Pools)) == 0 {
		return len(blocks) == headersPerStep, err
	}
	newest := covered[len(covered)-1]
	if times, err = on.settled.Exact(ctx, newest.From); err != nil {
		return false, err
	}
	return len(blocks) == headersPerStep, x.store.DateOldHooks(ctx, newest, times[newest.From])
}
