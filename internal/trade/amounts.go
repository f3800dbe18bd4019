package trade

import "math/big"

// allBps is the whole, in basis points.
const allBps = 10_000

// portion is floor(amount × bps / 10000).
func portion(amount *big.Int, bps int) *big.Int {
	scaled := new(big.Int).Mul(amount, big.NewInt(int64(bps)))
	return scaled.Quo(scaled, big.NewInt(allBps))
}
