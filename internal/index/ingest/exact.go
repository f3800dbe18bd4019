package ingest

import (
	"database/sql/driver"
	"fmt"
	"math/big"

	"github.com/holiman/uint256"
	"modernc.org/sqlite"

	"github.com/hookline/hookline/uniswap"
)

// An exact amount is stored as an integer where it fits 64 bits and as decimal
// text otherwise. SQLite's own arithmetic would overflow or round it, so the
// writer adds amounts with hookline_add. No view needs that function.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("hookline_add", 2,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			a, err := parseExact(args[0])
			if err != nil {
				return nil, err
			}
			b, err := parseExact(args[1])
			if err != nil {
				return nil, err
			}
			return exactBig(a.Add(a, b)), nil
		})
}

func exactValue(x uniswap.Int128) any {
	if x.IsInt64() {
		return x.Int64()
	}
	return x.String()
}

func exactBig(x *big.Int) any {
	if x.IsInt64() {
		return x.Int64()
	}
	return x.String()
}

func parseExact(stored any) (*big.Int, error) {
	switch v := stored.(type) {
	case int64:
		return big.NewInt(v), nil
	case string:
		if x, ok := new(big.Int).SetString(v, 10); ok {
			return x, nil
		}
	}
	return nil, fmt.Errorf("a stored %T is not an exact amount", stored)
}

// exactAmount scans an exact amount.
type exactAmount struct{ *uniswap.Int128 }

func (a exactAmount) Scan(src any) error {
	x, err := parseExact(src)
	if err == nil {
		*a.Int128 = toInt128(x)
	}
	return err
}

func toInt128(x *big.Int) uniswap.Int128 {
	words, _ := uint256.FromBig(x) // two's complement
	return uniswap.Int128{Hi: int64(words[1]), Lo: words[0]}
}

// volume is a signed sum of magnitudes, in two's complement.
type volume uint256.Int

// add adds the magnitude of x, or subtracts it if sign is negative.
func (v *volume) add(x uniswap.Int128, sign int64) {
	extension := uint64(x.Hi >> 63)
	sum, term := (*uint256.Int)(v), &uint256.Int{x.Lo, uint64(x.Hi), extension, extension}
	if (x.Hi < 0) == (sign < 0) {
		sum.Add(sum, term)
	} else {
		sum.Sub(sum, term)
	}
}

func (v *volume) value() any {
	sum := (*uint256.Int)(v)
	if sum.Sign() < 0 {
		magnitude := new(uint256.Int).Neg(sum).ToBig()
		return exactBig(magnitude.Neg(magnitude))
	}
	if sum.BitLen() < 64 {
		return int64(sum.Uint64())
	}
	return sum.Dec()
}
