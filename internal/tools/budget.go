package tools

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// budget is the most model tokens that a list may take when its caller gave no
// limit. It leaves room under 4,000 for a note.
const budget = 3800

var hexRun = regexp.MustCompile(`[0-9a-fA-F]{8,}`)

// estimateTokens errs high. Hex, which is most of our results, packs far worse
// than prose: about two characters to a token.
func estimateTokens(value any) int {
	body, _ := encode(value) // a failure shows when the result itself is encoded
	rest := len(hexRun.ReplaceAll(body, nil))
	return (len(body)-rest)/2 + rest/3
}

// fitting is the largest count, up to most, whose result stays within the budget.
func fitting(most int, result func(count int) any) int {
	return sort.Search(most, func(n int) bool { return estimateTokens(result(n+1)) > budget })
}

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}
