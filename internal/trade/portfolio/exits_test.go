package portfolio

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/trade"
)

// A v3 pool cannot even quote a paused token.
func TestTheExitOfASaleThatIsRefusedWithoutAQuote(t *testing.T) {
	for rule, want := range map[string]*float64{policy.RuleIssuer: new(0.0), policy.RulePins: nil} {
		usd, note := exit(trade.QuoteResult{}, policy.Refuse([]policy.Rule{policy.Verdict(rule, false, "the cause")}), true)
		assert.Equal(t, want, usd, rule)
		assert.Contains(t, note, "the cause")
	}
}
