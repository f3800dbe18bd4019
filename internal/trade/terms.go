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
	// On a quiet chain the newest block is old, and the next is dated now.
	t.now = max(t.quote.BlockTime, uint64(max(0, time.Now().Unix())))
	t.deadline = t.now + uint64(swapLife/time.Second)

	t.net = uniswap.AfterFee(t.quote.AmountOut, t.policy.FeeBps)
	t.maxIn, t.minOut = t.quote.AmountIn, portion(t.net, allBps-*t.SlippageBps)
	if t.exactOutput() {
		t.maxIn, t.minOut = t.exactOutputLimit(), t.net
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
