package trade

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
)

// priced is an order with its route, its limits and the facts that the rules judge.
type priced struct {
	Order
	policy  *policy.Policy
	in, out erc20.Token
	wallet  common.Address // zero: a quote for no wallet

	quote  *routing.Quote
	tokens map[common.Address]erc20.Token // those of the candidate pools, where known
	hooks  []passport.Standing            // on the route, at the quote's block
	reads

	now, deadline      uint64 // Unix seconds
	maxIn, net, minOut *big.Int
	facts              policy.Swap
	warnings           []Warning
}

// price finds the best allowed route and sets the terms. It leaves the findings
// on calldata and simulation to a build.
func (s *Service) price(ctx context.Context, t *priced) error {
	tokens, err := s.resolve(ctx, t.in.Address, t.out.Address)
	if err != nil {
		return err
	}
	t.in, t.out = tokens[0], tokens[1]
	if err := s.route(ctx, t); err != nil {
		return s.explainRoute(ctx, t, err)
	}
	if err := t.setTerms(); err != nil {
		return err
	}
	t.facts = s.facts(t)
	t.warnings = s.warnings(ctx, t)
	return nil
}

func (s *Service) facts(t *priced) policy.Swap {
	later := policy.Later("checked by build_swap")
	facts := policy.Swap{
		In: t.in, Out: t.out, Size: s.size(t), SlippageBps: *t.SlippageBps, LossPct: t.lossPct(),
		Pins: pinsFinding(t.pins, s.touchesStock(t)), Balance: later, Simulation: later, Calldata: later,
	}
	if t.quote.Impact != nil {
		facts.ImpactPct = new(*t.quote.Impact * 100)
	}
	for _, hook := range t.hooks {
		facts.Hooks = append(facts.Hooks, policyHook(hook))
	}
	if t.wallet != ether {
		facts.Balance = t.funds.covers(t.maxIn, t.in)
	}
	if t.minOut.Sign() == 0 {
		facts.Calldata = policy.Fail(errDust.Error())
	}
	return facts
}

// touchesStock reports whether the route may touch a Stock Token.
func (s *Service) touchesStock(t *priced) bool {
	for _, leg := range t.quote.Plan.Legs {
		for _, token := range []erc20.Token{t.token(leg.CurrencyIn()), t.token(leg.CurrencyOut())} {
			if token.IsStock || !token.IsToken && !s.isCash(token.Address) {
				return true
			}
		}
	}
	return false
}

// judge returns the rules as a pure function of the ledger's usage.
func (t *priced) judge() func(policy.Usage) []policy.Rule {
	var callers []policy.Rule
	if t.Limit != nil && t.facts.Size != nil {
		callers = t.Limit(*t.facts.Size)
	}
	return func(used policy.Usage) []policy.Rule {
		return append(t.policy.CheckSwap(t.facts, used), callers...)
	}
}

// rulesNow judges a trade without spending.
func (s *Service) rulesNow(ctx context.Context, t *priced) []policy.Rule {
	return t.judge()(s.cfg.Ledger.Usage(ctx, ledger.KindSwap, t.quote.BlockTime))
}
