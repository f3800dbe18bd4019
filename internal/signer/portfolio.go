package signer

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/internal/trade/portfolio"
)

// Portfolio is the answer of get_my_portfolio: the portfolio tool's, in hood-mcp's shape.
type Portfolio struct {
	Address            string     `json:"address"`
	Network            string     `json:"network"`
	ETHBalance         string     `json:"ethBalance"`
	USDGBalance        string     `json:"usdgBalance"`
	TotalStockValueUSD float64    `json:"totalStockValueUsd"`
	TotalUSD           float64    `json:"totalUsd"`
	RealizedUSD        float64    `json:"realizedUsd"`
	Positions          []Position `json:"positions"`
	UnpricedSymbols    []string   `json:"unpricedSymbols"`
	AsOf               string     `json:"asOf"`
	Warnings           []string   `json:"warnings,omitempty"`
}

// Position is a holding of any token but ETH and USDG.
type Position struct {
	Symbol        string `json:"symbol"`
	Address       string `json:"address"`
	BalanceTokens string `json:"balanceTokens"`
	// ShareEquivalent differs from a Stock Token's balance after a split or a dividend.
	ShareEquivalent *string  `json:"shareEquivalent"`
	ValueUSD        *float64 `json:"valueUsd"`
	ExitUSD         *float64 `json:"exitUsd"`
	CostUSD         *float64 `json:"costUsd"`
	UnrealizedUSD   *float64 `json:"unrealizedUsd"`
	Impostor        bool     `json:"impostor,omitempty" jsonschema:"It is named like a genuine token that it is not."`
	Note            string   `json:"note,omitempty"`
}

// Portfolio lists what the wallet holds.
func (t *Trader) Portfolio(ctx context.Context, _ struct{}) (Portfolio, error) {
	t.market.AwaitPools(ctx)
	held, err := t.market.Portfolio.Of(ctx, t.Address())
	if err != nil {
		return Portfolio{}, err
	}
	p := Portfolio{
		Address: held.Wallet, Network: t.market.Profile.Name, USDGBalance: "0",
		TotalUSD: held.TotalUSD, RealizedUSD: held.RealizedUSD, AsOf: now(), Warnings: held.Warnings,
	}
	for _, position := range held.Positions {
		switch position.Address {
		case ether.Hex():
			p.ETHBalance = position.Balance
		case t.market.Profile.Contracts.USDG.Address.Hex():
			p.USDGBalance = position.Balance
		default:
			p.add(position)
		}
	}
	return p, nil
}

func (p *Portfolio) add(held portfolio.Position) {
	position := Position{
		Symbol: held.Symbol, Address: held.Address, BalanceTokens: held.Balance, Impostor: held.Impostor,
		ValueUSD: held.ValueUSD, ExitUSD: held.ExitUSD, CostUSD: held.CostUSD, UnrealizedUSD: held.UnrealizedUSD, Note: held.Note,
	}
	if held.Shares != "" {
		position.ShareEquivalent = &held.Shares
	}
	if held.ValueUSD == nil {
		p.UnpricedSymbols = append(p.UnpricedSymbols, cmp.Or(held.Symbol, held.Address))
	} else if held.IsStock {
		p.TotalStockValueUSD += *held.ValueUSD
	}
	p.Positions = append(p.Positions, position)
}
