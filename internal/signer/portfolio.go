package signer

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/store"
)

// pricesPerCall is the most that the trading service prices at once.
const pricesPerCall = 30

var (
	callMultiplier = crypto.Keccak256([]byte("uiMultiplier()"))[:4]
	multiplierUnit = big.NewInt(1e18)
)

// Portfolio lists the wallet's ETH, USDG and the Stock Tokens that the index knows.
func (t *Trader) Portfolio(ctx context.Context, _ struct{}) (Portfolio, error) {
	usdg, err := t.market.Trade.ResolveSymbol(ctx, "USDG")
	if err != nil {
		return Portfolio{}, err
	}
	stocks, err := t.market.Store.StockTokens(ctx)
	if err != nil {
		return Portfolio{}, err
	}
	balanceOf := erc20.BalanceOf(t.Address())
	reads := []evm.Read{{To: usdg.Address, Data: balanceOf}}
	for _, stock := range stocks {
		reads = append(reads, evm.Read{To: stock.Address, Data: balanceOf}, evm.Read{To: stock.Address, Data: callMultiplier})
	}
	var wei big.Int
	balance := chain.Balance(t.Address(), chain.Latest, &wei)
	replies, block, err := evm.ReadAll(ctx, t.market.Client, chain.Latest, reads, balance)
	switch {
	case err != nil:
		return Portfolio{}, err
	case balance.Err != nil:
		return Portfolio{}, balance.Err
	case replies[0].Uint() == nil:
		return Portfolio{}, errors.New("USDG does not answer balanceOf()")
	}

	p := Portfolio{
		Address: t.Address().Hex(), Network: t.market.Profile.Name, AsOf: now(),
		ETHBalance: units.Format(&wei, etherDecimals), USDGBalance: units.Format(replies[0].Uint(), usdg.Decimals),
	}
	status, err := t.market.Store.Status(ctx)
	if err != nil {
		return Portfolio{}, err
	}
	if problem := status.Problem(block); problem != "" {
		p.Warnings = append(p.Warnings, "Stock Tokens may be missing. "+problem)
	}
	var held []holding
	for i, stock := range stocks {
		switch h := (holding{stock, replies[1+2*i].Uint(), replies[2+2*i].Uint()}); {
		case h.balance == nil:
			p.Warnings = append(p.Warnings, stock.Address.Hex()+" does not answer balanceOf(), and is left out")
		case h.balance.Sign() > 0:
			held = append(held, h)
		}
	}
	err = t.value(ctx, &p, held)
	return p, err
}

type holding struct {
	store.Token
	balance, multiplier *big.Int
}

// value adds the holdings to the portfolio, at their pools' prices.
func (t *Trader) value(ctx context.Context, p *Portfolio, held []holding) error {
	t.market.AwaitPools(ctx)
	for some := range slices.Chunk(held, pricesPerCall) {
		var ask trade.PricesInput
		for _, h := range some {
			ask.Tokens = append(ask.Tokens, h.Address.Hex())
		}
		priced, err := t.market.Trade.Prices(ctx, ask)
		if err != nil {
			return err
		}
		for i, h := range some {
			price := priced.Prices[i]
			position := Position{Symbol: price.Symbol, Address: price.Address, BalanceTokens: units.Format(h.balance, h.Decimals)}
			if h.multiplier != nil {
				shares := new(big.Int).Mul(h.balance, h.multiplier)
				position.ShareEquivalent = new(units.Format(shares.Div(shares, multiplierUnit), h.Decimals))
			}
			if price.PriceUSD == nil {
				p.UnpricedSymbols = append(p.UnpricedSymbols, position.Symbol)
			} else { // pools trade tokens, so their price already includes the multiplier
				position.ValueUSD = new(units.Float(h.balance, h.Decimals) * *price.PriceUSD)
				p.TotalStockValueUSD += *position.ValueUSD
			}
			p.Positions = append(p.Positions, position)
		}
	}
	return nil
}
