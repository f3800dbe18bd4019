package indexer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
)

// A pool is flagged when its top handful of accounts sent at least handfulShare
// of the sample. An honest pool's arbitrage bots stay well below that.
const (
	handful      = 5
	handfulShare = 0.9
)

var sampleRule = ingest.SampleRule{Pools: 50, MinSwaps: 30, Size: 48, MaxAge: 6 * 3600}

// sampleTraders looks up who sent some of a busy pool's swaps. A log names only
// the router.
func (x *Indexer) sampleTraders(ctx context.Context) (bool, error) {
	on := x.current.Load()
	sample, due, err := x.store.SampleDue(ctx, sampleRule)
	if err != nil || !due {
		return false, err
	}
	calls := make([]*chain.Call, len(sample.Swaps))
	for i := range calls {
		calls[i] = chain.TransactionSender(sample.Swaps[i].TxHash, &sample.Swaps[i].Account)
	}
	if err := x.background.Batch(ctx, calls...); err != nil {
		return false, err
	}
	var answered []ingest.SampledSwap
	for i, call := range calls {
		if call.Err == nil {
			answered = append(answered, sample.Swaps[i])
		} else if !errors.Is(call.Err, chain.ErrNotFound) {
			return false, call.Err
		}
	}
	if len(answered) == 0 && len(calls) > 0 {
		return false, errors.New("no endpoint finds the transactions of recent swaps")
	}
	sample.Swaps, sample.FewAccounts = answered, fewAccounts(answered)
	return true, x.write(on, func() error { return x.store.SaveSample(ctx, sample) })
}

func fewAccounts(swaps []ingest.SampledSwap) bool {
	byAccount := map[common.Address]int{}
	for _, swap := range swaps {
		byAccount[swap.Account]++
	}
	counts, top := slices.Sorted(maps.Values(byAccount)), 0
	for _, n := range counts[max(0, len(counts)-handful):] {
		top += n
	}
	return len(swaps) >= sampleRule.MinSwaps && float64(top) >= handfulShare*float64(len(swaps))
}
