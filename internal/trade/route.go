package trade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// maxExtraVia bounds the listed tokens that a search tries as intermediates
// unprompted. The rest are still used where the index suggests them.
const maxExtraVia = 16

func (s *Service) routeRequest(ctx context.Context, t *priced) (ask routing.Request, err error) {
	p := t.policy
	ask = routing.Request{TokenIn: t.in.Address, TokenOut: t.out.Address, ExactOutput: t.exactOutput(), From: t.wallet}
	fixed := t.in
	if t.exactOutput() {
		fixed = t.out
	}
	if ask.Amount, err = parseAmount(t.amount(), fixed.Decimals); err != nil {
		return ask, err
	}
	if t.exactOutput() {
		ask.Amount = uniswap.BeforeFee(ask.Amount, p.FeeBps)
	}
	for _, listed := range p.Allowlist {
		if !s.isCash(listed.Address) && len(ask.ExtraVia) < maxExtraVia {
			ask.ExtraVia = append(ask.ExtraVia, listed.Address)
		}
	}
	if !t.NoStockVia {
		ask.Via = func(token common.Address, hub bool) bool { return hub || p.Lists(token) }
		return ask, nil
	}
	ask.Via = func(token common.Address, _ bool) bool { return s.isCash(token) }
	listed, err := s.describe(ctx, ask.ExtraVia...)
	ask.ExtraVia = nil
	for _, token := range listed {
		if token.IsToken && !token.IsStock {
			ask.ExtraVia = append(ask.ExtraVia, token.Address)
		}
	}
	return ask, err
}

// route searches without the pools that the policy bars. If only they lead
// anywhere it quotes through them, so that the rules can say what stands in the way.
func (s *Service) route(ctx context.Context, t *priced) error {
	ask, err := s.routeRequest(ctx, t)
	if err != nil {
		return err
	}
	index := s.newStandings()
	ask.Bar, ask.LastResort = index.bar(ctx, t.policy, passport.Check{}), true
	survey, err := s.cfg.Router.Survey(ctx, ask)
	if err != nil {
		return err
	}
	if t.tokens, err = s.knownTokens(ctx, survey.Tokens()); err != nil {
		return err
	}
	t.tokens[t.in.Address], t.tokens[t.out.Address] = t.in, t.out
	if t.reads, err = s.read(ctx, t, survey); err != nil {
		return err
	}
	if t.quote, err = survey.Quote(ctx, routing.Findings{Bar: index.bar(ctx, t.policy, t.pins)}); err != nil {
		return err
	}
	for _, hook := range routeHooks(t.quote) {
		t.hooks = append(t.hooks, index.hook(ctx, hook, t.pins))
	}
	return nil
}

func appendNew(list []common.Address, a common.Address) []common.Address {
	if slices.Contains(list, a) {
		return list
	}
	return append(list, a)
}

func routeHooks(q *routing.Quote) (hooks []common.Address) {
	for _, leg := range q.Plan.Legs {
		if leg.Pool.Hooked() && !slices.Contains(hooks, leg.Pool.Key.Hooks) {
			hooks = append(hooks, leg.Pool.Key.Hooks)
		}
	}
	return hooks
}

// explainRoute adds the likely cause to a failed search.
func (s *Service) explainRoute(ctx context.Context, t *priced, err error) error {
	if faults := pinFaults(t.pins, t.in.IsStock || t.out.IsStock); faults != "" {
		return policy.Refuse([]policy.Rule{policy.Verdict(policy.RulePins, false, faults)})
	}
	if errors.Is(err, routing.ErrNoRoute) || errors.Is(err, routing.ErrTooLarge) {
		return fmt.Errorf("%s to %s: %w%s", label(t.in), label(t.out), err, s.indexHint(ctx))
	}
	return err
}
