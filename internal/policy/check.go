package policy

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

// The checks here are the only ways to a verdict. Each adds the owner's controls to
// one policy's rules: the file as it is on disk, and a pause.

// CheckSwap evaluates every rule, so that a refusal names all that failed.
func (p *Policy) CheckSwap(s Swap, used Usage) []Rule {
	return append(p.alsoOnDisk(func(p *Policy) []Rule {
		rules := p.checkSwap(s, used)
		if p.isExit(s.In.Address, s.Out.Address) && s.Size != nil && used.Err == nil {
			waive(rules, p.tokenRule("Sell", s.In).Rule, p.tokenRule("Buy", s.Out).Rule, RulePerTrade, RuleDaily)
		}
		return rules
	}), used.PauseRules()...)
}

// Screen evaluates the rules that need nothing from the chain, the allowlist first.
func (p *Policy) Screen(in, out common.Address, slippageBps int) []Rule {
	return p.alsoOnDisk(func(p *Policy) []Rule {
		rules := p.screen(in, out, slippageBps)
		if p.isExit(in, out) {
			waive(rules, RuleAllowlist)
		}
		return rules
	})
}

// CheckTransfer treats a transfer as a sale of USDG. Its recipient must also be
// in payments.recipients, if the policy has that list.
func (p *Policy) CheckTransfer(t Transfer, used Usage, profile *chain.Profile) []Rule {
	return append(p.alsoOnDisk(func(p *Policy) []Rule { return p.checkTransfer(t, used, profile) }), used.PauseRules()...)
}

// CheckPayment evaluates the payments section, and has no rules of its own without one.
func (p *Policy) CheckPayment(pay Payment, used Usage) []Rule {
	return append(p.alsoOnDisk(func(p *Policy) []Rule { return p.checkPayment(pay, used) }), used.PauseRules()...)
}
