package trade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// maxExtraVia bounds the listed tokens that a search tries as intermediates
// unprompted. The rest are still used where the index suggests them.
const maxExtraVia = 16

// maxRestricted bounds the restricted pools that an error names.
const maxRestricted = 2

// shunned is the busiest partner of the trade's tokens that may not be an intermediate.
type shunned struct {
	token common.Address
	why   string
}

func (s *Service) routeRequest(ctx context.Context, t *priced) (ask routing.Request, err error) {
	p := t.policy
	ask = routing.Request{
		TokenIn: t.in.Address, TokenOut: t.out.Address, Amount: t.named, ExactOutput: t.exactOutput(), From: t.wallet,
		Slippage: float64(*t.SlippageBps) / allBps, MaxFee: new(p.FeeLimit()), BarHookFee: p.BarHookFee, LastResort: true, Taxed: true,
	}
	if t.MinOut != nil {
		ask.MinOut = uniswap.BeforeFee(t.MinOut, p.FeeBps)
	}
	if t.exactOutput() {
		ask.Amount = uniswap.BeforeFee(ask.Amount, p.FeeBps)
	}
	for _, listed := range p.Allowlist {
		if !s.isCash(listed.Address) && len(ask.ExtraVia) < maxExtraVia {
			ask.ExtraVia = append(ask.ExtraVia, listed.Address)
		}
	}
	ask.Via = func(token common.Address, hub bool) bool {
		switch {
		case s.isCash(token), t.NoStockVia == "" && (hub || p.Lists(token)):
			return true
		case t.shunned != nil:
		case hub:
			t.shunned = &shunned{token, t.NoStockVia}
		case !p.Lists(token):
			t.shunned = &shunned{token, "a route passes through no token that the allowlist lacks"}
		}
		return false
	}
	if t.NoStockVia == "" {
		return ask, nil
	}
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
	ask.Bar = index.bar(ctx, t.policy, passport.Check{})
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
	for _, pool := range survey.Hooked() {
		if standing := index.of(ctx, pool, t.pins); standing.verdict.Verdict == passport.Restricted {
			t.restricted = append(t.restricted, standing)
		}
	}

	byPolicy := index.bar(ctx, t.policy, t.pins)
	found := routing.Findings{Bar: func(pool uniswap.Pool) string {
		if s.avoids(t, pool.Key.Currency0) || s.avoids(t, pool.Key.Currency1) {
			return "a token of its pool is paused, or its code has changed"
		}
		return byPolicy(pool)
	}}
	found.Cheats = func(pool uniswap.Pool) bool {
		return pool.Hooked() && index.of(ctx, pool, t.pins).verdict.Verdict == passport.Cheats
	}
	found.Feeds, found.OldFeeds = feedPrices(t.feeds)
	t.survey, t.found, t.standings = survey, found, index
	return t.search(ctx)
}

// search takes the best route by what has been found so far.
func (t *priced) search(ctx context.Context) (err error) {
	if t.quote, err = t.survey.Quote(ctx, t.found); err != nil {
		return err
	}
	t.hooked = nil
	for _, leg := range t.quote.Plan.Legs {
		if leg.Pool.Hooked() {
			t.hooked = append(t.hooked, t.standings.of(ctx, leg.Pool, t.pins))
		}
	}
	return nil
}

func appendNew(list []common.Address, a common.Address) []common.Address {
	if slices.Contains(list, a) {
		return list
	}
	return append(list, a)
}

// explainRoute adds the likely cause to a failed search.
func (s *Service) explainRoute(ctx context.Context, t *priced, err error) error {
	if faults := s.pinFaults(t.pins, []erc20.Token{t.in, t.out}); faults != "" {
		return policy.Refuse([]policy.Rule{policy.Verdict(policy.RulePins, false, faults)})
	}
	if errors.Is(err, routing.ErrNoRoute) || errors.Is(err, routing.ErrTooLarge) {
		// A v3 pool pays as it swaps, so it cannot even quote a paused token.
		if refusal := policy.Refuse(t.issuerRules(t.in.Address, t.out.Address)); refusal != nil {
			return refusal
		}
		hints := ""
		if failed, ok := errors.AsType[*routing.RouteError](err); ok && failed.OtherMode {
			hints = "; " + t.otherArgument()
		}
		if t.shunned != nil {
			hints += fmt.Sprintf("; the pools with %s are left out, since %s", t.name(t.shunned.token), t.shunned.why)
		}
		for _, pool := range t.restricted[:min(len(t.restricted), maxRestricted)] {
			hints += "; " + pool.restriction()
		}
		return fmt.Errorf("%s to %s: %w%s%s", label(t.in), label(t.out), err, hints, s.indexHint(ctx))
	}
	return err
}
