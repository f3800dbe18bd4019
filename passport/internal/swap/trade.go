package swap

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/uniswap"
)

// Trader is a wallet, and how it sends its swaps.
type Trader struct {
	Contracts chain.Contracts
	Wallet    common.Address
	// Router is where the router's code stands, if not at the profile's address.
	Router common.Address
	// Gas and GasPrice are as in [evm.Tx]. The wallet must afford them.
	Gas      uint64
	GasPrice *big.Int
}

func (t Trader) router() common.Address { return cmp.Or(t.Router, t.Contracts.UniversalRouter.Address) }

// Order is a swap in one v4 pool.
type Order struct {
	Key                     uniswap.PoolKey
	ZeroForOne, ExactOutput bool
	Amount                  *big.Int
	// Limit is the most to pay for an exact output, and the least to get for an exact input, where it may be nil.
	Limit *big.Int
}

// Currencies returns what the order sells and what it buys.
func (o Order) Currencies() (sold, bought common.Address) {
	if o.ZeroForOne {
		return o.Key.Currency0, o.Key.Currency1
	}
	return o.Key.Currency1, o.Key.Currency0
}

// MaxIn is the most that the order takes from the wallet.
func (o Order) MaxIn() *big.Int {
	if o.ExactOutput {
		return o.Limit
	}
	return o.Amount
}

// Fault says why an order did not go through.
type Fault uint8

// The faults.
const (
	NoFault        Fault = iota
	HookFault            // the hook refused it, or left it unable to settle
	TokenFault           // a currency refused a call, or delivered too little
	LiquidityFault       // the pool ran dry, or the PoolManager did
	LimitFault           // the price was past the order's limit
)

// Fill is what became of an order.
type Fill struct {
	// Swap is the order's call of the PoolManager. It is Failed if there was none.
	Swap
	Fault Fault
	// Culprit is the token at fault, or else the contract that reverted first.
	Culprit common.Address
	Result  evm.Result
}

// Unsent returns the fill of an order that never reached the PoolManager.
func Unsent(o Order, fault Fault, culprit common.Address) Fill {
	s := decodeSwap(Words(o.Key, o.ZeroForOne))
	s.Failed, s.Undone = true, true
	return Fill{Swap: s, Fault: fault, Culprit: culprit}
}

// Priced reports whether the hook and the pool gave the whole order a price, even if it was then not paid.
func (f Fill) Priced() bool { return !f.Failed && f.Fault != HookFault && f.Fault != LiquidityFault }

// Tx returns the transaction that a build would give for the order.
func (t Trader) Tx(o Order) (evm.Tx, error) {
	sold, bought := o.Currencies()
	leg := uniswap.Leg{Pool: uniswap.Pool{Protocol: uniswap.V4, Key: o.Key}, ZeroForOne: o.ZeroForOne, AmountIn: o.MaxIn(), AmountOut: common.Big1}
	terms := uniswap.Terms{Recipient: t.Wallet, WETH: t.Contracts.WETH.Address, MaxIn: o.MaxIn(), MinOut: cmp.Or(o.Limit, common.Big0), Deadline: math.MaxInt64}
	if o.ExactOutput {
		leg.AmountOut, terms.MinOut = o.Amount, o.Amount
	}
	if sold == ether && bought == terms.WETH || bought == ether && sold == terms.WETH {
		terms.WETH = t.Wallet // a plan takes the two for one token, but a pool may trade them
	}
	call, err := uniswap.Encode(uniswap.Plan{TokenIn: sold, TokenOut: bought, ExactOutput: o.ExactOutput, Legs: []uniswap.Leg{leg}}, terms)
	return evm.Tx{From: t.Wallet, To: new(t.router()), Data: call.Data, Value: call.Value, Gas: t.Gas, GasPrice: t.GasPrice}, err
}

// QuoteTx returns the call with which Uniswap's quoter is asked about the order.
func (t Trader) QuoteTx(o Order, hookData ...common.Hash) evm.Tx {
	const head = 8 * common.HashLength
	name := "quoteExactInputSingle"
	if o.ExactOutput {
		name = "quoteExactOutputSingle"
	}
	data := Calldata(name+"(("+KeyType+",bool,uint128,bytes))", common.HashLength, o.Key, o.ZeroForOne, o.Amount, head, len(hookData)*common.HashLength)
	for _, w := range hookData {
		data = append(data, w[:]...)
	}
	return evm.Tx{From: t.Wallet, To: &t.Contracts.V4Quoter.Address, Data: data, Gas: t.Gas, GasPrice: t.GasPrice}
}

// Swap sends the order through the router, and leaves its effects in the state.
// The wallet must have been funded, and have approved what it sells.
func (t Trader) Swap(ctx context.Context, state *evm.State, o Order) (Fill, error) {
	tx, err := t.Tx(o)
	if err != nil {
		return Fill{}, err
	}
	return t.Send(ctx, state, o, tx)
}

// Send is Swap for a transaction from Tx or QuoteTx, which may have a NewTracer of its own.
func (t Trader) Send(ctx context.Context, state *evm.State, o Order, tx evm.Tx) (Fill, error) {
	var w *Watcher
	own := tx.NewTracer
	tx.NewTracer = func() *tracing.Hooks {
		if w = NewWatcher(t.Contracts.PoolManager.Address); own == nil {
			return w.Hooks()
		}
		return both(w.Hooks(), own())
	}
	result, err := state.Apply(ctx, tx)
	if err != nil {
		return Fill{}, err
	}
	fill := Unsent(o, NoFault, common.Address{})
	fill.Result = result
	i := slices.IndexFunc(w.swaps, func(s Swap) bool { return !s.Own && s.Sender == *tx.To && s.Key == o.Key })
	if i >= 0 {
		fill.Swap = w.swaps[i]
	}
	fill.Fault, fill.Culprit = w.blame(o, fill, i >= 0)
	if fill.Fault == TokenFault && w.failure.inHook {
		overdrawn, err := w.overdrawn(ctx, state, fill.Culprit)
		if overdrawn {
			fill.Fault = LiquidityFault
		}
		return fill, err
	}
	return fill, nil
}

// overdrawn reports whether a reverted transaction took more of a token from the
// PoolManager than that holds, which any honest token refuses. A token can fake
// that, so it is never held against the hook.
func (w *Watcher) overdrawn(ctx context.Context, state *evm.State, token common.Address) (bool, error) {
	if w.drawn[token] == nil {
		return false, nil
	}
	held, err := BalanceOf(ctx, state, token, w.manager)
	if errors.Is(err, ErrToken) {
		return false, nil
	}
	return err == nil && w.drawn[token].Cmp(held) > 0, err
}

// The PoolManager's errors for a pool that has nothing to give.
var dry = []bytecode.Selector{bytecode.SelectorOf("PoolNotInitialized()"), bytecode.SelectorOf("PriceLimitAlreadyExceeded(uint160,uint160)")}

func (w *Watcher) blame(o Order, fill Fill, reached bool) (Fault, common.Address) {
	f := w.failure
	sold, bought := o.Currencies()
	token := slices.IndexFunc(f.path, func(a common.Address) bool { return a != o.Key.Hooks && (a == sold || a == bought) })
	switch {
	case !fill.Failed && fill.partial():
		return LiquidityFault, f.origin
	case fill.Result.Revert == nil && !fill.Failed:
		return NoFault, common.Address{}
	case !fill.Failed && (fill.In.Cmp(o.MaxIn()) > 0 || !o.ExactOutput && o.Limit != nil && fill.Out.Cmp(o.Limit) < 0):
		return LimitFault, f.origin
	case token >= 0:
		return TokenFault, f.path[token]
	case (!reached || fill.starved(o)) && sold != o.Key.Hooks:
		return TokenFault, sold
	case !fill.Failed && (w.settled.Sign() > 0 || w.paid && sold != o.Key.Hooks) && w.settled.Cmp(fill.In) < 0:
		return TokenFault, sold
	case !fill.Failed && bought != ether && SelectorIn(fill.Result.Output) == bytecode.SelectorOf("InsufficientToken()"):
		return TokenFault, bought
	case !f.inHook && (f.outOfGas || slices.Contains(dry, SelectorIn(fill.Result.Output))):
		return LiquidityFault, f.origin
	}
	return HookFault, f.origin
}

// starved reports whether a swap failed that got under half of an exact input, which is paid in first.
func (f Fill) starved(o Order) bool {
	return f.Failed && !o.ExactOutput && -Float(f.Amount) < Float(o.Amount)/2
}

// both adds another tracer to a watcher's.
func both(watcher, other *tracing.Hooks) *tracing.Hooks {
	joined := *other
	joined.OnLog = watcher.OnLog
	joined.OnEnter = func(depth int, kind byte, from, to common.Address, input []byte, gas uint64, value *big.Int) {
		watcher.OnEnter(depth, kind, from, to, input, gas, value)
		if other.OnEnter != nil {
			other.OnEnter(depth, kind, from, to, input, gas, value)
		}
	}
	joined.OnExit = func(depth int, output []byte, gasUsed uint64, err error, reverted bool) {
		watcher.OnExit(depth, output, gasUsed, err, reverted)
		if other.OnExit != nil {
			other.OnExit(depth, output, gasUsed, err, reverted)
		}
	}
	return &joined
}
