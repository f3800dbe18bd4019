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
	rules := s.rulesNow(ctx, t)

	result := QuoteResult{
		Quote:  s.view(t, rules),
		Policy: PolicyVerdict{Name: t.policy.Name, WouldAllow: policy.Refuse(rules) == nil, Rules: rules},
		Next:   "To trade, call build_swap with the same arguments and the wallet as from.",
	}
	result.MaxIn = result.Quote.MaxIn
	if t.facts.Size != nil {
		result.SizeUSD = new(t.facts.Size.Float())
	}
	if !result.Policy.WouldAllow {
		result.Next = "This trade would be refused: quote.blocked says why. Change the trade or tell the user. No tool can change the policy."
	}
	return result, nil
}
