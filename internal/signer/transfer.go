package signer

import (
	"context"
	"fmt"
	"math/big"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/tools"
	"github.com/hookline/hookline/internal/trade"
)

// Transfer previews a transfer of USDG, or signs and sends one that was previewed.
func (t *Trader) Transfer(ctx context.Context, input TransferInput) (result TransferResult, err error) {
	to, err := text.Address(input.To)
	if err != nil {
		return result, tools.Errorf(tools.CodeInvalid, "to: %v", err)
	}
	usdg, err := t.market.Trade.ResolveSymbol(ctx, "USDG")
	if err != nil {
		return result, err
	}
	amount, err := units.Parse(input.Amount, usdg.Decimals)
	if err != nil {
		return result, tools.Invalid(err)
	}
	o := trade.TransferOrder{From: t.Address().Hex(), To: to.Hex(), Amount: units.Format(amount, usdg.Decimals), Limit: t.caps.rules}
	terms := func(allowed trade.Transfer) TransferTerms {
		return TransferTerms{
			Action: "transfer", Network: t.market.Profile.Name, From: o.From, To: o.To,
			Amount: o.Amount + " USDG", ValueUSD: allowed.Size.Float(),
		}
	}
	result.TransferTerms, result.Outcome, err = run(ctx, t, order[TransferTerms]{
		kind:    ledger.KindTransfer,
		request: request{Meaning: fmt.Sprintf("transfer %s USDG to %s", o.Amount, o.To)},
		preview: func(ctx context.Context) (TransferTerms, *big.Int, error) {
			allowed, err := t.market.Trade.PreviewTransfer(ctx, o)
			return terms(allowed), nil, err
		},
		build: func(ctx context.Context, _ *turn, _ *big.Int) (TransferTerms, payment, error) {
			built, err := t.market.Trade.BuildTransfer(ctx, o)
			if err != nil {
				return TransferTerms{}, payment{}, err
			}
			return terms(built), payment{*built.Tx, built.Size, built.LedgerID}, nil
		},
	}, input.Confirm)
	return result, err
}
