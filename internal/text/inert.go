package text

import (
	"strings"
	"unicode"
)

// Inert makes a stranger's text safe to show on one line. White space collapses
// to single spaces. Control, invisible and direction-changing characters become
// U+FFFD, so that a name hiding one never looks like the name without it. Text
// longer than maxRunes is cut and ends in an ellipsis.
func Inert(s string, maxRunes int) string {
	var out []rune
	for _, r := range strings.TrimSpace(s) {
		switch {
		case unicode.IsSpace(r):
			if out[len(out)-1] == ' ' {
				continue
			}
			r = ' '
		case !unicode.IsGraphic(r), unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r), unicode.Is(unicode.Variation_Selector, r):
			r = unicode.ReplacementChar
		}
		if len(out) >= maxRunes {
			return string(out[:max(0, maxRunes-1)]) + "…"
		}
		out = append(out, r)
	}
	return string(out)
}
