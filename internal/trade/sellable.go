package trade

import (
	"context"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

const (
	// maxDetours bounds the other paths that a blocked sale tries.
	maxDetours = 3
	// longWait is the cooldown that is worth the highest warning.
	longWait = time.Hour
)

// needsTrial reports whether nobody vouches for a token.
func (s *Service) needsTrial(token erc20.Token) bool {
	return !s.isCash(token.Address) && !token.IsStock
}

func (s *Service) startTrial(ctx context.Context, t *priced, block uint64) (*passport.TokenTrial, error) {
	var tokens []common.Address
	for _, token := range []erc20.Token{t.in, t.out} {
		if s.needsTrial(token) || t.policy.NeedsScore(token) {
			tokens = append(tokens, token.Address)
		}
	}
	if tokens == nil {
		return nil, nil
	}
	return s.tester.StartTrial(ctx, block, t.wallet, tokens...)
}

// saleCheck is what one trial found.
type saleCheck struct {
	failed bool
	detail string
	level  string // of the warning that repeats the detail, if any
}

// saleChecks ends with the first that failed.
type saleChecks []saleCheck

func (checks saleChecks) failed() bool { return len(checks) > 0 && checks[len(checks)-1].failed }

// finding is nil if no token needed a trial.
func (checks saleChecks) finding() *policy.Finding {
	var details []string
	for _, c := range checks {
		if c.failed {
			return new(policy.Fail(c.detail))
		}
		details = append(details, c.detail)
	}
	if details == nil {
		return nil
	}
	return new(policy.Pass(strings.Join(details, "; ")))
}

func (checks saleChecks) warnings() (warnings []Warning) {
	for _, c := range checks {
		if c.level != "" {
			warnings = append(warnings, Warning{c.level, c.detail})
		}
	}
	return warnings
}

// trySales tries the sale of the input, and the resale of the output. It sets the trade's
// tax, for which a trial is a better witness than the router's test transfer.
func (s *Service) trySales(ctx context.Context, t *priced) (checks saleChecks, err error) {
	t.tax = tax{sale: t.quote.TaxIn, purchase: t.quote.TaxOut}
	var proceeds *big.Int
	if s.needsTrial(t.in) {
		sale, err := t.trial.Sell(ctx, t.quote.Plan, t.maxIn)
		if err != nil {
			return nil, err
		}
		// An exact output that is paid short reverts, so only an exact input can go through taxed.
		if sale.Received != nil && !t.quote.Plan.ExactOutput {
			t.tax.sale = sale.SellTax
			if !t.exactOutput() && sale.Paid.Cmp(t.maxIn) <= 0 { // a tax may come on top
				proceeds = sale.Received
			}
		}
		if checks = append(checks, t.judgeSale(sale)); sale.Received == nil {
			t.tax.unsold = checks[0]
		}
	}
	if s.needsTrial(t.out) && !checks.failed() {
		resale, err := t.trial.Buy(ctx, t.quote.Plan, t.maxIn, detours(t.quote)...)
		if err != nil {
			return nil, err
		}
		if resale.Sellable != nil || resale.BuyTax > 0 {
			t.tax.purchase = resale.BuyTax
		}
		checks = append(checks, judgeResale(t.out, resale))
	}
	if t.tax.sale > 0 && t.tax.purchase == 0 {
		t.tax.proceeds = proceeds
	}
	return checks, nil
}

// judgeSale lets a sale that could not be tested go on to its simulation, since a refusal would lock the tokens in.
func (t *priced) judgeSale(sale passport.Sale) saleCheck {
	switch {
	case sale.Sellable == nil:
		detail := fmt.Sprintf("the sale of %s could not be tested before its approvals: %s", label(t.in), sale.Reason)
		return saleCheck{detail: detail, level: levelMedium}
	case *sale.Sellable:
		return saleCheck{detail: "the sale of " + label(t.in) + " goes through"}
	}
	detail := fmt.Sprintf("the sale of %s would revert: %s%s", label(t.in), sale.Reason, saleLimit(t.in, sale))
	if t.wallet == ether {
		detail += "; that was tried from an ordinary wallet, so give from to try yours"
	}
	return saleCheck{failed: true, detail: detail, level: levelHigh}
}

func judgeResale(token erc20.Token, resale passport.Sale) saleCheck {
	fail := func(format string, args ...any) saleCheck {
		return saleCheck{failed: true, detail: label(token) + " " + fmt.Sprintf(format, args...), level: levelHigh}
	}
	switch {
	case resale.Sellable == nil:
		return fail("could not be tested, so it is not known whether it can be sold again: %s", resale.Reason)
	case !*resale.Sellable:
		return fail("cannot be sold again: %s%s", resale.Reason, saleLimit(token, resale))
	case resale.SaleOnly:
		return fail("has a tax of %g%% on sales, which purchases do not pay in full", *percent(resale.SellTax))
	case resale.Caveat == "":
		return saleCheck{detail: fmt.Sprintf("%s sold back at once and up to a year later; the round trip costs %.2f%%", label(token), *percent(resale.Cost))}
	}
	level, detail := levelMedium, fmt.Sprintf("%s can be sold again, but %s", label(token), resale.Caveat)
	if resale.Wait > longWait {
		level = levelHigh
	}
	return saleCheck{detail: detail, level: level}
}

func saleLimit(token erc20.Token, sale passport.Sale) string {
	if sale.Limit == nil {
		return ""
	}
	return "; the limit of one sale is about " + amountOf(sale.Limit, token)
}

// detours returns the best unsplit paths as legs without amounts.
func detours(q *routing.Quote) (paths [][]uniswap.Leg) {
	for _, candidate := range q.Candidates[:min(len(q.Candidates), maxDetours)] {
		var path []uniswap.Leg
		for _, hop := range candidate.Hops {
			path = append(path, uniswap.Leg{Pool: hop.Pool, ZeroForOne: hop.TokenIn == hop.Pool.Key.Currency0})
		}
		paths = append(paths, path)
	}
	return paths
}
