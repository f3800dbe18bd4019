package paycode

import (
	"cmp"
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/text/units"
)

var (
	// The exponent has at most three digits, so that no code can ask for a huge power of ten.
	scientific = regexp.MustCompile(`^\+?([0-9]*)(?:\.([0-9]+))?(?:[eE]\+?0*([0-9]{0,3}))?$`)
	hexNumber  = regexp.MustCompile(`^0[xX][0-9a-fA-F]{1,64}$`)
)

// parseNumber reads an optional EIP-681 number, such as 2.014e18, exactly.
func parseNumber(params url.Values, key string) (*big.Int, error) {
	if !params.Has(key) {
		return nil, nil
	}
	s := params.Get(key)
	if hexNumber.MatchString(s) {
		v, _ := new(big.Int).SetString(s[2:], 16)
		return v, nil
	}
	m := scientific.FindStringSubmatch(s)
	if m == nil || m[1]+m[2] == "" {
		return nil, fmt.Errorf("%s %q is not an amount such as 1000 or 2.014e18", key, shown(s))
	}
	fraction := strings.TrimRight(m[2], "0")
	exponent, _ := strconv.Atoi(cmp.Or(m[3], "0"))
	if exponent < len(fraction) {
		return nil, fmt.Errorf("%s %q is not a whole number of base units", key, shown(s))
	}
	v, _ := new(big.Int).SetString("0"+m[1]+fraction+strings.Repeat("0", exponent-len(fraction)), 10)
	if v.BitLen() > 256 {
		return nil, fmt.Errorf("%s %q is too large", key, shown(s))
	}
	return v, nil
}

// smallFloat is how JavaScript and Python print a small number.
var smallFloat = regexp.MustCompile(`^([0-9])(?:\.([0-9]+))?[eE]-0?([1-9][0-9]?)$`)

// parseWhole reads an optional amount in whole coins, exactly.
func parseWhole(s string, decimals uint8) (string, error) {
	if s == "" {
		return "", nil
	}
	if m := smallFloat.FindStringSubmatch(s); m != nil {
		exponent, _ := strconv.Atoi(m[3])
		s = "0." + strings.Repeat("0", exponent-1) + m[1] + m[2]
	}
	raw, err := units.Parse(s, decimals)
	if err != nil {
		return "", err
	}
	return units.Format(raw, decimals), nil
}

// anyDecimals is past those of any token, for an amount whose token is not known yet.
const anyDecimals = 36

var integer = regexp.MustCompile(`^[0-9]{1,78}$`)

// parseRaw reads an optional amount in base units.
func parseRaw(s string) (*big.Int, error) {
	if s == "" {
		return nil, nil
	}
	v, ok := new(big.Int).SetString(s, 10)
	if !ok || !integer.MatchString(s) || v.BitLen() > 256 {
		return nil, fmt.Errorf("amount %q is not a whole number of base units", shown(s))
	}
	return v, nil
}
