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
	maxCandidates = 8
	maxExcluded   = 8
)

func (s *Service) view(d *deal, rules []policy.Rule) Quote {
	q := d.quote
	view := Quote{
		ChainID:           s.cfg.Profile.ChainID,
		Block:             q.Block,
		TokenIn:           tokenView(d.in),
		TokenOut:          tokenView(d.out),
		AmountIn:          units.Format(q.AmountIn, d.in.Decimals),
		AmountOut:         units.Format(q.AmountOut, d.out.Decimals),
		AmountOutAfterFee: units.Format(d.net, d.out.Decimals),
		MinOut:            units.Format(d.minOut, d.out.Decimals),
		SlippageBps:       d.slippageBps,
		FeeBps:            int(s.cfg.Policy.FeeBps),
		PriceImpactPct:    d.facts.ImpactPct,
		Kind:              kind(q.Paths),
		Route:             d.paths(),
		RouteGas:          q.Gas,
		PinsOK:            d.pinsOK,
		Hooks:             []RouteHook{},
		Excluded:          []ExcludedHook{},
		Warnings:          d.warnings,
		Blocked:           policy.Reasons(rules),
		Candidates:        d.candidates(),
	}
	if d.exactOutput {
		view.MaxIn = units.Format(d.maxIn, d.in.Decimals)
	}
	switch {
	case q.BestUnhooked == nil:
	case d.exactOutput:
		view.BestUnhookedOut, view.BestUnhookedIn = &view.AmountOut, units.Format(q.BestUnhooked, d.in.Decimals)
	default:
		view.BestUnhookedOut = formatted(q.BestUnhooked, d.out)
	}
	for _, hook := range d.hooks {
		view.Hooks = append(view.Hooks, hookView(hook))
	}
	for _, left := range q.Excluded[:min(len(q.Excluded), maxExcluded)] {
		view.Excluded = append(view.Excluded, ExcludedHook{Hook: left.Hook.Hex(), Reason: text.Sanitize(left.Reason, 300)})
	}
	if len(q.Excluded) > 0 {
		view.ExclusionCostBps = new(d.forgoneBps())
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

func (d *deal) paths() []Path {
	if len(d.quote.Plan.Legs) == 0 {
		wrap := fmt.Sprintf("%s → %s, one for one", label(d.in), label(d.out))
		return []Path{{ShareBps: allBps, Hops: []string{wrap}, Tokens: []string{d.in.Address.Hex(), d.out.Address.Hex()}}}
	}
	var paths []Path
	for _, path := range d.quote.Paths {
		view := Path{ShareBps: path.ShareBps, Tokens: []string{d.in.Address.Hex()}}
		for _, hop := range path.Hops {
			view.Hops = append(view.Hops, fmt.Sprintf("%s, pool %s", d.hopLabel(hop), hop.Pool))
			view.Tokens = append(view.Tokens, hop.TokenOut.Hex())
		}
		view.Tokens[len(path.Hops)] = d.out.Address.Hex() // the last pool may hold the other form of ETH
		paths = append(paths, view)
	}
	return paths
}

// token is what is known of a token on the route, which may be only its address.
func (d *deal) token(address common.Address) erc20.Token {
	token := d.passed[address]
	token.Address = address
	return token
}

func (d *deal) name(address common.Address) string { return label(d.token(address)) }

func (d *deal) hopLabel(hop routing.Hop) string {
	words := fmt.Sprintf("Uniswap %s %s %s → %s", hop.Pool.Protocol, uniswap.FeeLabel(hop.Pool.Key.Fee), d.name(hop.TokenIn), d.name(hop.TokenOut))
	if hop.Pool.Hooked() {
		words += ", hook " + hop.Pool.Key.Hooks.Hex()
	}
	return words
}

func (d *deal) candidates() []Candidate {
	views := []Candidate{}
	for _, candidate := range d.quote.Candidates[:min(len(d.quote.Candidates), maxCandidates)] {
		view := Candidate{AmountOut: formatted(candidate.AmountOut, d.out), Venue: venue(candidate.Hops)}
		var labels []string
		for _, hop := range candidate.Hops {
			labels = append(labels, d.hopLabel(hop))
			view.Hooked = view.Hooked || hop.Pool.Hooked()
		}
		view.Label = strings.Join(labels, "; ")
		if d.exactOutput && candidate.AmountIn != nil {
			view.AmountIn = units.Format(candidate.AmountIn, d.in.Decimals)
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

func tokenView(t erc20.Token) Token {
	return Token{Address: t.Address.Hex(), Symbol: label(t), Decimals: t.Decimals, Native: t.Address == ether, IsStock: t.IsStock}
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
		Flags: uniswap.HookFlags(s.Address).Names(), Proxy: s.Proxy != "",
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
