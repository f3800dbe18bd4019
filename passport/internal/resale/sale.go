package resale

import (
	"context"
	"slices"
	"time"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
)

// Sale tries a sale as it would go once the wallet holds the tokens and has
// approved them. Pass it to [Run].
func Sale(ctx context.Context, state *evm.State, wallet swap.Trader, trade Trade) (Report, error) {
	t, state := newTrader(ctx, state, wallet, trade.Plan.TokenIn)
	if !t.ok(t.Fund(ctx, state, t.token, trade.MaxIn)) {
		return untested("the wallet could not be given the tokens"), t.err
	}
	if !t.approve(state, t.token) {
		return Report{}.unsellable("the token refuses approvals"), t.err
	}
	sells := func(state *evm.State) bool { return t.send(state, trade.Plan, trade.MaxIn).ok() }
	sellsAfter := func(d time.Duration) bool { return sells(After(state, d)) }

	f := t.send(state.Fork(), trade.Plan, trade.MaxIn)
	r := Report{Verdict: Sellable, Sold: f.ok(), SellTax: f.tax, SellFee: f.fee}
	if f.ok() {
		r.Paid, r.Bought = f.paid, f.received
		return r, t.err
	}
	if opens := slices.IndexFunc(moments, sellsAfter); opens > 0 {
		r.Wait = firstMoment(moments[opens-1], moments[opens], sellsAfter)
		r = r.unsellable("%s; it goes through in %s", f.refusal, length(state, r.Wait, sells))
		return r, t.err
	}
	plan := trade.Plan
	plan.ExactOutput = false
	r.Limit = t.saleLimit(state, plan, trade.MaxIn)
	return r.unsellable("%s", f.refusal), t.err
}
