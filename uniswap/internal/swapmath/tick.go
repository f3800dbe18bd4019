// Package swapmath is the arithmetic of concentrated liquidity, rounded exactly
// as Uniswap's v3 and v4 contracts round it. Prices are square roots in Q64.96.
// Nothing here allocates.
package swapmath

import (
	"math/big"
	"math/bits"

	"github.com/holiman/uint256"
)

// The range of ticks. The price at a tick is 1.0001^tick.
const (
	MinTick = -887272
	MaxTick = 887272
)

var (
	// MinSqrtPrice is the price at MinTick.
	MinSqrtPrice = SqrtPriceAt(MinTick)
	// MaxSqrtPrice is the price at MaxTick.
	MaxSqrtPrice = SqrtPriceAt(MaxTick)

	// Routers and quoters let a swap run until one unit inside the range.
	lowLimit  = *new(uint256.Int).AddUint64(&MinSqrtPrice, 1)
	highLimit = *new(uint256.Int).SubUint64(&MaxSqrtPrice, 1)

	factors = tickFactors()
)

// tickFactors returns 1.0001^(-2^i/2) for each bit i of a tick, as the nearest Q128.128.
func tickFactors() (table [20]uint256.Int) {
	const precision = 512
	f := new(big.Float).SetPrec(precision).SetRat(big.NewRat(10000, 10001))
	f.Sqrt(f)
	for i := range table {
		scaled := new(big.Float).SetMantExp(f, 128)
		nearest, _ := scaled.Add(scaled, big.NewFloat(0.5)).Int(nil)
		table[i].SetFromBig(nearest)
		f.Mul(f, f)
	}
	return table
}

// SqrtPriceAt returns the price at a tick from MinTick to MaxTick.
func SqrtPriceAt(tick int32) uint256.Int {
	ratio := uint256.Int{0, 0, 1, 0}
	for rest := uint32(max(tick, -tick)); rest != 0; rest &= rest - 1 {
		ratio.Mul(&ratio, &factors[bits.TrailingZeros32(rest)])
		ratio = uint256.Int{ratio[2], ratio[3]}
	}
	if tick > 0 {
		var all uint256.Int
		ratio.Div(all.SetAllOne(), &ratio)
	}
	ratio.AddUint64(&ratio, 1<<32-1)
	ratio.Rsh(&ratio, 32)
	return ratio
}

// SwapTarget returns the price at which a swap toward the tick stops.
func SwapTarget(tick int32) uint256.Int {
	switch tick {
	case MinTick:
		return lowLimit
	case MaxTick:
		return highLimit
	}
	return SqrtPriceAt(tick)
}

// AtLimit reports whether no swap can move the price further in this direction.
func AtLimit(price *uint256.Int, zeroForOne bool) bool {
	if zeroForOne {
		return !price.Gt(&lowLimit)
	}
	return !price.Lt(&highLimit)
}
