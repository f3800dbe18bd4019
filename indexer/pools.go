package indexer

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm/lookup"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

// These sizes keep each call well under 50M gas and a megabyte.
const (
	keysPerCall    = 1000
	pairsPerCall   = 200
	surveysPerCall = 2000
)

// findKeys asks the PositionManager about pools that have logs but no key.
func (x *Indexer) findKeys(ctx context.Context) (bool, error) {
	return x.identify(ctx, 0, 0, keysPerCall, func(ids []common.Hash) ([]lookup.Found, error) { return x.lookup.Keys(ctx, ids) })
}

// searchPool looks for the Initialize log of one pool that the PositionManager
// does not know. That takes a dozen requests, so the pool must be busy.
func (x *Indexer) searchPool(ctx context.Context) (bool, error) {
	const minSwaps = 20
	_, err := x.search(ctx, minSwaps)
	return false, err
}

// searchBusiestPools is searchPool for the first few, however little has been read.
func (x *Indexer) searchBusiestPools(ctx context.Context) (more bool, err error) {
	for range 3 {
		if more, err = x.search(ctx, 1); err != nil || !more {
			break
		}
	}
	return false, err
}

func (x *Indexer) search(ctx context.Context, minSwaps int) (bool, error) {
	return x.identify(ctx, 1, minSwaps, 1, func(ids []common.Hash) ([]lookup.Found, error) {
		status, err := x.store.Status(ctx)
		if err != nil {
			return nil, err
		}
		// That is enough for the whole chain at ten million blocks a reply. On an
		// endpoint with short ranges, searching is no faster than the backfill.
		const requests = 20
		return x.lookup.Search(ctx, ids, status.Missing(store.V4Pools), requests)
	})
}

// identify tries one way of finding keys on the pools for which the ways before
// it have failed. A way that cannot work on this chain must not block the next,
// so an error counts as a try.
func (x *Indexer) identify(ctx context.Context, way, minSwaps, limit int, find func([]common.Hash) ([]lookup.Found, error)) (bool, error) {
	on := x.current.Load()
	ids, err := x.store.UnknownPools(ctx, way, minSwaps, limit)
	if err != nil || len(ids) == 0 {
		return false, err
	}
	found, findErr := find(ids)
	err = x.write(on, func() error {
		if err := x.addPools(ctx, found); err != nil {
			return err
		}
		return x.store.CountLookups(ctx, ids)
	})
	if err != nil {
		return false, err
	}
	return len(ids) == limit, findErr
}

func (x *Indexer) addPools(ctx context.Context, found []lookup.Found) error {
	pools := make([]ingest.NewPool, len(found))
	for i, pool := range found {
		pools[i] = ingest.NewPool(pool)
	}
	return x.store.AddPools(ctx, pools)
}

// v3Asked is the pairs that the v3 factory has been asked about on a branch.
type v3Asked struct {
	on    *branch
	pairs map[[2]common.Address]bool
}

// findV3Pools asks the factory for the v3 pools of the pairs that trade on v4,
// until the backfill has found them all.
func (x *Indexer) findV3Pools(ctx context.Context) (bool, error) {
	on := x.current.Load()
	status, err := x.store.Status(ctx)
	if err != nil || len(status.Missing(store.V3Pools)) == 0 {
		return false, err
	}
	pairs, err := x.store.BusyPairs(ctx, pairsPerCall)
	if err != nil {
		return false, err
	}
	if x.v3Asked.on != on {
		x.v3Asked = v3Asked{on, map[[2]common.Address]bool{}}
	}
	pairs = slices.DeleteFunc(append(pairs, [2]common.Address{x.profile.Contracts.USDG.Address}),
		func(pair [2]common.Address) bool { return x.v3Asked.pairs[pair] })
	if len(pairs) == 0 {
		return false, nil
	}
	found, err := x.lookup.V3Pools(ctx, status.HeadBlock, pairs)
	if err == nil {
		err = x.write(on, func() error { return x.addPools(ctx, found) })
	}
	for _, pair := range pairs {
		x.v3Asked.pairs[pair] = err == nil
	}
	return false, err
}

// surveyPools reads how deep pools are. Logs cannot tell that of a pool whose
// positions are older than the kept history.
func (x *Indexer) surveyPools(ctx context.Context) (bool, error) {
	surveys, err := x.store.SurveysDue(ctx, surveysPerCall)
	if err != nil || len(surveys) == 0 {
		return false, err
	}
	ids := make([]common.Hash, len(surveys))
	for i, s := range surveys {
		ids[i] = s.PoolID
	}
	depths, err := x.lookup.Depths(ctx, ids)
	if err != nil {
		return false, err
	}
	for i, depth := range depths {
		surveys[i].Liquidity, surveys[i].Tick = depth.Liquidity, depth.Tick
	}
	return len(surveys) == surveysPerCall, x.store.SaveSurveys(ctx, surveys)
}
