package resale

import (
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// maxAmount is the most that a pool can swap.
var maxAmount = new(big.Int).Lsh(common.Big1, 126)

// Through returns the plan that sells a currency through each pool in turn. Its amounts are placeholders.
func Through(sold, bought common.Address, legs ...uniswap.Leg) uniswap.Plan {
	for i := range legs {
		legs[i].AmountIn, legs[i].AmountOut = common.Big1, common.Big1
	}
	return uniswap.Plan{TokenIn: sold, TokenOut: bought, Legs: legs}
}

// Buying returns the plan that buys a token in one of its pools.
func Buying(token common.Address, pool uniswap.Pool) uniswap.Plan {
	leg := uniswap.Leg{Pool: pool, ZeroForOne: pool.Key.Currency1 == token}
	return Through(leg.CurrencyIn(), token, leg)
}

// reversed returns the plan that goes back through the same pools, in the same shares.
func reversed(plan uniswap.Plan) uniswap.Plan {
	back := uniswap.Plan{TokenIn: plan.TokenOut, TokenOut: plan.TokenIn}
	for _, leg := range slices.Backward(plan.Legs) {
		back.Legs = append(back.Legs, uniswap.Leg{Pool: leg.Pool, ZeroForOne: !leg.ZeroForOne, AmountIn: leg.AmountOut, AmountOut: leg.AmountIn})
	}
	return back
}

// selling scales a plan to sell exactly this much of its input.
func selling(plan uniswap.Plan, amount *big.Int) uniswap.Plan {
	total := new(big.Int)
	for _, leg := range plan.Legs {
		if leg.CurrencyIn() == plan.TokenIn {
			total.Add(total, leg.AmountIn)
		}
	}
	plan.Legs = slices.Clone(plan.Legs)
	left, first := new(big.Int).Set(amount), -1
	for i, leg := range plan.Legs {
		share := new(big.Int).Mul(leg.AmountIn, amount)
		if share.Div(share, total).Sign() == 0 || share.Cmp(maxAmount) > 0 {
			share.SetInt64(1)
		}
		if plan.Legs[i].AmountIn = share; leg.CurrencyIn() == plan.TokenIn {
			left.Sub(left, share)
			first = i
		}
	}
	plan.Legs[first].AmountIn.Add(plan.Legs[first].AmountIn, left)
	return plan
}

// largest finds, to five digits, the most between two amounts that passes, given that the lower does.
func largest(low, high *big.Int, passes func(*big.Int) bool) *big.Int {
	for swap.Float(high) > 1.00001*swap.Float(low) {
		middle := scaled(low, math.Sqrt(swap.Float(high)/swap.Float(low)))
		switch {
		case middle.Cmp(low) <= 0:
			return low
		case passes(middle):
			low = middle
		default:
			high = middle
		}
	}
	return low
}

func scaled(amount *big.Int, factor float64) *big.Int {
	product, _ := new(big.Float).Mul(new(big.Float).SetInt(amount), big.NewFloat(factor)).Int(nil)
	return product
}

// shortfall is the share of an amount that did not arrive. A token that counts
// in shares rounds each transfer by up to a share's units, which is no shortfall.
func shortfall(sent, arrived *big.Int) float64 {
	const roundingUnits, roundingShare = 4, 1e-9
	lost := new(big.Int).Sub(sent, arrived)
	if sent.Sign() <= 0 || swap.Float(lost) <= max(roundingUnits, roundingShare*swap.Float(sent)) {
		return 0
	}
	return min(swap.Float(lost)/swap.Float(sent), 1)
}
