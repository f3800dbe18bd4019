package trade

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// swapLife is how long calldata stays valid.
const swapLife = 20 * time.Minute

// deal is a request with its route, its limits and the facts that the rules judge.
type deal struct {
	request
	in, out erc20.Token
	quote   *routing.Quote
	passed  map[common.Address]erc20.Token // the route's tokens, where known
	hooks   []passport.Standing            // on the route, at the quote's block
	check   passport.Check
	funds   funds

	now, deadline      uint64 // Unix seconds
	maxIn, net, minOut *big.Int
	pinsOK             bool
	facts              policy.Swap
	warnings           []Warning
}

// negotiate finds the best allowed route and sets the terms. It leaves the
// findings on balance, calldata and simulation to its caller.
func (s *Service) negotiate(ctx context.Context, r request) (*deal, error) {
	tokens, err := s.resolve(ctx, r.in, r.out)
	if err != nil {
		return nil, err
	}
	d := &deal{request: r, in: tokens[0], out: tokens[1]}
	ask, err := s.routeRequest(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := s.route(ctx, d, ask); err != nil {
		return nil, s.explainRoute(ctx, d, err)
	}
	s.avoidSurplus(ctx, d, ask)
	if err := s.setTerms(d, ask); err != nil {
		return nil, err
	}
	touchesStock, err := s.nameRoute(ctx, d)
	if err != nil {
		return nil, err
	}
	d.facts = policy.Swap{
		In: policyToken(d.in), Out: policyToken(d.out),
		Size:        s.size(d.in, d.out, d.maxIn, d.quote),
		SlippageBps: d.slippageBps,
		LossPct:     d.lossPct(),
	}
	if d.quote.Impact != nil {
		d.facts.ImpactPct = new(*d.quote.Impact * 100)
	}
	for _, token := range s.surplus(d) {
		d.facts.Surplus = append(d.facts.Surplus, policyToken(d.token(token)))
	}
	for _, hook := range d.hooks {
		d.facts.Hooks = append(d.facts.Hooks, policyHook(hook))
	}
	d.facts.Pins, d.pinsOK = pinsFinding(d.check, touchesStock)
	d.warnings = s.warnings(ctx, d)
	return d, nil
}

// setTerms sets the limits that the router will enforce.
func (s *Service) setTerms(d *deal, ask routing.Request) error {
	// On a quiet chain the newest block is old, and the next is dated now.
	d.now = max(d.quote.BlockTime, uint64(max(0, time.Now().Unix())))
	d.deadline = d.now + uint64(swapLife/time.Second)

	fee := s.cfg.Policy.FeeBps
	d.net = uniswap.AfterFee(d.quote.AmountOut, fee)
	d.maxIn, d.minOut = ask.Amount, portion(d.net, allBps-d.slippageBps)
	if d.exactOutput {
		d.maxIn, d.minOut = d.exactOutputLimit(), uniswap.AfterFee(ask.Amount, fee)
	}
	if floor := d.MinOut; floor != nil && floor.Cmp(d.minOut) > 0 {
		if floor.Cmp(d.net) > 0 {
			return fmt.Errorf("%w: the swap now gives %s, less than the %s required", ErrPriceMoved, amountOf(d.net, d.out), amountOf(floor, d.out))
		}
		d.minOut = floor
	}
	return nil
}

// exactOutputLimit is the most that an exact-output swap may take. An exact
// approval would fall short after any tick of the price, so one that still
// leaves half of the slippage becomes the limit.
func (d *deal) exactOutputLimit() *big.Int {
	in := d.quote.AmountIn
	if len(d.quote.Plan.Legs) == 0 { // wrapping has no price to slip
		return in
	}
	limit, least := portion(in, allBps+d.slippageBps), portion(in, allBps+d.slippageBps/2)
	if approved := d.funds.approved(d.deadline); approved != nil && approved.Cmp(least) >= 0 && approved.Cmp(limit) < 0 {
		return approved
	}
	return limit
}

// nameRoute looks up the tokens that the route and its candidates pass, and
// reports whether the route may touch a Stock Token.
func (s *Service) nameRoute(ctx context.Context, d *deal) (touchesStock bool, err error) {
	d.passed = map[common.Address]erc20.Token{d.in.Address: d.in, d.out.Address: d.out}
	name := func(address common.Address) {
		if _, done := d.passed[address]; !done && err == nil {
			d.passed[address], _, err = s.known(ctx, address)
		}
	}
	for _, leg := range d.quote.Plan.Legs {
		for _, address := range []common.Address{leg.CurrencyIn(), leg.CurrencyOut()} {
			name(address)
			token := d.passed[address]
			touchesStock = touchesStock || token.IsStock || !token.IsToken && !s.isCash(address)
		}
	}
	for _, candidate := range d.quote.Candidates {
		for _, hop := range candidate.Hops {
			name(hop.TokenIn)
			name(hop.TokenOut)
		}
	}
	return touchesStock, err
}

// judge returns the rules as a pure function of the ledger's usage.
func (s *Service) judge(d *deal) func(policy.Usage) []policy.Rule {
	var callers []policy.Rule
	if d.Limit != nil && d.facts.Size != nil {
		callers = d.Limit(*d.facts.Size)
	}
	return func(used policy.Usage) []policy.Rule {
		return append(s.cfg.Policy.CheckSwap(d.facts, used), callers...)
	}
}

// rulesNow judges a deal without spending.
func (s *Service) rulesNow(ctx context.Context, d *deal) []policy.Rule {
	return s.judge(d)(s.cfg.Ledger.Usage(ctx, ledger.KindSwap, d.quote.BlockTime))
}
