package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Sanitize makes a stranger's text safe to show on one line. White space collapses
// to single spaces. Control, invisible and direction-changing characters become
// U+FFFD, so that a name hiding one never looks like the name without it. Text
// longer than maxRunes is cut and ends in an ellipsis.
func Sanitize(s string, maxRunes int) string {
	var out []rune
	for _, r := range strings.TrimSpace(s) {
		switch {
		case unicode.IsSpace(r):
			if out[len(out)-1] == ' ' {
				continue
			}
			r = ' '
		case hidden(r):
			r = unicode.ReplacementChar
		}
		if len(out) >= maxRunes {
			return string(out[:max(0, maxRunes-1)]) + "…"
		}
		out = append(out, r)
	}
	return string(out)
}

// SanitizeJSON escapes the control, invisible and direction-changing characters that
// encoding/json lets through. Every value stays exactly what it was.
func SanitizeJSON(encoded []byte) []byte {
	escaped := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r < '\x7f' || !hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

func hidden(r rune) bool {
	return !unicode.IsGraphic(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
