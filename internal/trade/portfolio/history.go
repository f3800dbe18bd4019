package portfolio

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/internal/trade/fills"
)

// History is the ledger's swaps, newest first: one entry for each fill.
type History struct {
	Trades   []fills.Report `json:"trades"`
	Before   int64          `json:"before,omitzero" jsonschema:"Pass this as before for the older trades."`
	Warnings []string       `json:"warnings,omitempty"`
}

// History lists up to filter.Limit trades.
func (s *Service) History(ctx context.Context, filter ledger.TradeFilter) (History, error) {
	h, limit := History{Warnings: s.search(ctx)}, filter.Limit
	filter.Limit++
	trades, err := s.Fills.Ledger.Trades(ctx, filter)
	if len(trades) > limit {
		trades, h.Before = trades[:limit], trades[limit-1].ID
	}
	for _, t := range trades {
		h.Trades = append(h.Trades, fills.DescribeAll(t)...)
	}
	return h, err
}

// Status reports any transaction, and keeps it if it carries a trade's calldata.
func (s *Service) Status(ctx context.Context, hash common.Hash) (fills.Report, error) {
	t, fill, err := s.Fills.Observe(ctx, hash)
	if err != nil {
		return fills.Report{}, err
	}
	report := fills.Describe(t, fill)
	if report.GasUSD == nil && fill.GasWei != nil {
		// Without a price the status still stands.
		if priced, err := s.Trade.Prices(ctx, trade.PricesInput{Tokens: []string{"ETH"}}); err == nil {
			report.GasUSD = fills.GasUSD(fill.GasWei, priced.Prices[0].PriceUSD)
		}
	}
	return report, nil
}
