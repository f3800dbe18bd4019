// Package lookalike tells when two names could be taken for each other.
package lookalike

import (
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

// tickerTricks are swaps that Unicode's table leaves out. The table also spells
// m as rn but keeps M, which RN undoes.
var tickerTricks = strings.NewReplacer("5", "S", "$", "S", "8", "B", "RN", "M")

// Key is the same for names that read the same. It ignores letter case, accents,
// width, spaces, punctuation and invisible characters, and joins the characters
// that Unicode lists as confusable (UTS #39), such as Cyrillic Е and Latin E, or
// I, l and 1. It is empty for a name with no letter or digit.
func Key(name string) string {
	key := strings.TrimPrefix(strings.TrimSpace(name), "$")
	// The table knows letter case, so a letter may have a twin in either.
	key = strings.ToUpper(confusables.Skeleton(norm.NFKD.String(confusables.Skeleton(key))))
	key = strings.ToUpper(confusables.Skeleton(key))
	return tickerTricks.Replace(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '$' {
			return r
		}
		return -1
	}, key))
}
