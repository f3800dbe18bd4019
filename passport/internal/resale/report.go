// Package resale finds out whether a token that is bought can be sold again. It
// trades through the real router in our own EVM, and moves the clock.
package resale

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
)

const (
	// saleOnlyTax is by how much a token's tax on a sale may pass that on a purchase.
	saleOnlyTax = 0.0001
	// saleOnlyFee is the same for a pool's fees, which honestly differ by direction and with volatility.
	saleOnlyFee = 0.03
	// ruinousTax is the tax from which a sale is none.
	ruinousTax = 0.5
	// maxShrinkage is how much of a balance may vanish while it is held.
	maxShrinkage = 0.01
	// nearlyWhole is how much of a purchase must still sell after another wallet has bought.
	nearlyWhole = 0.9
	// maxUnexplainedLoss is how much a round trip may lose beyond its fees and taxes.
	maxUnexplainedLoss = 0.15
	// longestWait is the longest cooldown that is not a blocked sale.
	longestWait = 30 * day
)

// Verdict says whether a token can be sold.
type Verdict uint8

// The verdicts. Untested accuses nobody.
const (
	Untested Verdict = iota
	Unsellable
	Sellable
)

// Report is what a test found. Taxes, fees and costs are fractions.
type Report struct {
	Verdict Verdict
	// Reason says why the verdict is not Sellable. Part of it may be a contract's own words.
	Reason string
	// Caveat says when a Sellable token cannot be sold, and Wait for how long after a purchase.
	Caveat string
	Wait   time.Duration

	// Paid and Bought are what the trade took from the wallet and gave it. They are nil if it failed.
	Paid, Bought *big.Int
	// Sold is true if any sale went through. Without one, only the taxes and BuyFee mean anything.
	Sold bool
	// BuyTax is the token's own. SellTax is the most seen, with a fee that a hook puts on sales alone.
	BuyTax, SellTax float64
	// SaleOnly is true if a sale is charged more than a purchase at the same time.
	SaleOnly bool
	// BuyFee and SellFee are what the token's pools and their hooks charge, and
	// LastingFee what they charge a sale once any launch is over.
	BuyFee, SellFee, LastingFee float64
	// Cost is what buying and selling at the first chance loses, gas apart.
	Cost float64
	// Limit is about the most that one sale may be, if that is what blocks it.
	Limit *big.Int
}

func untested(format string, args ...any) Report {
	return Report{Reason: fmt.Sprintf(format, args...)}
}

func (r Report) unsellable(format string, args ...any) Report {
	r.Verdict, r.Reason = Unsellable, fmt.Sprintf(format, args...)
	return r
}

// Percent spells a fraction to the basis point.
func Percent(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e4)/100, 'f', -1, 64) + "%"
}
