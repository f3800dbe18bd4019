package trade

import (
	"fmt"
	"math/big"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
)

// tax is what a trade's two tokens keep of its transfers.
type tax struct {
	sale, purchase float64 // fractions
	// proceeds is what a taxed sale brought in its trial. The terms then go by that, and the
	// router's minimum holds, since the output is not taxed. Nil: no taxed trade can be built.
	proceeds *big.Int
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

// refuseTax fails a taxed trade for which no amount can be promised: a purchase, since the router checks
// its minimum before the last transfer, and a sale that has no proceeds. One that Fees refuses, or a
// purchase that Sellable does, is left for them to explain.
func (t *priced) refuseTax() error {
	overFeeLimit := t.facts.FeePct != nil && *t.facts.FeePct/100 > t.policy.FeeLimit()
	unsellable := t.policy.RequireSellable && t.facts.Sellable != nil && !t.facts.Sellable.Passed()
	const promise = "so no amount can be promised"
	switch {
	case overFeeLimit, t.tax.proceeds != nil:
	case t.tax.purchase > 0 && !unsellable:
		return fmt.Errorf("%w: a purchase of %s arrives %g%% short, %s", routing.ErrTransferTax, text.Hex(t.out.Address), *percent(t.tax.purchase), promise)
	case t.tax.sale > 0:
		err := fmt.Errorf("%w: a sale of %s reaches its pool %g%% short, %s", routing.ErrTransferTax, text.Hex(t.in.Address), *percent(t.tax.sale), promise)
		if t.exactOutput() {
			return fmt.Errorf("%w; %s", err, t.otherArgument())
		}
		return err
	}
	return nil
}

// taxWarnings names a tax that a trade will really pay.
func (t *priced) taxWarnings() []Warning {
	if t.tax.proceeds == nil {
		return nil
	}
	return []Warning{{levelMedium, fmt.Sprintf("%s keeps a tax of %g%% of this sale, which the amounts count", label(t.in), *percent(t.tax.sale))}}
}
