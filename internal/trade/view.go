package trade

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// Results go into a model's context, so their lists are short.
const (
	maxCandidates     = 8
	maxExcluded       = 8
	maxExcludedReason = 500 // with room for the cure at its end
)

func (s *Service) view(t *priced, rules []policy.Rule) Quote {
	q, net := t.quote, t.tax.deduct(t.net)
	view := Quote{
		ChainID:           s.cfg.Profile.ChainID,
		Block:             q.Block,
		TokenIn:           t.tokenView(t.in, q.AmountIn),
		TokenOut:          t.tokenView(t.out, net),
		AmountIn:          units.Format(q.AmountIn, t.in.Decimals),
		AmountOut:         units.Format(t.tax.deduct(q.AmountOut), t.out.Decimals),
		AmountOutAfterFee: units.Format(net, t.out.Decimals),
		MinOut:            units.Format(t.tax.deduct(t.minOut), t.out.Decimals),
		SlippageBps:       *t.SlippageBps,
		FeeBps:            int(t.policy.FeeBps),
		PriceImpactPct:    t.facts.ImpactPct,
		Cost:              t.cost(),
		Kind:              kind(q.Paths),
		Route:             t.paths(),
		RouteGas:          q.Gas,
		PinsOK:            t.facts.Pins.Passed(),
		Hooks:             []RouteHook{},
		Excluded:          []ExcludedHook{},
		Warnings:          t.warnings,
		Blocked:           policy.Reasons(rules),
		Candidates:        t.candidates(),
	}
	if t.exactOutput() || q.Plan.ExactOutput {
		view.MaxIn = units.Format(t.maxIn, t.in.Decimals)
	}
	switch {
	case q.BestUnhooked == nil:
	case q.Plan.ExactOutput:
		view.BestUnhookedOut, view.BestUnhookedIn = &view.AmountOut, units.Format(q.BestUnhooked, t.in.Decimals)
	default:
		view.BestUnhookedOut = formatted(t.tax.estimate(q.BestUnhooked), t.out)
	}
	for _, hook := range t.hooks() {
		view.Hooks = append(view.Hooks, hookView(hook))
	}
	for _, left := range q.Excluded {
		hook := ExcludedHook{Hook: left.Pool.Key.Hooks.Hex(), Reason: text.Sanitize(left.Reason, maxExcludedReason)}
		if len(view.Excluded) < maxExcluded && !slices.Contains(view.Excluded, hook) {
			view.Excluded = append(view.Excluded, hook)
		}
	}
	if len(q.Excluded) > 0 {
		view.ExclusionCostBps = new(t.forgoneBps())
	}
	return view
}

// kind calls a trade multi-hop if none of it goes directly, split or not.
func kind(paths []routing.Path) string {
	switch {
	case !slices.ContainsFunc(paths, func(p routing.Path) bool { return len(p.Hops) <= 1 }):
		return "multi-hop"
	case len(paths) > 1:
		return "split"
	}
	return "single"
}

func (t *priced) paths() []Path {
	if len(t.quote.Plan.Legs) == 0 {
		wrap := fmt.Sprintf("%s → %s, one for one", label(t.in), label(t.out))
		return []Path{{ShareBps: allBps, Hops: []string{wrap}, Tokens: []string{t.in.Address.Hex(), t.out.Address.Hex()}}}
	}
	var paths []Path
	for _, path := range t.quote.Paths {
		view := Path{ShareBps: path.ShareBps, Tokens: []string{t.in.Address.Hex()}}
		for _, hop := range path.Hops {
			view.Hops = append(view.Hops, fmt.Sprintf("%s, pool %s", t.hopLabel(hop), hop.Pool))
			view.Tokens = append(view.Tokens, hop.TokenOut.Hex())
		}
		view.Tokens[len(path.Hops)] = t.out.Address.Hex() // the last pool may hold the other form of ETH
		paths = append(paths, view)
	}
	return paths
}

// token is what is known of a token on the route, which may be only its address.
func (t *priced) token(address common.Address) erc20.Token {
	token := t.tokens[address]
	token.Address = address
	return token
}

func (t *priced) name(address common.Address) string { return label(t.token(address)) }

func (t *priced) hopLabel(hop routing.Hop) string {
	words := fmt.Sprintf("Uniswap %s %s %s → %s", hop.Pool.Protocol, uniswap.FeeLabel(hop.Pool.Key.Fee), t.name(hop.TokenIn), t.name(hop.TokenOut))
	if hop.Pool.Hooked() {
		words += ", hook " + hop.Pool.Key.Hooks.Hex()
	}
	return words
}

func (t *priced) candidates() []Candidate {
	views := []Candidate{}
	for _, candidate := range t.quote.Candidates[:min(len(t.quote.Candidates), maxCandidates)] {
		view := Candidate{AmountOut: formatted(t.tax.estimate(candidate.AmountOut), t.out), Venue: venue(candidate.Hops)}
		var labels []string
		for _, hop := range candidate.Hops {
			labels = append(labels, t.hopLabel(hop))
			view.Hooked = view.Hooked || hop.Pool.Hooked()
		}
		view.Label = strings.Join(labels, "; ")
		if t.quote.Plan.ExactOutput && candidate.AmountIn != nil {
			view.AmountIn = units.Format(candidate.AmountIn, t.in.Decimals)
		}
		views = append(views, view)
	}
	return views
}

// venue is v3, v4 or v3+v4.
func venue(hops []routing.Hop) string {
	var protocols []string
	for _, hop := range hops {
		protocols = append(protocols, hop.Pool.Protocol.String())
	}
	slices.Sort(protocols)
	return strings.Join(slices.Compact(protocols), "+")
}

func (t *priced) tokenView(token erc20.Token, amount *big.Int) Token {
	view := Token{Address: token.Address.Hex(), Symbol: label(token), Decimals: token.Decimals, Native: token.Address == ether, IsStock: token.IsStock}
	view.Multiplier, view.Shares = t.stocks[token.Address].shares(amount, token)
	return view
}

// hooks lists each hook on the route once.
func (t *priced) hooks() (hooks []passport.Standing) {
	for _, pool := range t.hooked {
		if !slices.ContainsFunc(hooks, func(hook passport.Standing) bool { return hook.Address == pool.hook.Address }) {
			hooks = append(hooks, pool.hook)
		}
	}
	return hooks
}

func hookView(s passport.Standing) RouteHook {
	hash := func(h common.Hash) *string {
		if h == (common.Hash{}) {
			return nil
		}
		return new(h.Hex())
	}
	view := RouteHook{
		Hook: s.Address.Hex(), Codehash: hash(s.Codehash), Status: string(s.Status),
		Flags: uniswap.HookFlags(s.Address).Names(), Proxy: s.Proxy != "", Score: s.Score,
	}
	if s.Rating != "" {
		view.Rating = new(string(s.Rating))
	}
	if s.Status != passport.New { // seen, but not pinned yet
		view.Pinned = hash(s.PinnedCodehash)
	}
	return view
}

func formatted(amount *big.Int, t erc20.Token) *string {
	if amount == nil {
		return nil
	}
	return new(units.Format(amount, t.Decimals))
}
