package tools

import (
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/payments"
)

// In these lines a stranger's text, which is only ever a token's symbol, is quoted.

func summarizeChains(out payments.Chains) string {
	return fmt.Sprintf("Chains found: %d.%s", len(out.Chains), withoutProviders(out.Unavailable))
}

func summarizeTokens(out payments.Tokens) string {
	return fmt.Sprintf("Tokens found on %s: %d.%s", out.Chain, len(out.Tokens), withoutProviders(out.Unavailable))
}

func summarizePaymentQuote(q payments.Quote) string {
	best := q.Routes[0]
	return fmt.Sprintf("Best of %d by %s: send %s, receive %s, at least %s.%s%s", len(q.Routes), best.Provider,
		amountOn(best.AmountIn, q.From), amountOn(best.AmountOut, q.To), best.MinAmountOut, withoutProviders(q.Unavailable), warningCount(q.Warnings))
}

func summarizeDeposit(d payments.Deposit) string {
	memo := ""
	if d.Memo != nil {
		memo = ", with the memo given below,"
	}
	return fmt.Sprintf("Send exactly %s to %s%s before %s. Then %s receives at least %s.%s", amountOn(d.AmountIn, d.From), d.DepositAddress, memo,
		d.Deadline.Format(time.RFC3339), d.Recipient, amountOn(d.MinAmountOut, d.To), warningCount(d.Warnings))
}

func summarizeSwapStatus(s payments.Status) string {
	if s.Detail != "" {
		return fmt.Sprintf("Status: %s. Tell the user the detail.", s.Status)
	}
	return fmt.Sprintf("Status: %s.", s.Status)
}

func summarizePrivacy(p payments.Privacy) string {
	line := "Privacy modes:"
	for _, mode := range p.Modes {
		state := "off"
		if mode.Available {
			state = "available"
		}
		line += fmt.Sprintf(" %s is %s.", mode.Mode, state)
	}
	return line
}

func summarizeInvoice(i payments.Invoice) string {
	known := func(s *string, otherwise string) string {
		if s == nil {
			return otherwise
		}
		return *s
	}
	r := i.Request
	what := known(r.Amount, "an amount that is not known")
	if r.Amount != nil && r.Symbol != "" {
		what += fmt.Sprintf(" %q", r.Symbol)
	}
	return fmt.Sprintf("A request for %s, to %s on %s.%s", what,
		known(r.Recipient, "an unresolved name"), known(r.Chain, "an unnamed chain"), warningCount(i.Warnings))
}

func summarizeFunding(f payments.Funding) string {
	asked := fmt.Sprintf("The server asks for %s %q on %s.", f.Requirement.Amount, f.Requirement.Symbol, f.Requirement.Chain)
	if !f.FundingNeeded {
		return asked + " No swap is needed." + warningCount(f.Warnings)
	}
	best := f.Quote.Routes[0]
	return fmt.Sprintf("%s Putting %s in the wallet takes %s by %s. Nothing was paid.%s", asked,
		best.AmountOut, amountOn(best.MaxAmountIn, f.Quote.From), best.Provider, warningCount(f.Warnings))
}

func amountOn(amount string, side payments.Side) string {
	return fmt.Sprintf("%s %q on %s", amount, side.Symbol, side.Chain)
}

func withoutProviders(failures []payments.Failure) (line string) {
	for _, f := range failures {
		line += fmt.Sprintf(" Nothing from %s (%s).", f.Provider, f.Code)
	}
	return line
}

func warningCount(warnings []string) string {
	if len(warnings) == 0 {
		return ""
	}
	return fmt.Sprintf(" Warnings to read: %d.", len(warnings))
}
