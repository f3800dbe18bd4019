package indexer

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/store"
)

const (
	tokensPerStep = 1000
	busiestTokens = 200
)

// readTokens asks new tokens for their names and decimals, and checks which are
// Stock Tokens.
func (x *Indexer) readTokens(ctx context.Context) (bool, error) {
	return x.readListed(ctx, x.store.TokensDue, tokensPerStep)
}

func (x *Indexer) readBusiestTokens(ctx context.Context) (bool, error) {
	return x.readListed(ctx, x.store.TokensDue, busiestTokens)
}

// rereadTokens asks again those that keep trading, since a token can be renamed.
func (x *Indexer) rereadTokens(ctx context.Context) (bool, error) {
	return x.readListed(ctx, x.store.TokensTraded, busiestTokens)
}

func (x *Indexer) readListed(ctx context.Context, list func(context.Context, int) ([]common.Address, error), limit int) (bool, error) {
	due, err := list(ctx, limit)
	if err != nil || len(due) == 0 {
		return false, err
	}
	var read []erc20.Token
	head, err := x.atHead(ctx, func(block uint64) (err error) {
		read, err = erc20.Read(ctx, x.background, x.profile, block, due)
		return err
	})
	if err != nil {
		return false, err
	}
	var tokens []store.Token
	var silent []common.Address
	for _, t := range read {
		if t.IsToken {
			tokens = append(tokens, store.Token{Address: t.Address, Symbol: t.Symbol, Name: t.Name, Decimals: t.Decimals, IsStock: t.IsStock})
		} else {
			silent = append(silent, t.Address)
		}
	}
	defer x.ranking.due.Store(true)
	return true, x.store.SaveTokens(ctx, head, tokens, silent)
}
