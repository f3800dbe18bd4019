// Package swap sets up a swap in our own EVM as an ordinary wallet would make
// it, and watches what the PoolManager does in any transaction.
package swap

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

// ownCurveShare is the share of a swap below which the pool's own leg says nothing of the price.
const ownCurveShare = 0.5

// Swap is one call of PoolManager.swap.
type Swap struct {
	Key    uniswap.PoolKey
	Sender common.Address
	// Amount is negative for an exact input, and positive for an exact output.
	Amount, PriceLimit *big.Int
	ZeroForOne         bool
	HookData           []byte

	// Own is true for a swap that is no trader's: made during a hook's callback, or by the pool's hook.
	Own bool
	// Failed is true if the call reverted, and Undone if it or any call around it did.
	Failed, Undone bool
	// Log is the position of its Swap log among the transaction's logs, unless it is Undone.
	Log int
	Gas uint64

	// PoolIn and PoolOut are the pool's own leg. In and Out are the sender's, and
	// differ from those by what the hook kept or gave. All are zero if it Failed.
	PoolIn, PoolOut, In, Out *big.Int
	// Fee is the pool's rate in millionths, LP and protocol together.
	Fee uint32
	// Sandwich is what the hook made, in the input currency, by buying in this pool
	// before the swap and selling the same back after it.
	Sandwich *big.Int
}

// Kept returns what the hook kept of the input and of the output. An amount is negative where it gave.
func (s Swap) Kept() (in, out *big.Int) {
	in = new(big.Int).Sub(s.In, s.PoolIn)
	return in.Add(in, s.Sandwich), new(big.Int).Sub(s.PoolOut, s.Out)
}

// OwnCurve reports whether the hook filled most of the swap itself.
func (s Swap) OwnCurve() bool { return Float(s.PoolOut) < ownCurveShare*Float(s.Out) }

// Take returns how far the trader's rate fell short of the pool's own, from 0 to 1.
// The hook's own swaps are in neither. It is not ok if the pool's leg gives no rate.
func (s Swap) Take() (fraction float64, ok bool) {
	switch {
	case s.In.Sign() <= 0 || s.OwnCurve():
		return 0, false
	case s.PoolIn.Sign() <= 0:
		return 1, true
	case s.PoolOut.Sign() <= 0:
		return 0, false
	}
	kept := 1 - s.Rate()*Float(s.PoolIn)/Float(s.PoolOut) + Float(s.Sandwich)/Float(s.In)
	return min(max(kept, 0), 1), true
}

// Rate is what the sender got for each unit that it paid.
func (s Swap) Rate() float64 { return Float(s.Out) / Float(s.In) }

// LPFee takes the protocol's fee, in millionths, out of Fee, and returns a fraction.
func (s Swap) LPFee(protocolFee uint32) float64 {
	return max(0, (float64(s.Fee)-float64(protocolFee))/(1e6-float64(protocolFee)))
}

// partial reports whether the pool ran out of liquidity.
func (s Swap) partial() bool {
	if s.Amount.Sign() < 0 {
		return s.In.CmpAbs(s.Amount) < 0
	}
	return s.Out.Cmp(s.Amount) < 0
}

// sandwich takes the swaps made before and after the pool's leg of s. A buyback
// or a sale of fees is no sandwich, since it is not reversed.
func sandwich(s Swap, before, after []Swap) *big.Int {
	const reversed = 0.1 // how closely the sale must match the purchase
	total := func(swaps []Swap, zeroForOne bool) (in, out *big.Int) {
		in, out = new(big.Int), new(big.Int)
		for _, own := range swaps {
			if own.Key == s.Key && own.ZeroForOne == zeroForOne && !own.Undone {
				in.Add(in, own.PoolIn)
				out.Add(out, own.PoolOut)
			}
		}
		return in, out
	}
	paid, bought := total(before, s.ZeroForOne)
	sold, got := total(after, !s.ZeroForOne)
	if share := Float(sold) / Float(bought); bought.Sign() == 0 || share < 1-reversed || share > 1+reversed {
		return new(big.Int)
	}
	profit := got.Mul(got, bought).Div(got, sold).Sub(got, paid)
	if profit.Sign() < 0 {
		return new(big.Int)
	}
	return profit
}

// Float converts an amount for use in a ratio.
func Float(n *big.Int) float64 {
	f, _ := n.Float64()
	return f
}
