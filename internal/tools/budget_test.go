package tools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/passport"
)

var someAddress = "0x" + strings.Repeat("ab", 20)

func TestPagesOfStockTokensCoverTheList(t *testing.T) {
	all := trade.StockTokensResult{Count: 300}
	for i := range all.Count {
		all.Tokens = append(all.Tokens, trade.StockToken{Address: someAddress, Symbol: fmt.Sprint(i), Name: "A Company • Robinhood Token"})
	}
	var seen []trade.StockToken
	for len(seen) < all.Count {
		page := stockPage(all, stockInput{Offset: len(seen)})
		assert.LessOrEqual(t, estimateTokens(page), budget)
		if seen = append(seen, page.Tokens...); len(seen) < all.Count {
			assert.Contains(t, page.Note, fmt.Sprintf("offset %d", len(seen)))
		}
	}
	assert.Equal(t, all.Tokens, seen)
	assert.Equal(t, stockResult{StockTokensResult: all}, stockPage(all, stockInput{Limit: 5000}))
	assert.Empty(t, stockPage(all, stockInput{Offset: 301}).Tokens)
}

func TestALongPassportLosesPoolsButNoFinding(t *testing.T) {
	var whole passportResult
	whole.Risk.Rules = slices.Repeat([]passport.Rule{{Detail: strings.Repeat("word ", 30)}}, 10)
	assert.Equal(t, whole, whole.shrunk())

	whole.Activity.Pools = slices.Repeat([]passport.Pool{{PoolID: "0x" + strings.Repeat("cd", 32), Currency0: someAddress, Currency1: someAddress}}, 50)
	for _, selectors := range []int{20, 2000} {
		whole.Bytecode.Selectors = slices.Repeat([]string{"0x12345678"}, selectors)
		short := whole.shrunk()
		assert.Less(t, estimateTokens(short), 4000)
		assert.Equal(t, whole.Risk, short.Risk)
		assert.Contains(t, short.Note, fmt.Sprintf("%d of 50 pools", len(short.Activity.Pools)))
	}
}
