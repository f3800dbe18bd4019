package trade

import (
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/hookline/hookline/uniswap"
)

// swapLife is how long calldata stays valid.
const swapLife = 20 * time.Minute

// ErrPriceMoved means that a swap can no longer give its Order's MinOut.
var ErrPriceMoved = errors.New("the price has moved")

var errDust = errors.New("the amount is so small that its minimum output is zero")

// setTerms sets the limits that the router will enforce.
func (t *priced) setTerms() error {
	t.deadline = t.now + uint64(swapLife/time.Second)

	t.net = uniswap.AfterFee(t.quote.AmountOut, t.policy.FeeBps)
	// A plan may run in the other mode than its order, if its pools take only that.
	switch q := t.quote; {
	case t.exactOutput() && q.Plan.ExactOutput:
		t.maxIn, t.minOut = t.exactOutputLimit(), t.named
	case t.exactOutput():
		t.maxIn, t.minOut = q.AmountIn, t.named
	case q.Plan.ExactOutput:
		t.maxIn, t.minOut = t.named, new(big.Int).Sub(t.net, new(big.Int).Lsh(q.RoundingOut, 1))
	default:
		t.maxIn, t.minOut = t.named, portion(t.net, allBps-*t.SlippageBps)
	}
	if floor := t.MinOut; floor != nil && floor.Cmp(t.minOut) > 0 {
		if floor.Cmp(t.net) > 0 {
			return fmt.Errorf("%w: the swap now gives %s, less than the %s required", ErrPriceMoved, amountOf(t.net, t.out), amountOf(floor, t.out))
		}
		t.minOut = floor
	}
	return nil
}

// exactOutputLimit is the most that an exact-output swap may take. An exact
// approval would fall short after any tick of the price, so one that still
// leaves half of the slippage becomes the limit.
func (t *priced) exactOutputLimit() *big.Int {
	in := t.quote.AmountIn
	if len(t.quote.Plan.Legs) == 0 { // wrapping has no price to slip
		return in
	}
	limit, least := portion(in, allBps+*t.SlippageBps), portion(in, allBps+*t.SlippageBps/2)
	if approved := t.funds.approved(t.deadline); approved != nil && approved.Cmp(least) >= 0 && approved.Cmp(limit) < 0 {
		return approved
	}
	return limit
}
