package score

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTokenRatings(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Token)
		rating string
	}{
		"plain":             {func(*Token) {}, "low"},
		"a tax of 10%":      {func(t *Token) { t.SellTaxBps = 1000 }, "medium"},
		"a tax over 10%":    {func(t *Token) { t.SellTaxBps = 1001 }, "very-high"},
		"cannot be sold":    {func(t *Token) { t.Sellable = new(false) }, "very-high"},
		"anyone can mint":   {func(t *Token) { t.Powers = []Power{{Power: "mint", Kind: "anyone"}} }, "high"},
		"a table of facets": {func(t *Token) { t.Faceted = true }, "medium"},
		"new, not tested":   {func(t *Token) { *t = Token{AgeSeconds: new(uint64(1))} }, "high"},
	} {
		token := Token{Sellable: new(true), DepthUSD: new(1e5), PowersTried: true}
		c.change(&token)
		_, rating, _ := AssessToken(token)
		assert.Equal(t, c.rating, rating, name)
	}
}

func TestTheManualHasEachTokenRulesWeights(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/tokens.md")
	require.NoError(t, err)
	for _, r := range tokenRules {
		weights := strings.ReplaceAll(strings.Trim(fmt.Sprint(r.weights), "[]"), " ", ", ")
		assert.Regexp(t, "`"+r.id+"`[^|\n]* \\| "+weights+" \\|", string(manual))
	}
}
