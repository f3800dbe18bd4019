package ingest

import (
	"database/sql/driver"
	"fmt"
	"math/big"
	"strings"

	"github.com/holiman/uint256"
	"modernc.org/sqlite"

	"github.com/hookline/hookline/uniswap"
)

// amount is an exact signed amount, in two's complement. It is stored as an
// integer where it fits 64 bits and as decimal text otherwise.
type amount struct{ uint256.Int }

// SQLite's own arithmetic would overflow or round an amount, so the writer adds
// them with hookline_add. No view needs that function.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("hookline_add", 2,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if args[0] == nil {
				return nil, nil // a sum with an unknown part
			}
			var a, b amount
			if err := a.Scan(args[0]); err != nil {
				return nil, err
			}
			if err := b.Scan(args[1]); err != nil {
				return nil, err
			}
			a.add(b, +1)
			return a.stored(), nil
		})
}

func fromInt128(x uniswap.Int128) amount {
	extension := uint64(x.Hi >> 63)
	return amount{uint256.Int{x.Lo, uint64(x.Hi), extension, extension}}
}

func fromBig(x *big.Int) (a amount) {
	a.SetFromBig(x)
	return a
}

func (a *amount) stored() any {
	if extension := uint64(int64(a.Int[0]) >> 63); a.Int == (uint256.Int{a.Int[0], extension, extension, extension}) {
		return int64(a.Int[0])
	}
	if a.Sign() < 0 {
		magnitude := a.magnitude()
		return "-" + magnitude.Dec()
	}
	return a.Dec()
}

// Scan reads a stored amount.
func (a *amount) Scan(src any) error {
	switch v := src.(type) {
	case int64:
		*a = fromInt128(uniswap.Int128{Hi: v >> 63, Lo: uint64(v)})
		return nil
	case string:
		digits, negative := strings.CutPrefix(v, "-")
		err := a.SetFromDecimal(digits)
		if negative {
			a.Neg(&a.Int)
		}
		return err
	}
	return fmt.Errorf("a stored %T is not an exact amount", src)
}

func (a *amount) magnitude() (m amount) {
	m.Abs(&a.Int)
	return m
}

// add adds x, or subtracts it if sign is negative.
func (a *amount) add(x amount, sign int64) {
	if sign < 0 {
		a.Sub(&a.Int, &x.Int)
	} else {
		a.Add(&a.Int, &x.Int)
	}
}

// millionths is that part of an amount which is not negative, rounded down.
func (a *amount) millionths(n int64) (part amount) {
	part.Div(part.Mul(&a.Int, uint256.NewInt(uint64(n))), uint256.NewInt(1e6))
	return part
}
