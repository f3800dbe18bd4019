// Package units converts between whole tokens, as people write them, and a
// token's smallest unit, as the chain counts them.
package units

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/hookline/hookline/internal/text"
)

// maxLength fits any uint256 at any number of decimals.
const maxLength = 340

var decimal = regexp.MustCompile(`^([0-9]+\.?[0-9]*|\.[0-9]+)$`)

// Parse reads a plain decimal such as "1.5". It never rounds: a digit other
// than zero beyond the token's decimals is an error. Zero is accepted.
func Parse(s string, decimals uint8) (*big.Int, error) {
	s = strings.TrimSpace(s)
	if len(s) > maxLength {
		return nil, fmt.Errorf("amount is longer than %d characters", maxLength)
	}
	shown := text.Sanitize(s, 40)
	if !decimal.MatchString(s) {
		return nil, fmt.Errorf("amount %q is not a plain decimal such as \"1.5\"", shown)
	}
	whole, fraction, _ := strings.Cut(s, ".")
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > int(decimals) {
		return nil, fmt.Errorf("amount %q has more than the token's %d decimals", shown, decimals)
	}
	v, _ := new(big.Int).SetString("0"+whole+fraction+strings.Repeat("0", int(decimals)-len(fraction)), 10)
	if v.BitLen() > 256 {
		return nil, fmt.Errorf("amount %q is too large", shown)
	}
	return v, nil
}

// Format writes an amount in whole tokens, exactly and with no trailing zeros.
func Format(v *big.Int, decimals uint8) string {
	digits, negative := strings.CutPrefix(v.String(), "-")
	digits = strings.Repeat("0", max(0, int(decimals)+1-len(digits))) + digits
	point := len(digits) - int(decimals)
	s := digits[:point]
	if fraction := strings.TrimRight(digits[point:], "0"); fraction != "" {
		s += "." + fraction
	}
	if negative {
		return "-" + s
	}
	return s
}

// Float is the amount in whole tokens, for estimates and display only.
func Float(v *big.Int, decimals uint8) float64 {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
	f, _ := new(big.Rat).SetFrac(v, unit).Float64()
	return f
}
