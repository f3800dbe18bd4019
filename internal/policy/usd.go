package policy

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// USD is an amount of money in millionths of a dollar. Spends round up to it
// and caps round down, so rounding never works against a cap.
type USD int64

const (
	// Dollar is one US dollar.
	Dollar USD = 1_000_000

	// maxCap is where a larger cap stops.
	maxCap = 1_000_000_000_000 * Dollar
	// TooLarge is where a larger spend stops. No cap admits it, and the sum of the two is far from overflowing.
	TooLarge = 2 * maxCap
)

// SpendUSD converts dollars to USD, rounding up. Anything that is not a
// non-negative number becomes an amount that no cap admits.
func SpendUSD(dollars float64) USD {
	exact, ok := decimal(dollars)
	if !ok {
		return TooLarge
	}
	return roundUp(exact)
}

// CapUSD converts dollars to USD, rounding down. Anything that is not a
// non-negative number becomes zero.
func CapUSD(dollars float64) USD {
	exact, ok := decimal(dollars)
	switch {
	case !ok:
		return 0
	case dollars >= maxCap.Float():
		return maxCap
	}
	micros := new(big.Int).Mul(exact.Num(), big.NewInt(int64(Dollar)))
	return USD(micros.Quo(micros, exact.Denom()).Int64())
}

// AtPar values an amount of a dollar token, rounding up.
func AtPar(amount *big.Int, decimals uint8) USD {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
	return roundUp(new(big.Rat).SetFrac(amount, unit))
}

// decimal reads a float as the decimal that was written: 0.1 is a tenth, not
// the slightly larger binary fraction, which would round up to 0.100001.
func decimal(f float64) (*big.Rat, bool) {
	if f < 0 || math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, false
	}
	return new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
}

func roundUp(dollars *big.Rat) USD {
	micros := new(big.Int).Mul(dollars.Num(), big.NewInt(int64(Dollar)))
	micros, rest := micros.QuoRem(micros, dollars.Denom(), new(big.Int))
	if dollars.Sign() < 0 || micros.Cmp(big.NewInt(int64(TooLarge))) >= 0 {
		return TooLarge
	}
	return USD(micros.Int64() + int64(rest.Sign()))
}

// Float is the amount in dollars, for results and display.
func (u USD) Float() float64 { return float64(u) / float64(Dollar) }

// String writes the amount exactly, as in $1,000, $2.50 or $250.000001.
func (u USD) String() string {
	if u < 0 {
		return "-" + (-u).String()
	}
	whole := strconv.FormatInt(int64(u/Dollar), 10)
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if u%Dollar == 0 {
		return "$" + whole
	}
	fraction := strconv.FormatInt(int64(Dollar+u%Dollar), 10)[1:]
	return "$" + whole + "." + fraction[:2] + strings.TrimRight(fraction[2:], "0")
}
