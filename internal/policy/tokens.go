package policy

import (
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/token/erc20"
)

// TokenScore is a token passport's score. Why names what lowered it, or why there is none.
type TokenScore struct {
	Score *int
	Why   string
}

// NeedsScore reports whether only its passport can allow a token.
func (p *Policy) NeedsScore(t erc20.Token) bool {
	scored := p.MinTokenScore != nil || p.OnDisk != nil && p.OnDisk.MinTokenScore != nil
	return scored && t.Address != common.Address{} && !p.Allows(t)
}

// orByScore lets a token in that the allowlist does not.
func (p *Policy) orByScore(listed Rule, s *TokenScore) Rule {
	switch {
	case !listed.Failed() || p.MinTokenScore == nil || s == nil:
		return listed
	case s.Score == nil:
		return Verdict(listed.Rule, false, fmt.Sprintf("%s, and has no passport: %s", listed.Detail, s.Why))
	case float64(*s.Score) < *p.MinTokenScore:
		return Verdict(listed.Rule, false, fmt.Sprintf("%s, and its passport's score of %d is below minTokenScore %s (%s)", listed.Detail, *s.Score, number(*p.MinTokenScore), s.Why))
	}
	return Verdict(listed.Rule, true, fmt.Sprintf("its passport's score of %d reaches minTokenScore %s", *s.Score, number(*p.MinTokenScore)))
}

func (p *Policy) sellableRules(s Swap) []Rule {
	switch {
	case s.Sellable == nil:
		return nil
	case !p.RequireSellable && !s.Sellable.passed:
		return []Rule{{Rule: RuleSellable, Detail: "not required by this policy"}}
	}
	return []Rule{s.Sellable.rule(RuleSellable, s.Final)}
}
