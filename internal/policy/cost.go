package policy

import (
	"cmp"
	"fmt"
	"math"
)

const (
	// DefaultMaxFeePct holds in every policy that does not state maxFeePct.
	DefaultMaxFeePct = 5

	// StoppedFeedLossPct is how far a price may be from a feed that has stopped, as for a weekend.
	StoppedFeedLossPct = 25
)

// Loss is by how much a trade's output is worth less than its input, fees included.
type Loss struct {
	Pct *float64 // nil: a token has no value
	// Checked is true if Pct rests on something other than the route, which By names.
	Checked bool
	By      string
	// Stopped is true if that is a feed which has stopped. InPoolsPct is the loss at the pools' own prices.
	Stopped    bool
	InPoolsPct *float64
}

// FeeLimit is the most that a route may charge, as a fraction.
func (p *Policy) FeeLimit() float64 {
	if p.OnDisk != nil {
		return min(p.MaxFeePct/100, p.OnDisk.FeeLimit())
	}
	return p.MaxFeePct / 100
}

func (p *Policy) feesRule(pct *float64, taxPct float64) Rule {
	if pct == nil || math.IsNaN(*pct) {
		return Verdict(RuleFees, false, "could not be measured: a hook fills the swap itself, and takes none in the other direction")
	}
	detail := fmt.Sprintf("the route charges %s%% now, against a ceiling of %s%%", number(*pct), number(p.MaxFeePct))
	if taxPct > 0 {
		detail += fmt.Sprintf("; that counts a token's tax of %s%%", number(taxPct))
	}
	return Verdict(RuleFees, *pct <= p.MaxFeePct, detail)
}

// lossRules is empty if the policy states no limit and nothing checks the price.
func (p *Policy) lossRules(loss Loss) []Rule {
	if p.MaxLossPct == nil && !loss.Checked {
		return nil
	}
	ceiling := *cmp.Or(p.MaxLossPct, new(p.MaxPriceImpactPct+p.MaxFeePct))
	if loss.Stopped {
		// A limit that the owner stated still holds, at the prices that there are.
		if own := percentRule(RuleLoss, loss.InPoolsPct, ceiling); p.MaxLossPct != nil && own.Failed() {
			return []Rule{own}
		}
		ceiling = max(ceiling, StoppedFeedLossPct)
	}
	rule := percentRule(RuleLoss, loss.Pct, ceiling)
	if loss.Checked {
		rule.Detail += ", by " + loss.By
	}
	if loss.Stopped {
		rule.Detail += ", which has stopped"
	}
	return []Rule{rule}
}
