package portfolio

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
)

const (
	// searchTime leaves the call time to answer. The search keeps its progress.
	searchTime = 12 * time.Second
	// whollyBought leaves room for a token that rounds its balances.
	whollyBought = 1 - 1e-9
)

// Of values a wallet, the largest position first.
func (s *Service) Of(ctx context.Context, wallet common.Address) (Portfolio, error) {
	p := Portfolio{Wallet: wallet.Hex(), Warnings: s.search(ctx)}
	trades, err := s.Fills.Ledger.Trades(ctx, ledger.TradeFilter{Wallet: wallet})
	if err != nil {
		return p, err
	}
	held, err := s.holdings(ctx, &p, wallet, trades)
	if err != nil {
		return p, err
	}
	status, err := s.Store.Status(ctx)
	if err != nil {
		return p, err
	}
	if problem := status.Problem(p.Block); problem != "" {
		p.Warnings = append(p.Warnings, "Tokens that came from elsewhere may be missing. "+problem)
	}

	books := keepBooks(trades, s.Profile.Contracts.USDG.Address)
	for some := range slices.Chunk(held, trade.MaxPriced) {
		var ask trade.PricesInput
		for _, h := range some {
			ask.Tokens = append(ask.Tokens, h.Address.Hex())
		}
		priced, err := s.Trade.Prices(ctx, ask)
		if err != nil {
			return p, err
		}
		for i, h := range some {
			p.Positions = append(p.Positions, position(h, priced.Prices[i].PriceUSD, books.lots[h.Address]))
		}
	}
	slices.SortStableFunc(p.Positions, func(a, b Position) int { return cmp.Compare(orZero(b.ValueUSD), orZero(a.ValueUSD)) })
	for _, position := range p.Positions {
		p.TotalUSD += orZero(position.ValueUSD)
		p.UnrealizedUSD += orZero(position.UnrealizedUSD) + orZero(cmp.Or(position.Bought, &Bought{}).UnrealizedUSD)
	}
	p.TotalUSD, p.UnrealizedUSD = *dollars(p.TotalUSD), *dollars(p.UnrealizedUSD)
	p.RealizedUSD, p.GasUSD = *dollars(books.realizedUSD), *dollars(books.gasUSD)
	s.quoteExits(ctx, &p)
	return p, nil
}

// search brings the ledger's fills up to date, or warns that it could not.
func (s *Service) search(ctx context.Context) (warnings []string) {
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	if err := s.Fills.Search(ctx); err != nil {
		return []string{"Fills that were not reported with trade_status may be missing: " + err.Error()}
	}
	return nil
}

// position values a holding. Pools trade tokens, so their price already includes
// a Stock Token's multiplier.
func position(h holding, price *float64, bought *lot) Position {
	p := Position{Address: h.Address.Hex(), Symbol: h.Symbol, Balance: units.Format(h.balance, h.Decimals), PriceUSD: price, IsStock: h.IsStock, Impostor: h.impostor}
	if h.multiplier != nil && h.multiplier.Sign() > 0 {
		p.Shares, p.Multiplier = units.Format(trade.Shares(h.balance, h.multiplier), h.Decimals), units.Format(h.multiplier, 18)
	}
	above := func(amount *big.Int, costUSD float64) *float64 {
		if price == nil {
			return nil
		}
		return dollars(units.Float(amount, h.Decimals)**price - costUSD)
	}
	if p.ValueUSD = above(h.balance, 0); bought == nil {
		return p
	}
	p.RealizedUSD = *dollars(bought.realized)
	switch covered, cost := bought.part(h.balance); {
	case ratio(covered, h.balance) >= whollyBought:
		p.CostUSD, p.UnrealizedUSD = dollars(cost), above(h.balance, cost)
	case covered.Sign() > 0:
		p.Bought = &Bought{Balance: units.Format(covered, h.Decimals), CostUSD: *dollars(cost), UnrealizedUSD: above(covered, cost)}
	}
	return p
}

// dollars rounds to USDG's own precision.
func dollars(usd float64) *float64 { return new(units.Round(usd, 6)) }

func orZero(usd *float64) float64 { return *cmp.Or(usd, new(float64)) }
