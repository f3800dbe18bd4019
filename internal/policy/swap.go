package policy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/erc20"
)

// Swap is everything that the rules look at in a trade.
type Swap struct {
	In, Out     erc20.Token
	Size        *USD // nil: neither token has a price
	SlippageBps int
	ImpactPct   *float64 // nil: not measured
	FeePct      *float64 // nil: not measured
	TaxPct      float64  // the tokens' part in FeePct
	Loss        Loss
	Hooks       []Hook // one for each hooked pool on the route
	Checks      []Rule // that apply to some trades only, whatever the policy

	Pins, Balance, Simulation, Calldata Finding
	// Sellable is nil for a trade among ETH, WETH, USDG and Stock Tokens.
	Sellable *Finding
	// Scores has the tokens that [Policy.NeedsScore].
	Scores map[common.Address]*TokenScore

	// Final is set when calldata leaves on this verdict, so that nothing may be
	// left for later.
	Final bool
}

// Usage is what counts against one daily cap now.
type Usage struct {
	Spent USD
	Count int

	PausedAt int64 // when the owner paused all spending, in Unix seconds; or 0

	// Err is set when the ledger cannot say. The figures then mean nothing, and
	// every daily cap refuses.
	Err error
}

func (p *Policy) checkSwap(s Swap, used Usage) []Rule {
	unpriced := fmt.Sprintf("neither %s nor %s has a USD price, so the size is unknown", symbol(s.In), symbol(s.Out))
	rules := []Rule{
		p.orByScore(p.tokenRule("Sell", s.In), s.Scores[s.In.Address]),
		p.orByScore(p.tokenRule("Buy", s.Out), s.Scores[s.Out.Address]),
		sizeRule(RulePerTrade, s.Size, p.PerTradeUSD, unpriced),
		dailyRule(RuleDaily, s.Size, p.DailyUSD, used, unpriced),
		p.slippageRule(s.SlippageBps),
		percentRule(RuleImpact, s.ImpactPct, p.MaxPriceImpactPct),
		p.feesRule(s.FeePct, s.TaxPct),
		s.Pins.rule(RulePins, s.Final),
		p.hooksRule(s.Hooks),
		s.Balance.rule(RuleBalance, s.Final),
		p.simulationRule(s.Simulation, s.Final),
		s.Calldata.rule(RuleCalldata, s.Final),
	}
	return slices.Concat(rules, p.lossRules(s.Loss), p.sellableRules(s), s.Checks)
}

// screen evaluates the rules that need nothing from the chain. An unlisted
// token passes here if it may yet prove to be a Stock Token, or to reach minTokenScore.
func (p *Policy) screen(in, out common.Address, slippageBps int) []Rule {
	var unlisted []string
	for _, token := range []common.Address{in, out} {
		native := token == common.Address{}
		if !p.Allows(erc20.Token{Address: token, IsStock: !native}) && (native || p.MinTokenScore == nil) {
			unlisted = append(unlisted, tokenName(token))
		}
	}
	listed := Verdict(RuleAllowlist, true, "both tokens are listed")
	switch {
	case unlisted != nil:
		listed = Verdict(RuleAllowlist, false, fmt.Sprintf("policy %q does not list %s", p.Name, strings.Join(unlisted, " or ")))
	case p.MinTokenScore != nil && (!p.Lists(in) || !p.Lists(out)):
		listed = Rule{Rule: RuleAllowlist, Detail: "an unlisted token must reach minTokenScore"}
	case !p.Lists(in) || !p.Lists(out):
		listed = Rule{Rule: RuleAllowlist, Detail: "an unlisted token must prove to be a genuine Stock Token"}
	}
	return []Rule{listed, p.slippageRule(slippageBps)}
}

func (p *Policy) tokenRule(verb string, t erc20.Token) Rule {
	name := fmt.Sprintf("%s %s allowed", verb, symbol(t))
	switch {
	case p.Lists(t.Address):
		return Verdict(name, true, "on the allowlist")
	case p.Allows(t):
		return Verdict(name, true, "a genuine Stock Token")
	case p.AllowStockTokens:
		return Verdict(name, false, tokenName(t.Address)+" is neither on the allowlist nor a genuine Stock Token")
	}
	return Verdict(name, false, tokenName(t.Address)+" is not on the allowlist")
}

func sizeRule(name string, size *USD, limit USD, unpriced string) Rule {
	if size == nil {
		return Verdict(name, false, unpriced)
	}
	return Verdict(name, *size >= 0 && *size <= limit, fmt.Sprintf("%s against a cap of %s", *size, limit))
}

func dailyRule(name string, size *USD, limit USD, used Usage, unpriced string) Rule {
	switch {
	case used.Err != nil:
		return Verdict(name, false, used.Err.Error())
	case size == nil:
		return Verdict(name, false, unpriced)
	}
	return Verdict(name, *size >= 0 && *size <= limit-used.Spent,
		fmt.Sprintf("%s on top of %s spent in 24 h, against a cap of %s", *size, used.Spent, limit))
}

func (p *Policy) slippageRule(bps int) Rule {
	return Verdict(RuleSlippage, bps >= 1 && bps <= p.MaxSlippageBps,
		fmt.Sprintf("%d bps against a ceiling of %d", bps, p.MaxSlippageBps))
}

func percentRule(name string, pct *float64, ceiling float64) Rule {
	if pct == nil || math.IsNaN(*pct) || math.IsInf(*pct, 0) {
		return Verdict(name, false, "could not be measured")
	}
	return Verdict(name, *pct <= ceiling, fmt.Sprintf("%.4f%% against a ceiling of %s%%", *pct, number(ceiling)))
}

func (p *Policy) simulationRule(f Finding, final bool) Rule {
	if !p.RequireSimulation && !f.passed {
		return Rule{Rule: RuleSimulation, Detail: "not required by this policy"}
	}
	return f.rule(RuleSimulation, final)
}

func symbol(t erc20.Token) string {
	if s := text.Sanitize(t.Symbol, 32); s != "" {
		return s
	}
	return tokenName(t.Address)
}

func tokenName(address common.Address) string {
	if address == (common.Address{}) {
		return "ETH"
	}
	return address.Hex()
}
