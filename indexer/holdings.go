package indexer

import (
	"context"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm/lookup"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/index/pricing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	// slotsPerStep is over a megabyte each way, and about 300 launchpad pools.
	slotsPerStep = 12_000
	poolsPerStep = 1000
)

// readNewHoldings reads what pools hold that have begun to trade.
func (x *Indexer) readNewHoldings(ctx context.Context) (bool, error) {
	return x.readHoldings(ctx, false)
}

// refreshHoldings reads it again for those that may have changed since.
func (x *Indexer) refreshHoldings(ctx context.Context) (bool, error) {
	return x.readHoldings(ctx, true)
}

func (x *Indexer) readHoldings(ctx context.Context, refresh bool) (bool, error) {
	on := x.current.Load()
	due, err := x.store.StatesDue(ctx, refresh, poolsPerStep)
	if err != nil || len(due) == 0 {
		return false, err
	}
	var pools []uniswap.Pool
	for slots := 0; len(pools) < len(due) && slots < slotsPerStep; {
		pool := due[len(pools)].Pool
		pools, slots = append(pools, pool), slots+lookup.HoldingsCost(pool)
	}
	var held []lookup.Holdings
	head, err := x.atHead(ctx, func(block uint64) (err error) {
		held, err = x.lookup.Holdings(ctx, block, pools)
		return err
	})
	if err != nil {
		return false, err
	}
	states := make([]ingest.PoolState, len(pools))
	for i, h := range held {
		states[i] = ingest.PoolState{Pool: pools[i], State: pricing.State{Price: h.Price, Liquidity: h.Liquidity, Amounts: h.Amounts}, ProtocolFees: h.ProtocolFees}
	}
	return true, x.write(on, func() error { return x.store.SaveStates(ctx, head, states) })
}

// atHead reads the chain's state at the index's head, which it returns. The latest
// block will not do: a node that lags would know nothing of a new pool or token.
func (x *Indexer) atHead(ctx context.Context, read func(block uint64) error) (uint64, error) {
	status, err := x.store.Status(ctx)
	if err != nil {
		return 0, err
	}
	err = read(status.HeadBlock)
	if err != nil && ctx.Err() == nil && status.Lag() > store.MaxLag {
		err = read(chain.Latest) // the head's state may be gone
	}
	return status.HeadBlock, err
}
