package swapmath

import "github.com/holiman/uint256"

// FeeUnit is a fee of 100%. Every fee here is below it.
const FeeUnit = 1_000_000

// rounding is always in the pool's favour: up for what it gets, down for what it pays.
type rounding bool

const (
	down rounding = false
	up   rounding = true
)

var (
	q96     = uint256.Int{0, 1 << 32}
	feeUnit = uint256.Int{FeeUnit}
)

// Cross returns what it costs, fee included, to move the price all the way from
// one value to another, and what that pays out.
func Cross(from, to, liquidity *uint256.Int, fee uint32) (in, out uint256.Int) {
	if to.Lt(from) {
		return withFee(amount0(to, from, liquidity, up), fee), amount1(to, from, liquidity, down)
	}
	return withFee(amount1(from, to, liquidity, up), fee), amount0(from, to, liquidity, down)
}

// Sell spends in, which is less than Cross asks for the range, and returns the
// new price and the output.
func Sell(price, liquidity, in *uint256.Int, fee uint32, zeroForOne bool) (next, out uint256.Int) {
	net := mulDiv(in, &uint256.Int{uint64(FeeUnit - fee)}, &feeUnit, down)
	if zeroForOne {
		next = priceAfterAdding0(price, liquidity, &net)
		return next, amount1(&next, price, liquidity, down)
	}
	next = mulDiv(&net, &q96, liquidity, down) // Δ√P = Δy / L
	next.Add(price, &next)
	return next, amount0(price, &next, liquidity, down)
}

// Buy takes out, which is less than Cross pays for the range, and returns the
// new price and the input, fee included.
func Buy(price, liquidity, out *uint256.Int, fee uint32, zeroForOne bool) (next, in uint256.Int) {
	if zeroForOne {
		next = mulDiv(out, &q96, liquidity, up)
		next.Sub(price, &next)
		return next, withFee(amount0(&next, price, liquidity, up), fee)
	}
	var scaled, rest uint256.Int // √P' = L·√P / (L − Δx·√P)
	scaled.Lsh(liquidity, 96)
	rest.Sub(&scaled, rest.Mul(out, price))
	next = mulDiv(&scaled, price, &rest, up)
	return next, withFee(amount1(price, &next, liquidity, up), fee)
}

// priceAfterAdding0 returns L·√P / (L + Δx·√P). Where that denominator passes
// 256 bits the contracts switch to the coarser L / (L/√P + Δx).
func priceAfterAdding0(price, liquidity, amount *uint256.Int) uint256.Int {
	var scaled, denominator uint256.Int
	scaled.Lsh(liquidity, 96)
	if _, overflow := denominator.MulOverflow(amount, price); !overflow {
		if _, overflow = denominator.AddOverflow(&denominator, &scaled); !overflow {
			return mulDiv(&scaled, price, &denominator, up)
		}
	}
	denominator.Add(denominator.Div(&scaled, price), amount)
	return div(&scaled, &denominator, up)
}

// amount0 returns Δx = L·(√high − √low) / (√high·√low).
func amount0(low, high, liquidity *uint256.Int, r rounding) uint256.Int {
	var scaled, width uint256.Int
	x := mulDiv(scaled.Lsh(liquidity, 96), width.Sub(high, low), high, r)
	return div(&x, low, r)
}

// amount1 returns Δy = L·(√high − √low).
func amount1(low, high, liquidity *uint256.Int, r rounding) uint256.Int {
	var width uint256.Int
	return mulDiv(liquidity, width.Sub(high, low), &q96, r)
}

// withFee returns the least input that leaves net after the fee.
func withFee(net uint256.Int, fee uint32) uint256.Int {
	return mulDiv(&net, &feeUnit, &uint256.Int{uint64(FeeUnit - fee)}, up)
}

// mulDiv returns a·b/d with a 512-bit product. The result fits 256 bits because
// prices have at most 160 and liquidity 128.
func mulDiv(a, b, d *uint256.Int, r rounding) (q uint256.Int) {
	if a.BitLen()+b.BitLen() <= 256 {
		return div(q.Mul(a, b), d, r)
	}
	q.MulDivOverflow(a, b, d)
	if r == up {
		// The remainder is below d, so it shows in the low 256 bits.
		var product, back uint256.Int
		if !product.Mul(a, b).Eq(back.Mul(&q, d)) {
			q.AddUint64(&q, 1)
		}
	}
	return q
}

func div(a, d *uint256.Int, r rounding) (q uint256.Int) {
	var remainder uint256.Int
	q.DivMod(a, d, &remainder)
	if r == up && !remainder.IsZero() {
		q.AddUint64(&q, 1)
	}
	return q
}
