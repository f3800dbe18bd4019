package resale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// txGas is enough for any route, and is not the huge limit that gives a simulation away.
const txGas = 8_000_000

var ether common.Address

// trader trades one token from one wallet. After a run that has no result, every
// swap reads as refused, and err says why.
type trader struct {
	swap.Trader
	ctx   context.Context
	token common.Address
	err   error
}

// newTrader also moves the state to the next block, and gives the wallet ETH for gas.
func newTrader(ctx context.Context, state *evm.State, wallet swap.Trader, token common.Address) (*trader, *evm.State) {
	t := &trader{Trader: wallet, ctx: ctx, token: token}
	t.Gas, t.GasPrice = txGas, new(big.Int).Set(state.Block.BaseFee)
	if t.GasPrice.Sign() == 0 {
		t.GasPrice.SetInt64(1)
	}
	next := After(state, blockTime)
	t.addEther(next, new(big.Int).Mul(t.GasPrice, big.NewInt(16*txGas)))
	return t, next
}

// ok keeps an error of the run, and reports whether there was none of any kind.
func (t *trader) ok(err error) bool {
	if t.err == nil && !errors.Is(err, swap.ErrToken) {
		t.err = err
	}
	return err == nil && t.err == nil
}

func (t *trader) balance(state *evm.State, currency, account common.Address) *big.Int {
	if held, err := swap.BalanceOf(t.ctx, state, currency, account); t.ok(err) {
		return held
	}
	return new(big.Int)
}

func (t *trader) addEther(state *evm.State, wei *big.Int) {
	state.SetBalance(t.Wallet, new(big.Int).Add(t.balance(state, ether, t.Wallet), wei))
}

// fund lets the wallet pay an amount, whatever it holds and has approved.
func (t *trader) fund(state *evm.State, currency common.Address, amount *big.Int) bool {
	if currency == ether {
		t.addEther(state, amount)
		return true
	}
	return t.ok(t.Fund(t.ctx, state, currency, amount)) && t.approve(state, currency)
}

func (t *trader) approve(state *evm.State, currency common.Address) bool {
	// Some tokens replace an allowance only after it is cleared.
	_, err := state.Apply(t.ctx, evm.Tx{From: t.Wallet, To: &currency, Data: erc20.Approve(t.Contracts.Permit2.Address, common.Big0), Gas: txGas})
	return t.ok(err) && t.ok(t.Approve(t.ctx, state, currency))
}

// fill is what became of a swap.
type fill struct {
	// refusal says why it failed, and is empty if it went through.
	refusal string
	// byHook and byToken say who reverted. If dry, the pools had too little to give.
	byHook, byToken, dry bool
	// paid and received are the changes in the wallet's balances, gas apart.
	paid, received *big.Int
	// tax is the token's own, and fee that of its pools and their hooks. What
	// these and all other pools' fees leave is at least kept.
	tax, fee, kept float64
	// ownCurve is true if a hook filled the swap itself, which hides its fee.
	ownCurve bool
}

func (f fill) ok() bool { return f.refusal == "" }

func refused(format string, args ...any) fill {
	return fill{refusal: fmt.Sprintf(format, args...), paid: new(big.Int), received: new(big.Int)}
}

// send swaps by a plan with the calldata that a build would have, bar its minimum.
func (t *trader) send(state *evm.State, plan uniswap.Plan, maxIn *big.Int) fill {
	terms := uniswap.Terms{Recipient: t.Wallet, WETH: t.Contracts.WETH.Address, MaxIn: maxIn, MinOut: common.Big0, Deadline: math.MaxInt64}
	if plan.ExactOutput {
		terms.Rounding = maxAmount // lifts the minimum
	}
	call, err := uniswap.Encode(plan, terms)
	if err != nil {
		return refused("the router cannot be asked for it: %v", err)
	}
	return t.run(state, plan, call)
}

// sendDirect swaps in one pool, which pays the wallet itself.
func (t *trader) sendDirect(state *evm.State, plan uniswap.Plan) fill {
	call, err := uniswap.EncodeDirect(plan.Legs[0], t.Wallet, math.MaxInt64)
	if err != nil {
		return refused("the router cannot be asked for it: %v", err)
	}
	return t.run(state, plan, call)
}

// sendExactOutput buys the most that an amount pays for, in a pool that takes only exact outputs.
func (t *trader) sendExactOutput(state *evm.State, plan uniswap.Plan, amount *big.Int) fill {
	buy := func(state *evm.State, out *big.Int) fill {
		leg := plan.Legs[0]
		leg.AmountIn, leg.AmountOut = amount, out
		return t.send(state, uniswap.Plan{TokenIn: plan.TokenIn, TokenOut: plan.TokenOut, ExactOutput: true, Legs: []uniswap.Leg{leg}}, amount)
	}
	passes := func(out *big.Int) bool { return buy(state.Fork(), out).ok() }
	least := big.NewInt(1000)
	if !passes(least) {
		return refused("it takes no exact output either")
	}
	return buy(state, largest(least, maxAmount, passes))
}

func (t *trader) run(state *evm.State, plan uniswap.Plan, call uniswap.Calldata) fill {
	held := func(currency common.Address) *big.Int { return t.balance(state, currency, t.Wallet) }
	inBefore, outBefore := held(plan.TokenIn), held(plan.TokenOut)
	watcher := swap.NewWatcher(t.Contracts.PoolManager.Address)
	reverts, tracer := followReverts(watcher.Hooks())
	result, err := state.Apply(t.ctx, evm.Tx{
		From: t.Wallet, To: &t.Contracts.UniversalRouter.Address, Data: call.Data, Value: call.Value, Gas: t.Gas, GasPrice: t.GasPrice, Tracer: tracer,
	})
	if !t.ok(err) {
		return refused("it could not be run")
	}
	if result.Revert != nil {
		return reverts.blame(t.token, plan)
	}
	t.addEther(state, new(big.Int).Mul(t.GasPrice, new(big.Int).SetUint64(result.GasUsed)))
	f := fill{paid: inBefore.Sub(inBefore, held(plan.TokenIn)), received: new(big.Int).Sub(held(plan.TokenOut), outBefore), kept: 1}

	pooled := new(big.Int) // of the token, as the pools counted it
	for _, leg := range plan.Legs {
		moved, fee, ownCurve := t.crossing(leg, watcher.Swaps(), result)
		pooled.Add(pooled, moved)
		f.fee, f.kept, f.ownCurve = f.fee+fee*swap.Float(moved), f.kept*(1-fee), f.ownCurve || ownCurve
	}
	if f.tax = shortfall(pooled, f.received); plan.TokenIn == t.token {
		f.tax = shortfall(f.paid, pooled)
	}
	f.fee, f.kept = f.fee/cmp.Or(swap.Float(pooled), 1), f.kept*(1-f.tax)
	if f.paid.Sign() <= 0 || f.received.Sign() <= 0 {
		f.refusal, f.dry = "nothing arrives", true
	}
	return f
}

// crossing returns how much of the token a leg moved, and what its pool and hook charged.
func (t *trader) crossing(leg uniswap.Leg, swaps []swap.Swap, result evm.Result) (moved *big.Int, fee float64, ownCurve bool) {
	in, out := new(big.Int), new(big.Int)
	fee = float64(leg.Pool.Key.Fee&^uniswap.DynamicFee) / 1e6
	if leg.Pool.Protocol == uniswap.V3 {
		in, out = v3Amounts(leg, result)
	} else if i := slices.IndexFunc(swaps, func(s swap.Swap) bool { return s.Key == leg.Pool.Key && !s.Own && !s.Undone }); i >= 0 {
		take, _ := swaps[i].Take()
		in, out, ownCurve = swaps[i].In, swaps[i].Out, swaps[i].OwnCurve()
		fee = 1 - (1-take)*(1-float64(swaps[i].Fee)/1e6)
	}
	switch t.token {
	case leg.CurrencyIn():
		return in, fee, ownCurve
	case leg.CurrencyOut():
		return out, fee, ownCurve
	}
	return new(big.Int), fee, ownCurve
}

// v3Amounts reads the pool's Swap log, the only one of its logs with five words of data.
func v3Amounts(leg uniswap.Leg, result evm.Result) (in, out *big.Int) {
	const word = common.HashLength
	for _, log := range slices.Backward(result.Logs) {
		if log.Address != leg.Pool.Address || len(log.Data) != 5*word {
			continue
		}
		if in, out = swap.Signed(log.Data[:word]), swap.Signed(log.Data[word:2*word]); !leg.ZeroForOne {
			in, out = out, in
		}
		return in, out.Neg(out)
	}
	return new(big.Int), new(big.Int)
}
