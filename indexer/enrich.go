package indexer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/erc20"
	"github.com/hookline/hookline/internal/ingest"
	"github.com/hookline/hookline/store"
)

const (
	tokensPerStep = 4000
	tokensPerRead = 200
	// tokenRetryBlocks, about an hour's, pass before a silent token is asked again.
	tokenRetryBlocks = 36_000
	headersPerStep   = 50
)

// readTokens asks tokens for their names and decimals, and checks which are
// Stock Tokens.
func (x *Indexer) readTokens(ctx context.Context) (bool, error) {
	return x.readDueTokens(ctx, tokensPerStep)
}

func (x *Indexer) readBusiestTokens(ctx context.Context) (bool, error) {
	return x.readDueTokens(ctx, tokensPerRead)
}

func (x *Indexer) readDueTokens(ctx context.Context, limit int) (bool, error) {
	status, err := x.store.Status(ctx)
	if err != nil {
		return false, err
	}
	due, err := x.store.TokensDue(ctx, status.HeadBlock-min(status.HeadBlock, tokenRetryBlocks), limit)
	if err != nil {
		return false, err
	}
	for some := range slices.Chunk(due, tokensPerRead) {
		if err := x.readSomeTokens(ctx, some); err != nil {
			return false, err
		}
	}
	return len(due) > 0, nil
}

func (x *Indexer) readSomeTokens(ctx context.Context, due []common.Address) error {
	status, err := x.store.Status(ctx)
	if err != nil {
		return err
	}
	// Not at the latest block: a node that lags would know nothing of a new token.
	read, err := erc20.Read(ctx, x.background, x.profile, status.HeadBlock, due)
	if err != nil && ctx.Err() == nil && status.Lag() > store.MaxLag {
		read, err = erc20.Read(ctx, x.background, x.profile, chain.Latest, due) // the head's state may be gone
	}
	if err != nil {
		return err
	}
	var tokens []store.Token
	var mute []common.Address
	for _, t := range read {
		if t.IsToken {
			tokens = append(tokens, store.Token{Address: t.Address, Symbol: t.Symbol, Name: t.Name, Decimals: t.Decimals, IsStock: t.IsStock})
		} else {
			mute = append(mute, t.Address)
		}
	}
	defer x.ranking.due.Store(true)
	return x.store.SaveTokens(ctx, status.HeadBlock, tokens, mute)
}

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
