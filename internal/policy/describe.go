package policy

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
)

// Describe says in plain lines what the policy allows. It leaves out Warnings.
func (p *Policy) Describe() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(heading string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(table, "%s\t%s\n", heading, line)
			heading = ""
		}
	}
	row("Policy", p.Name)
	row("Per trade", "up to "+p.PerTradeUSD.String())
	row("In any 24 h", "up to "+p.DailyUSD.String())
	row("Tokens", p.describeTokens()...)
	if p.exitsTo != nil {
		row("Exits", "any held token may be sold for ETH or USDG, past the caps too")
	}
	row("Slippage", fmt.Sprintf("up to %d bps", p.MaxSlippageBps))
	row("Price impact", fmt.Sprintf("up to %s%%", number(p.MaxPriceImpactPct)))
	row("Fees", fmt.Sprintf("up to %s%% in all", number(p.MaxFeePct)))
	if p.MaxLossPct != nil {
		row("Value lost", fmt.Sprintf("up to %s%%, fees included", number(*p.MaxLossPct)))
	} else {
		row("Value lost", fmt.Sprintf("up to %s%%, where a feed or other pools check the price", number(p.MaxPriceImpactPct+p.MaxFeePct)))
	}
	row("Hooks", p.describeHooks()...)
	if p.RequireSimulation {
		row("Simulation", "required")
	} else {
		row("Simulation", "not required: calldata that would revert can be returned")
	}
	if p.FeeBps > 0 {
		row("Fee", fmt.Sprintf("%d bps of every output goes to %s", p.FeeBps, p.FeeRecipient))
	}
	row("Payments", p.Payments.describe()...)
	_ = table.Flush() // a strings.Builder cannot fail
	return out.String()
}

func (p *Policy) describeTokens() []string {
	var lines []string
	for _, t := range p.Allowlist {
		line := tokenName(t.Address)
		if t.Symbol != "" && t.Symbol != line {
			line += fmt.Sprintf(" (labelled %s)", t.Symbol)
		}
		lines = append(lines, line)
	}
	if p.AllowStockTokens {
		lines = append(lines, "every genuine Stock Token")
	}
	if p.MinTokenScore != nil {
		lines = append(lines, "every token whose passport scores at least "+number(*p.MinTokenScore))
	}
	if lines == nil {
		return []string{"none: every trade is refused"}
	}
	return lines
}

func (p *Policy) describeHooks() []string {
	if !p.Hooks || p.AllowHooks != nil && len(p.AllowHooks) == 0 {
		return []string{"none"}
	}
	lines := []string{"pinned and unchanged ones"}
	if !p.PinnedHooksOnly {
		lines = []string{"new and changed ones too"}
	}
	if p.MinHookScore != nil {
		lines = append(lines, "with a score of at least "+number(*p.MinHookScore))
	}
	if p.MaxHookFeeBps != nil {
		lines = append(lines, fmt.Sprintf("that keep at most %s bps of the swap", number(*p.MaxHookFeeBps)))
	}
	list := func(word string, hooks []common.Address) {
		for _, hook := range hooks {
			lines = append(lines, word+hook.Hex())
		}
	}
	list("only ", p.AllowHooks)
	list("never ", p.DenyHooks)
	return lines
}

func (limits *Payments) describe() []string {
	if limits == nil {
		return []string{"not limited, where the payment tools are turned on"}
	}
	upTo := func(limit *USD) string {
		if limit == nil {
			return "any amount"
		}
		return "up to " + limit.String()
	}
	lines := []string{upTo(limits.PerPaymentUSD) + " each", upTo(limits.DailyUSD) + " in any 24 h"}
	switch {
	case limits.Recipients == nil:
		return append(lines, "to anyone")
	case len(limits.Recipients) == 0:
		return []string{"to nobody: every payment and transfer is refused"}
	}
	for _, r := range limits.Recipients {
		line := "to " + text.Sanitize(r.Address, 128)
		if r.Chain != "" {
			line += " on " + text.Sanitize(r.Chain, 32)
		}
		if r.Label != "" {
			line += fmt.Sprintf(" (labelled %s)", text.Sanitize(r.Label, 60))
		}
		lines = append(lines, line)
	}
	return lines
}
