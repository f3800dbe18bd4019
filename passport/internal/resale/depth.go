package resale

import (
	"context"
	"math/big"
	"slices"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// Depth is how much of a token one pool buys.
type Depth struct {
	// Price is what a unit brings in a very small sale, before fees and taxes.
	Price float64
	// Amounts has the largest sale within each price impact that was asked for.
	Amounts []*big.Int
	// Limit is the largest sale that the token or the hook allows, if that is less than the pool could take.
	Limit *big.Int
}

// Measure finds the largest sales whose price impact stays within each of some
// rising fractions. The report is that of a purchase in the pool. The result is
// nil if no wallet can be given the token. Run it in [evm.Gather].
func Measure(ctx context.Context, state *evm.State, wallet swap.Trader, purchase uniswap.Plan, r Report, impacts ...float64) (*Depth, error) {
	t, state := newTrader(ctx, state, wallet, purchase.TokenOut)
	back, funded := reversed(purchase), true
	sell := func(amount *big.Int) fill {
		holder := state.Fork()
		if amount.Sign() == 0 || !t.ok(t.Fund(ctx, holder, t.token, amount)) {
			funded = false
			return refused("the wallet could not be given the tokens")
		}
		return t.sell(after(holder, r.Wait), back, amount)
	}
	rate := func(f fill) float64 { return swap.Float(f.received) / swap.Float(f.paid) }

	depth, amount := &Depth{}, scaled(r.Bought, 0.01)
	small := sell(amount)
	switch {
	case !funded || !small.ok() && !small.dry:
		return nil, t.err
	case small.dry: // a launch that nobody has bought into
		depth.Price = swap.Float(r.Paid) * (1 - r.BuyFee) * (1 - r.BuyTax) / swap.Float(r.Bought)
		depth.Amounts = slices.Repeat([]*big.Int{new(big.Int)}, len(impacts))
		return depth, nil
	}
	depth.Price = rate(small) / max(small.kept, 1e-6)
	for _, impact := range impacts {
		var failed fill
		within := func(amount *big.Int) bool {
			f := sell(amount)
			if f.ok() && rate(f) >= (1-impact)*rate(small) {
				return true
			}
			failed = f
			return false
		}
		// Growing step by step reads only the ticks that matter.
		next := scaled(amount, 4)
		for ; next.Cmp(maxAmount) < 0 && within(next); next = scaled(next, 4) {
			amount = next
		}
		amount = largest(amount, next, within)
		if depth.Amounts = append(depth.Amounts, amount); failed.byHook || failed.byToken {
			depth.Limit = amount
		}
	}
	return depth, t.err
}
