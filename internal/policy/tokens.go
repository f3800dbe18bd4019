package policy

func (p *Policy) sellableRules(s Swap) []Rule {
	switch {
	case s.Sellable == nil:
		return nil
	case !p.RequireSellable && !s.Sellable.passed:
		return []Rule{{Rule: RuleSellable, Detail: "not required by this policy"}}
	}
	return []Rule{s.Sellable.rule(RuleSellable, s.Final)}
}
