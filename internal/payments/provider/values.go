package provider

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"time"

	"github.com/hookline/hookline/internal/text"
)

const (
	// MaxDecimals is past any real token's.
	MaxDecimals = 36
	maxHashes   = 8
)

var (
	digits = regexp.MustCompile(`^[0-9]{1,77}$`)
	word   = regexp.MustCompile(`^[0-9A-Za-z_+/=.:-]{1,128}$`)
)

// Integer reads an amount in base units. It is nil for anything else.
func Integer(s string) *big.Int {
	if !digits.MatchString(s) {
		return nil
	}
	v, _ := new(big.Int).SetString(s, 10)
	return v
}

// Dollars reads a USD estimate. It is zero, for unknown, unless that is a sane positive number.
func Dollars(s string) float64 {
	usd, err := strconv.ParseFloat(s, 64)
	if err != nil || math.IsNaN(usd) || usd <= 0 || usd > 1e15 {
		return 0
	}
	return usd
}

// Figure passes on a provider's amount in whole tokens, for display. It is empty unless that is a positive number.
func Figure(s string) string {
	if len(s) > 80 || Dollars(s) == 0 {
		return ""
	}
	return s
}

// Scale returns v × bps / 10,000, rounded down.
func Scale(v *big.Int, bps int64) *big.Int {
	scaled := new(big.Int).Mul(v, big.NewInt(bps))
	return scaled.Quo(scaled, big.NewInt(10_000))
}

// Cushioned returns v plus 3%, rounded up.
func Cushioned(v *big.Int) *big.Int {
	scaled := new(big.Int).Mul(v, big.NewInt(103))
	return scaled.Add(scaled, big.NewInt(99)).Quo(scaled, big.NewInt(100))
}

// NewToken sanitizes a listed token. It reports false for one without believable decimals.
func NewToken(address, symbol, name string, decimals *int) (Token, bool) {
	if decimals == nil || *decimals < 0 || *decimals > MaxDecimals {
		return Token{}, false
	}
	return Token{Address: address, Symbol: text.Sanitize(symbol, 24), Name: text.Sanitize(name, 48), Decimals: uint8(*decimals)}, true
}

// Hashes keeps the first few values that look like transaction hashes.
func Hashes(values ...string) (hashes []string) {
	for _, v := range values {
		if word.MatchString(v) && len(hashes) < maxHashes {
			hashes = append(hashes, v)
		}
	}
	return hashes
}

// Agreement collects the ways in which a reply differs from its request.
type Agreement struct {
	Provider string
	err      error
}

// Require notes that the reply's field differs, unless ok.
func (a *Agreement) Require(ok bool, field string) {
	if !ok && a.err == nil {
		a.err = Errorf(Mismatch, "%s answered with another %s than was asked for, so its answer was refused", a.Provider, field)
	}
}

// Amounts requires a quote to be for the request's amount.
func (a *Agreement) Amounts(r Request, q Quote) {
	for _, v := range []*big.Int{q.AmountIn, q.AmountOut, q.MinOut} {
		if v == nil || v.Sign() <= 0 {
			a.err = Errorf(BadReply, "%s sent a quote without usable amounts", a.Provider)
			return
		}
	}
	a.Require(q.MinOut.Cmp(q.AmountOut) <= 0, "minimum amount")
	if r.ExactOutput {
		a.Require(q.MinOut.Cmp(r.Amount) >= 0 && (q.AtLeast || q.AmountOut.Cmp(r.Amount) == 0), "amount")
	} else {
		a.Require(q.AmountIn.Cmp(r.Amount) == 0, "amount")
	}
}

// Err is the first difference.
func (a *Agreement) Err() error { return a.err }

// Seconds reads a provider's estimate of a duration.
func Seconds(s float64) time.Duration {
	return time.Duration(min(max(s, 0), 7*24*3600) * float64(time.Second))
}
