package trade

import (
	"fmt"
	"math/big"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
)

// tax is the fractions that a trade's two tokens keep of its transfers.
type tax struct{ sale, purchase float64 }

func (x tax) total() float64 { return min(1-(1-x.sale)*(1-x.purchase), 1) }

// deduct estimates what would arrive of an output. It is for display: no taxed trade is built.
func (x tax) deduct(amount *big.Int) *big.Int {
	if x.total() == 0 {
		return amount
	}
	left, _ := new(big.Float).Mul(new(big.Float).SetInt(amount), big.NewFloat(1-x.total())).Int(nil)
	return left
}

// refuseTax fails a taxed trade, since the router checks its minimum before the last transfer
// and so can promise no amount. One that Fees or Sellable refuses is left for them to explain.
func (t *priced) refuseTax() error {
	overFeeLimit := t.facts.FeePct != nil && *t.facts.FeePct/100 > t.policy.FeeLimit()
	unsellable := t.policy.RequireSellable && t.facts.Sellable != nil && !t.facts.Sellable.Passed()
	const promise = "so no amount can be promised"
	switch {
	case overFeeLimit:
	case t.tax.sale > 0:
		return fmt.Errorf("%w: a sale of %s reaches its pool %g%% short, %s", routing.ErrTransferTax, text.Hex(t.in.Address), *percent(t.tax.sale), promise)
	case t.tax.purchase > 0 && !unsellable:
		return fmt.Errorf("%w: a purchase of %s arrives %g%% short, %s", routing.ErrTransferTax, text.Hex(t.out.Address), *percent(t.tax.purchase), promise)
	}
	return nil
}
