package tools

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade/fills"
	"github.com/hookline/hookline/internal/trade/portfolio"
)

const defaultHistory = 10

type portfolioInput struct {
	Wallet string `json:"wallet,omitempty" jsonschema:"The wallet's 0x address. Only a server with a wallet of its own can do without."`
}

func (t Trading) portfolio() *Operation {
	return Define(Spec{
		Name:  "portfolio",
		Title: "Show a wallet's portfolio",
		Description: "Lists a wallet's ETH and traded tokens with their value, what selling each would really bring (exitUsd), and profit and loss. " +
			"Cost comes from this server's own fills, and is null for what came from elsewhere.",
		Group: GroupQuote, Private: true, Method: http.MethodGet, Path: "/portfolio",
	}, routed(t, func(ctx context.Context, in portfolioInput) (portfolio.Portfolio, error) {
		wallet, err := t.wallet(in.Wallet)
		if err == nil && wallet == (common.Address{}) {
			err = Errorf(CodeInvalid, "wallet is required")
		}
		if err != nil {
			return portfolio.Portfolio{}, err
		}
		return t.Portfolio.Of(ctx, wallet)
	}))
}

// wallet reads an argument that defaults to the server's own wallet.
func (t Trading) wallet(written string) (common.Address, error) {
	if written == "" {
		return t.Wallet, nil
	}
	wallet, err := text.Address(written)
	if err != nil {
		return wallet, Errorf(CodeInvalid, "wallet: %v", err)
	}
	return wallet, nil
}

type tradeStatusInput struct {
	TxHash string `json:"txHash" jsonschema:"The hash of the transaction that was sent."`
}

func (t Trading) tradeStatus() *Operation {
	return Define(Spec{
		Name:  "trade_status",
		Title: "Check a sent trade",
		Description: "Says whether a transaction is pending, succeeded, reverted or is unknown to the node. For a swap built here it gives " +
			"the amounts that really moved, the gas in dollars, the shortfall against the quote and the hook's take.",
		Group: GroupQuote, Private: true, Method: http.MethodGet, Path: "/trades/{txHash}",
	}, func(ctx context.Context, in tradeStatusInput) (fills.Report, error) {
		hash, err := text.Hash(in.TxHash)
		if err != nil {
			return fills.Report{}, Errorf(CodeInvalid, "txHash: %v", err)
		}
		return t.Portfolio.Status(ctx, hash)
	})
}

type tradeHistoryInput struct {
	Wallet string `json:"wallet,omitempty" jsonschema:"Only this wallet's trades. A server with a wallet defaults to its own."`
	Since  string `json:"since,omitempty" jsonschema:"Only trades built since then: a span such as 24h or 7d, a date, or an RFC 3339 time."`
	Before int64  `json:"before,omitempty" jsonschema:"Only trades with a lower ledgerId, to page back."`
	Limit  int    `json:"limit,omitempty" min:"1" max:"100" jsonschema:"How many trades. Defaults to 10."`
}

func (t Trading) tradeHistory() *Operation {
	return Define(Spec{
		Name:        "trade_history",
		Title:       "List past trades",
		Description: "Lists the swaps built here, newest first, each fill as trade_status gives it. It also finds fills that nobody reported.",
		Group:       GroupQuote, Private: true, Method: http.MethodGet, Path: "/trades",
	}, func(ctx context.Context, in tradeHistoryInput) (history portfolio.History, err error) {
		filter := ledger.TradeFilter{Before: in.Before, Limit: cmp.Or(in.Limit, defaultHistory)}
		if filter.Wallet, err = t.wallet(in.Wallet); err != nil {
			return history, err
		}
		if filter.Since, err = units.ParseSince(in.Since, time.Now()); err != nil {
			return history, Errorf(CodeInvalid, "since: %v", err)
		}
		return t.Portfolio.History(ctx, filter)
	})
}
