package trade

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// tax is what a trade's two tokens keep of its transfers.
type tax struct {
	sale, purchase float64 // fractions
	// proceeds is what a taxed sale brought in its trial. The terms then go by that, and the
	// router's minimum holds, since the output is not taxed. Nil: no taxed trade can be built.
	proceeds *big.Int
	// unsold is the sale's trial, if that did not go through.
	unsold saleCheck
}

func (x tax) total() float64 { return min(1-(1-x.sale)*(1-x.purchase), 1) }

// estimate is about what the tax leaves of an output. It is for display.
func (x tax) estimate(amount *big.Int) *big.Int {
	if x.total() == 0 || amount == nil {
		return amount
	}
	left, _ := new(big.Float).Mul(new(big.Float).SetInt(amount), big.NewFloat(1-x.total())).Int(nil)
	return left
}

// deduct is estimate for an output of the terms, unless they count the tax already.
func (x tax) deduct(amount *big.Int) *big.Int {
	if x.proceeds != nil {
		return amount
	}
	return x.estimate(amount)
}

func (t *priced) overFeeLimit() bool {
	pct := t.cost().FeePct
	return pct != nil && *pct/100 > t.policy.FeeLimit()
}

// sellsInV3 reports whether the input goes to a v3 pool, which reverts if it arrives short.
func (t *priced) sellsInV3() bool {
	return slices.ContainsFunc(t.quote.Plan.Legs, func(leg uniswap.Leg) bool {
		return leg.Pool.Protocol == uniswap.V3 && leg.CurrencyIn() == t.in.Address
	})
}

// reroute searches again if a sale's trial shows that its tax rules the route out. Only a trial
// can, since a token may tax other transfers and not this sale, or the reverse.
func (s *Service) reroute(ctx context.Context, t *priced) error {
	if t.tax.unsold.failed && t.sellsInV3() {
		other := *t
		other.found.NoV3Sale = true
		if err := s.adopt(ctx, t, &other, func() bool { return !other.tax.unsold.failed || other.tax.sale > 0 }); err != nil {
			return err
		}
	}
	if t.tax.proceeds == nil || !t.overFeeLimit() || t.tax.sale >= t.policy.FeeLimit() {
		return nil
	}
	other := *t
	other.found.Tax = t.tax.sale
	return s.adopt(ctx, t, &other, func() bool { return !other.tax.unsold.failed && !other.overFeeLimit() })
}

// adopt routes and tries a copy of a trade, which takes its place if it has a route and is better.
func (s *Service) adopt(ctx context.Context, t, other *priced, better func() bool) error {
	err := other.search(ctx)
	if _, none := errors.AsType[*routing.RouteError](err); none {
		return nil
	} else if err != nil {
		return err
	}
	if err = s.tryRoute(ctx, other); err == nil && better() {
		*t = *other
	}
	return err
}

// refuseTax fails a taxed trade for which no amount can be promised: a purchase, since the router checks
// its minimum before the last transfer, and a sale that has no proceeds. One that Fees refuses, or that
// Sellable does for another cause than the tax, is left for them to explain.
func (t *priced) refuseTax() error {
	unsellable := t.policy.RequireSellable && t.sales.failed()
	switch {
	case t.overFeeLimit(), t.tax.proceeds != nil:
		return nil
	case t.tax.purchase > 0 && !unsellable:
		return fmt.Errorf("%w: a purchase of %s arrives %g%% short, so no amount can be promised", routing.ErrTransferTax, text.Hex(t.out.Address), *percent(t.tax.purchase))
	case t.tax.sale == 0:
		return nil
	}
	err := fmt.Errorf("%w: a sale of %s reaches its pool %g%% short", routing.ErrTransferTax, text.Hex(t.in.Address), *percent(t.tax.sale))
	switch {
	case t.tax.unsold.failed && t.sellsInV3():
		return fmt.Errorf("%w, which a v3 pool refuses, and no v4 pool can take it", err)
	case t.exactOutput():
		return fmt.Errorf("%w, so no amount can be promised; %s", err, t.otherArgument())
	case t.quote.Plan.ExactOutput:
		return fmt.Errorf("%w, which a pool that takes only exact outputs refuses", err)
	case unsellable:
		return nil
	case t.tax.unsold.detail != "":
		return fmt.Errorf("%w, so only its trial can give an amount, and %s", err, t.tax.unsold.detail)
	}
	return fmt.Errorf("%w, so no amount can be promised", err)
}

// taxWarnings names a tax that a trade will really pay, and the pools that it goes without.
func (t *priced) taxWarnings() (warnings []Warning) {
	if t.tax.proceeds != nil {
		warnings = []Warning{{levelMedium, fmt.Sprintf("%s keeps a tax of %g%% of this sale, which the amounts count", label(t.in), *percent(t.tax.sale))}}
	}
	if t.found.NoV3Sale {
		warnings = append(warnings, Warning{levelInfo, fmt.Sprintf("a sale of %s reverts in v3, so the search left those pools out", label(t.in))})
	}
	return warnings
}
