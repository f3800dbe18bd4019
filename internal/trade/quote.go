package trade

import (
	"context"

	"github.com/hookline/hookline/internal/policy"
)

// Quote prices a swap and says whether the policy would allow it. It also
// quotes what the policy would refuse, and it records nothing. From is optional.
func (s *Service) Quote(ctx context.Context, o Order) (QuoteResult, error) {
	t, err := s.parse(o, o.From != "")
	if err != nil {
		return QuoteResult{}, err
	}
	if err := s.price(ctx, t); err != nil {
		return QuoteResult{}, err
	}
	var rules []policy.Rule
	if o.HideCaps {
		rules = t.publicRules()
	} else {
		rules = s.rulesNow(ctx, t)
	}

	result := QuoteResult{
		Quote:  s.view(t, rules),
		Policy: PolicyVerdict{Name: t.policy.Name, WouldAllow: policy.Refuse(rules) == nil, Rules: rules},
		Next:   "To trade, call build_swap with the same arguments and the wallet as from.",
	}
	result.MaxIn = result.Quote.MaxIn
	result.Unsellable = t.facts.Sellable != nil && !t.facts.Sellable.Passed()
	if t.facts.Size != nil {
		result.SizeUSD = new(t.facts.Size.Float())
	}
	if o.HideCaps {
		result.Next = "No rule shown here refuses this trade. The dollar caps are private: quote with the bearer token to check them too."
	}
	if !result.Policy.WouldAllow {
		result.Next = "This trade would be refused: quote.blocked says why. Change the trade or tell the user. No tool can change the policy."
	}
	return result, nil
}

// publicRules leaves the caps unjudged, since a few verdicts on them would give
// them away as surely as their figures. A trade of unknown size fails under any cap.
// A broken policy's error names its path, and may quote it.
func (t *priced) publicRules() []policy.Rule {
	rules := t.judge()(policy.Usage{})
	for i, rule := range rules {
		if (rule.Rule == policy.RulePerTrade || rule.Rule == policy.RuleDaily) && t.facts.Size != nil {
			rules[i] = policy.Rule{Rule: rule.Rule, Detail: "private, and not checked here"}
		}
		if rule.Rule == policy.RulePolicyFile {
			rules[i].Detail = "it cannot be used, and nothing is spent until the owner mends it"
		}
	}
	return rules
}
