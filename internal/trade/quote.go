package trade

import (
	"context"

	"github.com/hookline/hookline/internal/policy"
)

// Quote prices a swap and says whether the policy would allow it. It also
// quotes what the policy would refuse, and it records nothing.
func (s *Service) Quote(ctx context.Context, in QuoteInput) (QuoteResult, error) {
	return s.QuoteOrder(ctx, Order{BuildInput: BuildInput{QuoteInput: in}})
}

// QuoteOrder is Quote under an Order's further limits. It ignores From.
func (s *Service) QuoteOrder(ctx context.Context, o Order) (QuoteResult, error) {
	r, err := s.parse(o, false)
	if err != nil {
		return QuoteResult{}, err
	}
	d, err := s.negotiate(ctx, r)
	if err != nil {
		return QuoteResult{}, err
	}
	later := policy.Later("checked by build_swap")
	d.facts.Balance, d.facts.Simulation, d.facts.Calldata = later, later, later
	if d.minOut.Sign() == 0 {
		d.facts.Calldata = policy.Fail(errDust.Error())
	}
	rules := s.rulesNow(ctx, d)

	result := QuoteResult{
		Quote:  s.view(d, rules),
		Policy: PolicyVerdict{Name: s.cfg.Policy.Name, WouldAllow: policy.Refuse(rules) == nil, Rules: rules},
		Next:   "To trade, call build_swap with the same arguments and the wallet as from.",
	}
	result.MaxIn = result.Quote.MaxIn
	if d.facts.Size != nil {
		result.SizeUSD = new(d.facts.Size.Float())
	}
	if !result.Policy.WouldAllow {
		result.Next = "build_swap would refuse this trade: quote.blocked says why. Change the trade or tell the user. No tool can change the policy."
	}
	return result, nil
}
