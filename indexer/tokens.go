package indexer

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/store"
)

const (
	tokensPerStep = 4000
	tokensPerRead = 200
	// tokenRetryBlocks, about an hour's, pass before a silent token is asked again.
	tokenRetryBlocks = 36_000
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
