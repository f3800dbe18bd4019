package trade

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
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
	failed   bool
	detail   string
	warnings []Warning
}

// checkSellable tries the sale of the input, and the resale of the output.
func (s *Service) checkSellable(ctx context.Context, t *priced) error {
	if !s.needsTrial(t.in) && !s.needsTrial(t.out) {
		return nil
	}
	var checks []saleCheck
	if s.needsTrial(t.in) {
		sale, err := t.trial.Sell(ctx, t.quote.Plan, t.maxIn)
		if err != nil {
			return err
		}
		// An exact output that is paid short reverts, so only an exact input can go through taxed.
		if sale.SellTax > 0 && !t.quote.Plan.ExactOutput {
			return fmt.Errorf("%w: a sale of %s reaches its pool %g%% short", routing.ErrTransferTax, text.Hex(t.in.Address), *percent(sale.SellTax))
		}
		checks = append(checks, t.judgeSale(sale))
	}
	failed := func() bool { return slices.ContainsFunc(checks, func(c saleCheck) bool { return c.failed }) }
	if s.needsTrial(t.out) && !failed() {
		resale, err := t.trial.Buy(ctx, t.quote.Plan, t.maxIn, detours(t.quote)...)
		if err != nil {
			return err
		}
		checks = append(checks, judgeResale(t.out, resale))
		if resale.BuyTax > 0 && (!failed() || !t.policy.RequireSellable) { // the quote's amount would not arrive
			return fmt.Errorf("%w: a purchase of %s arrives %g%% short", routing.ErrTransferTax, text.Hex(t.out.Address), *percent(resale.BuyTax))
		}
		t.tax = resale.BuyTax
		t.facts.FeePct = t.cost().FeePct
	}

	var details []string
	for _, c := range checks {
		if t.warnings = append(t.warnings, c.warnings...); c.failed {
			t.warnings = append(t.warnings, Warning{levelHigh, c.detail})
			t.facts.Sellable = new(policy.Fail(c.detail))
			return nil
		}
		details = append(details, c.detail)
	}
	t.facts.Sellable = new(policy.Pass(strings.Join(details, "; ")))
	return nil
}

// judgeSale lets a sale that could not be tested go on to its simulation, since a refusal would lock the tokens in.
func (t *priced) judgeSale(sale passport.Sale) saleCheck {
	switch {
	case sale.Sellable == nil:
		detail := fmt.Sprintf("the sale of %s could not be tested before its approvals: %s", label(t.in), sale.Reason)
		return saleCheck{detail: detail, warnings: []Warning{{levelMedium, detail}}}
	case *sale.Sellable:
		return saleCheck{detail: "the sale of " + label(t.in) + " goes through"}
	}
	detail := fmt.Sprintf("the sale of %s would revert: %s%s", label(t.in), sale.Reason, saleLimit(t.in, sale))
	if t.wallet == ether {
		detail += "; that was tried from an ordinary wallet, so give from to try yours"
	}
	return saleCheck{failed: true, detail: detail}
}

func judgeResale(token erc20.Token, resale passport.Sale) saleCheck {
	fail := func(format string, args ...any) saleCheck {
		return saleCheck{failed: true, detail: label(token) + " " + fmt.Sprintf(format, args...)}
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
	return saleCheck{detail: detail, warnings: []Warning{{level, detail}}}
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
