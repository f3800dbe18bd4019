package tools

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/trade"
)

func TestABriefResultKeepsEveryRuleAndWhatInforms(t *testing.T) {
	rules := []policy.Rule{
		policy.Verdict(policy.RuleSlippage, true, "50 of 50"), policy.Verdict(policy.RuleDaily, true, "$1 of $9"),
		policy.Verdict(policy.RuleFees, false, "88%"), policy.Verdict(policy.RuleLoss, true, "the feed has stopped"),
	}
	quoted := trade.QuoteResult{Policy: trade.PolicyVerdict{Rules: slices.Clone(rules)}}
	briefQuote(&quoted)
	assert.Equal(t, append([]policy.Rule{policy.Verdict(policy.RuleSlippage, true, "")}, rules[1:]...), quoted.Policy.Rules)
	built := trade.Result{Rules: slices.Clone(rules)}
	briefBuild(&built)
	encoded, err := encode(built.Rules)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"rule": "Slippage", "ok": true, "detail": ""}, {"rule": "Daily cap", "ok": true, "detail": ""},
		{"rule": "Fees", "ok": false, "detail": "88%"}, {"rule": "Value lost", "ok": true, "detail": ""}]`, string(encoded))
}
