package main

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/trade/portfolio"
)

func (d *demo) showPortfolio(ctx context.Context) error {
	var p portfolio.Portfolio
	if err := d.agent.call(ctx, "portfolio", map[string]any{"wallet": agentWallet}, &p); err != nil {
		return err
	}
	if !slices.ContainsFunc(p.Positions, func(held portfolio.Position) bool { return held.Symbol == "NVDA" && held.CostUSD != nil }) {
		return errors.New("the portfolio does not know what the agent paid for its NVDA")
	}
	d.section("The agent's portfolio, worth " + report.USD(&p.TotalUSD))
	t := table.Table{Header: []string{"TOKEN", "BALANCE", "VALUE", "IF SOLD NOW", "COST"}}
	for _, held := range p.Positions {
		t.Add(held.Symbol, held.Balance, cents(held.ValueUSD), cents(held.ExitUSD), cents(held.CostUSD))
	}
	return t.WriteText(d.out)
}

// cents keeps the small differences between value, exit and cost, which report.USD would round away.
func cents(usd *float64) table.Figure {
	if usd == nil {
		return "-"
	}
	return table.Figure("$" + humanize.FormatFloat("#,###.##", *usd))
}
