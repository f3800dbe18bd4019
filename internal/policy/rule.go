package policy

import (
	"fmt"
	"strings"
)

// The names of the rules. Agents match on them, so they never change.
const (
	RuleAllowlist  = "Allowlist"
	RulePerTrade   = "Per-trade cap"
	RuleDaily      = "Daily cap"
	RuleSlippage   = "Slippage"
	RuleImpact     = "Price impact"
	RuleFees       = "Fees"
	RuleIssuer     = "Stock Token issuer"
	RuleBlockAge   = "Block age"
	RuleLoss       = "Value lost"
	RulePins       = "Pinned contracts"
	RuleHooks      = "Hooks in route"
	RuleSellable   = "Sellable"
	RuleBalance    = "Balance"
	RuleSimulation = "Simulation"
	RuleCalldata   = "Calldata"

	RuleRecipient     = "Recipient"
	RuleRefund        = "Refund address"
	RulePerPayment    = "Per-payment cap"
	RuleDailyPayments = "Daily payment cap"

	// RuleLedger fails when a spend that no cap stops cannot be recorded.
	RuleLedger = "Ledger"
)

// Rule is one rule's verdict. OK is nil when the rule was not evaluated.
type Rule struct {
	Rule   string `json:"rule"`
	OK     *bool  `json:"ok"`
	Detail string `json:"detail"`
}

// Verdict is a rule that was evaluated.
func Verdict(name string, ok bool, detail string) Rule {
	return Rule{Rule: name, OK: &ok, Detail: detail}
}

// Failed reports whether the rule refuses.
func (r Rule) Failed() bool { return r.OK != nil && !*r.OK }

// Finding is the outcome of a check that needs I/O, and so is made outside this
// package. Its zero value fails: a check that was forgotten is not a pass.
type Finding struct {
	passed, deferred bool
	detail           string
}

// Pass is a check that held.
func Pass(detail string) Finding { return Finding{passed: true, detail: detail} }

// Fail is a check that did not hold, or could not be made.
func Fail(detail string) Finding { return Finding{detail: detail} }

// Later is a check that belongs to a later step. It cannot stand behind a
// recorded spend: see Swap.Final.
func Later(detail string) Finding { return Finding{deferred: true, detail: detail} }

// Passed reports whether the check was made and held.
func (f Finding) Passed() bool { return f.passed }

func (f Finding) rule(name string, final bool) Rule {
	switch {
	case f.deferred && !final:
		return Rule{Rule: name, Detail: f.detail}
	case f.deferred, f == Finding{}:
		return Verdict(name, false, "not checked")
	}
	return Verdict(name, f.passed, f.detail)
}

// Refusal is the error of a request that the policy does not allow.
type Refusal struct {
	RefusedBy []string `json:"refusedBy"` // the names of all failed rules
	Rules     []Rule   `json:"rules"`
}

// Refuse returns a *Refusal if any rule failed, and otherwise nil.
func Refuse(rules []Rule) error {
	refusal := &Refusal{Rules: rules}
	for _, r := range rules {
		if r.Failed() {
			refusal.RefusedBy = append(refusal.RefusedBy, r.Rule)
		}
	}
	if refusal.RefusedBy == nil {
		return nil
	}
	return refusal
}

// Reasons words each failed rule on one line.
func Reasons(rules []Rule) []string {
	reasons := []string{}
	for _, r := range rules {
		if r.Failed() {
			reasons = append(reasons, fmt.Sprintf("%s: %s", r.Rule, r.Detail))
		}
	}
	return reasons
}

func (r *Refusal) Error() string {
	return "refused by the spending policy: " + strings.Join(Reasons(r.Rules), "; ")
}
