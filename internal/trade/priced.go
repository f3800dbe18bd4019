package trade

import (
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// priced is an order with its route, its limits and the facts that the rules judge.
type priced struct {
	Order
	policy  *policy.Policy
	in, out erc20.Token
	named   *big.Int       // the order's amount, in base units
	wallet  common.Address // zero: a quote for no wallet

	survey    *routing.Survey
	found     routing.Findings
	standings standings
	shunned   *shunned

	quote      *routing.Quote
	tokens     map[common.Address]erc20.Token // those of the candidate pools, where known
	hooked     []standing                     // the route's hooked pools, at the quote's block
	restricted []standing                     // the candidates that refuse some swaps
	reads

	deadline           uint64 // Unix seconds
	maxIn, net, minOut *big.Int
	sales              saleChecks
	tax                tax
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
	fixed := t.in
	if t.exactOutput() {
		fixed = t.out
	}
	if t.named, err = parseAmount(t.amount(), fixed.Decimals); err != nil {
		return err
	}
	if err := s.route(ctx, t); err != nil {
		return s.explainRoute(ctx, t, err)
	}
	scores := t.tokenScores(ctx)
	if err := s.tryRoute(ctx, t); err != nil {
		return err
	}
	if err := s.reroute(ctx, t); err != nil {
		return err
	}
	t.facts = s.facts(t)
	t.facts.Scores, t.facts.Sellable = scores, t.sales.finding()
	t.facts.Checks = append(t.facts.Checks, s.blockAgeRules(ctx, t.quote)...)
	t.warnings = append(s.warnings(ctx, t), t.sales.warnings()...)
	return t.refuseTax()
}

// tryRoute runs the route's trials, and sets the terms by them.
func (s *Service) tryRoute(ctx context.Context, t *priced) (err error) {
	if err := t.setTerms(); err != nil {
		return err
	}
	if t.sales, err = s.trySales(ctx, t); err != nil || t.tax.proceeds == nil {
		return err
	}
	t.quote.AmountOut = t.tax.proceeds
	return t.setTerms()
}

func (s *Service) facts(t *priced) policy.Swap {
	later := policy.Later("checked by build_swap")
	facts := policy.Swap{
		In: t.in, Out: t.out, Size: s.size(t), SlippageBps: *t.SlippageBps, FeePct: t.cost().FeePct, TaxPct: *percent(t.tax.total()),
		Loss: t.loss(), Checks: t.issuerRules(t.touched()...),
		Pins: s.pinsFinding(t.pins, t.reliesOn()), Balance: later, Simulation: later, Calldata: later,
	}
	if t.quote.Impact != nil {
		facts.ImpactPct = new(*t.quote.Impact * 100)
	}
	for _, pool := range t.hooked {
		hook := pool.facts()
		if fees := t.quote.Fees; fees != nil {
			hook.Fee = &fees.HookByLeg[slices.IndexFunc(t.quote.Plan.Legs, func(leg uniswap.Leg) bool { return leg.Pool == pool.pool })]
		}
		facts.Hooks = append(facts.Hooks, hook)
	}
	if t.wallet != ether {
		facts.Balance = t.funds.covers(t.maxIn, t.in)
	}
	if t.minOut.Sign() <= 0 {
		facts.Calldata = policy.Fail(errDust.Error())
	}
	return facts
}

// touched lists the currencies that the trade moves.
func (t *priced) touched() []common.Address {
	currencies := []common.Address{t.in.Address, t.out.Address}
	for _, leg := range t.quote.Plan.Legs {
		currencies = appendNew(appendNew(currencies, leg.CurrencyIn()), leg.CurrencyOut())
	}
	return currencies
}

// reliesOn lists the tokens that the trade touches or is priced by.
func (t *priced) reliesOn() (tokens []erc20.Token) {
	for _, address := range slices.Concat(t.touched(), t.quote.ReferenceIn.Basis, t.quote.ReferenceOut.Basis) {
		tokens = append(tokens, t.token(address))
	}
	return tokens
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
