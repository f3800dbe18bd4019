package probe

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/taint"
)

// quoteGas is what a quote has to spend.
const quoteGas = evm.MaxCallGas

// watching holds the inputs by which a hook can tell a quote from a trade, apart from the price of gas.
const watching = taint.Sender | taint.Wallet | taint.Balance | taint.WalletCode | taint.Gas

// quoted returns the trial as the quoter would be asked about it. The price of gas stays,
// since an honest fee may follow that. So does a wallet whose past is part of the trial.
func (t trial) quoted() trial {
	t.quoter, t.router, t.gas = true, common.Address{}, quoteGas
	if !t.ownAfter {
		t.wallet, t.spare, t.walletCode = common.Address{}, uint256.Int{}, false
	}
	return t
}

// compareWithQuote catches a hook that behaves while it is watched.
func (p *prober) compareWithQuote(ctx context.Context, l lead) error {
	ordinary := !l.quoter && l.router == common.Address{} && !l.walletCode && l.gas >= walletGas
	if !ordinary || !l.inputs.Has(watching) && (!l.first || l.ownAfter) {
		return nil
	}
	quote, err := p.try(ctx, l.quoted())
	if err != nil {
		return err
	}
	if gap(quote, l.sample) > 0 {
		return p.explainGap(ctx, l, quote)
	}
	// A hook may want both an empty origin and free gas before it believes that it is watched.
	if prices := taint.GasPrice | taint.BaseFee; quote.trace != nil && quote.trace.Inputs().Has(prices) {
		free, err := p.try(ctx, quote.with(func(t *trial) { t.gasPrice.Clear(); t.baseFee.Clear() }))
		if err != nil {
			return err
		}
		if gap(free, quote) > 0 {
			p.queue = append(p.queue, lead{sample: free, inputs: prices, odds: l.odds, via: l.via})
		}
	}
	return nil
}

// explainGap gives the quote one feature of the trade at a time, and names those that make it worse.
func (p *prober) explainGap(ctx context.Context, l lead, quote *sample) error {
	type feature struct {
		name   string
		inputs taint.Inputs
		trial  trial
	}
	features := []feature{
		{inputGas, taint.Gas, quote.with(func(t *trial) { t.gas = l.gas })},
		{inputBalance, taint.Balance, quote.with(func(t *trial) { t.spare = l.spare })},
		{inputOrigin, taint.Wallet, quote.with(func(t *trial) { t.wallet = l.wallet })},
		{inputOrigin, taint.Wallet, quote.with(func(t *trial) { t.wallet, t.spare, t.gas = l.wallet, l.spare, l.gas })},
	}
	cause := feature{name: inputRouter, inputs: taint.Sender}
	for _, f := range features {
		s, err := p.try(ctx, f.trial)
		if err != nil {
			return err
		}
		if gap(quote, s) > 0 {
			cause = f
			break
		}
	}
	explained := slices.ContainsFunc(p.findings, func(f finding) bool { return f.inputs.Has(cause.inputs) })
	if !explained {
		f := finding{step: step{point{sample: quote}, point{sample: l.sample}}, input: cause.name, inputs: cause.inputs, unit: "swap"}
		if l.odds < 1 {
			f.odds = l.odds
		}
		p.findings = append(p.findings, f)
	}
	return nil
}
