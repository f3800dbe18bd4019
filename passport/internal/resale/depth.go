package resale

import (
	"context"
	"math"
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
	back, funded := reversed(purchase), t.approve(state, t.token)
	sell := func(amount *big.Int) fill {
		holder := state.Fork()
		if amount.Sign() == 0 || !t.ok(t.Fund(ctx, holder, t.token, amount)) {
			funded = false
			return refused("the wallet could not be given the tokens")
		}
		return t.sell(After(holder, r.Wait), back, amount)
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
	impactOf := func(amount *big.Int) (float64, fill) {
		f := sell(amount)
		return 1 - rate(f)/rate(small), f
	}
	for _, target := range impacts {
		var limited bool
		amount, limited = largestWithin(target, amount, impactOf)
		if depth.Amounts = append(depth.Amounts, amount); limited {
			depth.Limit = amount
		}
	}
	return depth, t.err
}

// largestWithin finds, to about 1%, the largest sale within a price impact, from one
// that is. It is limited if more was refused. Large sales cross many ticks, so it takes
// impact to grow with the amount, and overshoots little.
func largestWithin(target float64, low *big.Int, impactOf func(*big.Int) (float64, fill)) (_ *big.Int, limited bool) {
	const near, maxGrowth, maxSteps = 0.01, 100, 40
	high, next := maxAmount, scaled(low, 4)
	for range maxSteps {
		impact, f := impactOf(next)
		switch {
		case f.ok() && impact <= target && impact >= (1-near)*target:
			return next, false
		case f.ok() && impact <= target:
			low = next
		default:
			high, limited = next, f.byHook || f.byToken
		}
		gap := swap.Float(high) / swap.Float(low)
		if gap < 1+near {
			break
		}
		if f.ok() {
			next = scaled(next, min((1-near/2)*target/max(impact, 1e-9), maxGrowth))
		}
		if next.Cmp(low) <= 0 || next.Cmp(high) >= 0 {
			next = scaled(low, min(math.Sqrt(gap), maxGrowth))
		}
	}
	return low, limited
}
