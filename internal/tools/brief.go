package tools

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
)

// An agent reads a dozen quotes and builds in one errand. Unless it asks for them in
// full, they leave out text that only repeats another field or the policy. Every
// field and every rule stays, since programs look them up, and so does all that refuses or warns.

// wholeResult is the argument that turns that off.
type wholeResult struct {
	Full bool `json:"full,omitempty" jsonschema:"Also return the other paths that were tried, and the detail of every rule that passed."`
}

// selfEvident are the rules whose pass says no more than their name and the quote's figures.
var selfEvident = []string{
	policy.RuleSlippage, policy.RuleImpact, policy.RuleFees, policy.RulePins, policy.RuleHooks, policy.RuleBalance, policy.RuleCalldata,
}

// briefExclusion is enough of why a hook was left out, if that cost nothing.
const briefExclusion = 100

var poolID = regexp.MustCompile(`(0x[0-9a-f]{8})[0-9a-f]{56}`)

func briefQuote(r *trade.QuoteResult) {
	shorten(&r.Quote, 1)
	dropDetails(r.Policy.Rules)
}

func briefBuild(r *trade.Result) {
	shorten(&r.Quote, 0)
	// The build has its own figures for the caps and the loss, and a warning for any caveat.
	dropDetails(r.Rules, policy.RulePerTrade, policy.RuleDaily, policy.RuleLoss, policy.RuleSellable)
}

func shorten(q *trade.Quote, candidates int) {
	q.Candidates = q.Candidates[:min(len(q.Candidates), candidates)]
	if q.ExclusionCostBps != nil && *q.ExclusionCostBps == 0 {
		for i := range q.Excluded {
			q.Excluded[i].Reason = text.Sanitize(poolID.ReplaceAllString(q.Excluded[i].Reason, "$1…"), briefExclusion)
		}
	}
	for _, estimate := range []**float64{&q.PriceImpactPct, &q.Cost.GasUSD, &q.Cost.ValueInUSD, &q.Cost.ValueOutUSD} {
		if *estimate != nil {
			*estimate = new(brief(**estimate))
		}
	}
}

// brief keeps seven significant digits: more would only lengthen a result.
func brief(estimate float64) float64 { return units.Significant(estimate, 7) }

func dropDetails(rules []policy.Rule, more ...string) {
	for i, r := range rules {
		allowed := strings.HasSuffix(r.Rule, " allowed")
		later := r.Rule == policy.RuleSimulation && r.OK == nil && strings.Contains(r.Detail, "build_swap")
		if !r.Failed() && (allowed || later || slices.Contains(selfEvident, r.Rule) || slices.Contains(more, r.Rule)) {
			rules[i].Detail = ""
		}
	}
}
