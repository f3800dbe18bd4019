package tools

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hookline/hookline/internal/trade"
)

type stockInput struct {
	Offset int `json:"offset,omitempty" min:"0" jsonschema:"How many tokens to skip, to continue a list that was cut."`
	Limit  int `json:"limit,omitempty" min:"1" max:"5000" jsonschema:"How many tokens to return. The default is as many as fit a short reply."`
}

type stockResult struct {
	trade.StockTokensResult
	Note string `json:"note,omitempty"`
}

func (t Trading) stockTokens() *Operation {
	return Define(Spec{
		Name:  "stock_tokens",
		Title: "List genuine Stock Tokens",
		Description: "Lists the genuine Stock Tokens by symbol, and whether the policy lets each be traded. " +
			"A token is genuine by its code and beacon; its name proves nothing. To look up one ticker, use find_token.",
		Method: http.MethodGet, Path: "/stock-tokens",
	}, func(ctx context.Context, in stockInput) (stockResult, error) {
		all, err := t.Trade.StockTokens(ctx)
		return stockPage(all, in), TradeError(err)
	})
}

func stockPage(all trade.StockTokensResult, in stockInput) stockResult {
	rest := all.Tokens[min(in.Offset, len(all.Tokens)):]
	within := func(n int) stockResult {
		page := stockResult{StockTokensResult: all}
		if page.Tokens = rest[:min(n, len(rest))]; n < len(rest) {
			page.Note = fmt.Sprintf("Cut to %d of %d tokens; continue with offset %d, or give limit.", n, all.Count, in.Offset+n)
		}
		return page
	}
	if in.Limit > 0 {
		return within(in.Limit)
	}
	return within(fitting(len(rest), func(n int) any { return within(n) }))
}
