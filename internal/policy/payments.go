package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/text"
)

// Payments limits money that leaves for another address. A nil field sets no limit.
type Payments struct {
	Recipients              []Recipient
	PerPaymentUSD, DailyUSD *USD
}

// Recipient is an address, on any chain, that may be paid.
type Recipient struct {
	Address string `json:"address"`
	Chain   string `json:"chain,omitempty"` // empty: any chain
	Label   string `json:"label,omitempty"`
}

// Payment is everything that the rules look at in a cross-chain payment.
type Payment struct {
	ToChain, Recipient  string
	FromChain, RefundTo string
	Size                *USD // nil: unpriced
}

var (
	plausibleAddress = regexp.MustCompile(`^[!-~]{2,128}$`)

	// Hex and bech32 ignore letter case. In base58 and base64 another case is
	// another address.
	caseless = regexp.MustCompile(`(?i)^(0x[0-9a-f]+|(bc|ltc)1[02-9ac-hj-np-z]+)$`)
)

// checkPayment wants the refund address listed too: a swap that is made to fail
// pays everything to it.
func (p *Policy) checkPayment(pay Payment, used Usage) []Rule {
	rules := []Rule{}
	limits := p.Payments
	if limits == nil {
		return rules
	}
	if limits.Recipients != nil {
		rules = append(rules,
			limits.recipientRule(RuleRecipient, pay.Recipient, pay.ToChain),
			limits.recipientRule(RuleRefund, pay.RefundTo, pay.FromChain))
	}
	const unpriced = "the payment has no USD value, so its size is unknown"
	if limits.PerPaymentUSD != nil {
		rules = append(rules, sizeRule(RulePerPayment, pay.Size, *limits.PerPaymentUSD, unpriced))
	}
	if limits.DailyUSD != nil {
		rules = append(rules, dailyRule(RuleDailyPayments, pay.Size, *limits.DailyUSD, used, unpriced))
	}
	return rules
}

// recipientRule looks for an address on a chain that goes by any of the names.
func (limits *Payments) recipientRule(name, address string, chainNames ...string) Rule {
	listed := slices.ContainsFunc(limits.Recipients, func(r Recipient) bool {
		want, on := strings.TrimSpace(r.Address), strings.TrimSpace(r.Chain)
		same := want == address || caseless.MatchString(want) && strings.EqualFold(want, address)
		return same && (on == "" || slices.ContainsFunc(chainNames, func(c string) bool { return strings.EqualFold(c, on) }))
	})
	if listed {
		return Verdict(name, true, "in payments.recipients")
	}
	return Verdict(name, false, fmt.Sprintf("%q on %s is not in payments.recipients", text.Sanitize(address, 128), text.Sanitize(chainNames[0], 32)))
}
