package trade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// maxExtraVia bounds the listed tokens that a search tries as intermediates
// unprompted. The rest are still used where the index suggests them.
const maxExtraVia = 16

func (s *Service) routeRequest(ctx context.Context, d *deal) (ask routing.Request, err error) {
	p := s.cfg.Policy
	ask = routing.Request{TokenIn: d.in.Address, TokenOut: d.out.Address, ExactOutput: d.exactOutput, From: d.wallet}
	fixed := d.in
	if d.exactOutput {
		fixed = d.out
	}
	if ask.Amount, err = parseAmount(d.amount, fixed.Decimals); err != nil {
		return ask, err
	}
	if d.exactOutput {
		ask.Amount = uniswap.BeforeFee(ask.Amount, p.FeeBps)
	}
	for _, listed := range p.Allowlist {
		if !s.isCash(listed.Address) && len(ask.ExtraVia) < maxExtraVia {
			ask.ExtraVia = append(ask.ExtraVia, listed.Address)
		}
	}
	if !d.NoStockVia {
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

// route searches without the hooks that the policy bars. If only they lead
// anywhere it quotes through them, so that the rules can say what stands in the way.
func (s *Service) route(ctx context.Context, d *deal, ask routing.Request) error {
	v := s.newVetter(d.wallet, d.in.Address)
	ask.Bar, ask.Vet = v.bar(ctx), v.vet
	quote, err := s.cfg.Router.Quote(ctx, ask)
	if failed, ok := errors.AsType[*routing.RouteError](err); ok && len(failed.Excluded) > 0 {
		ask.Bar = nil
		ask.Vet = func(ctx context.Context, block uint64, hooks []common.Address) (map[common.Address]string, error) {
			_, err := v.vet(ctx, block, hooks)
			return nil, err
		}
		// Barred hooks may have set this quote's prices, so it is of use only
		// if the policy is sure to refuse it.
		through, again := s.cfg.Router.Quote(ctx, ask)
		if again == nil && slices.ContainsFunc(routeHooks(through), func(hook common.Address) bool {
			return s.cfg.Policy.BarHook(policyHook(v.live(ctx, hook))) != ""
		}) {
			quote, err = through, nil
		}
	}
	if d.check = v.check; err != nil {
		return err
	}
	d.quote, d.funds, d.hooks = quote, v.funds, nil
	for _, hook := range routeHooks(quote) {
		d.hooks = append(d.hooks, v.live(ctx, hook))
	}
	return nil
}

// surplus lists the tokens, cash apart, that an exact output leaves in the wallet.
func (s *Service) surplus(d *deal) []common.Address {
	return slices.DeleteFunc(d.quote.Plan.Surplus(s.cfg.Profile.Contracts.WETH.Address), s.isCash)
}

// avoidSurplus searches again if the route would leave the wallet a Stock Token,
// which any route may pass but not every policy may buy. If that finds nothing
// the first route stays, and the rules refuse it.
func (s *Service) avoidSurplus(ctx context.Context, d *deal, ask routing.Request) {
	p := s.cfg.Policy
	if p.AllowStockTokens || !slices.ContainsFunc(s.surplus(d), func(token common.Address) bool { return !p.Lists(token) }) {
		return
	}
	ask.Via = func(token common.Address, _ bool) bool { return s.isCash(token) || p.Lists(token) }
	if other := *d; s.route(ctx, &other, ask) == nil {
		*d = other
	}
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
func (s *Service) explainRoute(ctx context.Context, d *deal, err error) error {
	if faults := pinFaults(d.check, d.in.IsStock || d.out.IsStock); faults != "" {
		return policy.Refuse([]policy.Rule{policy.Verdict(policy.RulePins, false, faults)})
	}
	if errors.Is(err, routing.ErrNoRoute) || errors.Is(err, routing.ErrTooLarge) {
		return fmt.Errorf("%s to %s: %w%s", label(d.in), label(d.out), err, s.indexHint(ctx))
	}
	return err
}
