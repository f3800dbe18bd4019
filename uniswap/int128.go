package uniswap

import (
	"math"
	"math/big"
	"strconv"

	"github.com/holiman/uint256"
)

// Int128 is a signed 128-bit integer in two's complement. Unlike a big.Int it
// costs no allocation, which matters at millions of swaps a day.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int {
	switch {
	case x.Hi < 0:
		return -1
	case x == Int128{}:
		return 0
	}
	return 1
}

// IsInt64 reports whether x fits an int64.
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Int64 returns x, which must fit an int64.
func (x Int128) Int64() int64 { return int64(x.Lo) }

// Big returns x as a new big.Int.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Add(b.Lsh(b, 64), new(big.Int).SetUint64(x.Lo))
}

// String returns x in decimal.
func (x Int128) String() string {
	if x.IsInt64() {
		return strconv.FormatInt(x.Int64(), 10)
	}
	w := x.extend()
	if x.Hi < 0 {
		return "-" + w.Neg(&w).Dec()
	}
	return w.Dec()
}

// extend returns x in 256-bit two's complement.
func (x Int128) extend() uint256.Int {
	var sign uint64
	if x.Hi < 0 {
		sign = math.MaxUint64
	}
	return uint256.Int{x.Lo, uint64(x.Hi), sign, sign}
}
