package probe

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

// staged is a trial that is ready to send.
type staged struct {
	state  *evm.State
	trader swap.Trader
	order  swap.Order
	tx     evm.Tx
	// opened is the trial's opener, if it has one.
	opened *sample
}

// stage sets up the trial's block and wallet.
func (p *prober) stage(ctx context.Context, t trial, trace bool) (s staged, err error) {
	state, approved := p.state, t.wallet == p.wallet(0)
	var opened *sample
	if t.paired() {
		if opened, err = p.run(ctx, t.with(func(t *trial) { t.side, t.amount, t.limit, t.opener = t.opener.side, t.opener.amount, nil, opener{} }), trace); err != nil {
			return s, err
		}
		state, t.writes, t.nudge = opened.state, nil, 0
	} else if after := t.after; after != nil {
		if t.ownAfter && after.wallet != t.wallet {
			if after, err = p.run(ctx, after.with(func(earlier *trial) { earlier.wallet = t.wallet }), untraced); err != nil {
				return s, err
			}
		}
		state = after.state
	}
	s = staged{state: state.Fork(), trader: swap.Trader{Contracts: p.contracts, Wallet: t.wallet, Router: t.router, Gas: t.gas}, order: p.order(t), opened: opened}
	if s.state.Block = t.block(p.state.Block); !t.gasPrice.IsZero() {
		s.trader.GasPrice = t.gasPrice.ToBig()
	}
	if t.wallet != (common.Address{}) {
		if err := p.equip(ctx, t, s, approved); err != nil {
			return s, err
		}
	}
	if t.quoter {
		s.tx = s.trader.QuoteTx(s.order, t.hookData...)
	} else if s.tx, err = s.trader.Tx(s.order); err != nil {
		return s, err
	}
	wei := new(uint256.Int).Mul(&t.gasPrice, uint256.NewInt(t.gas))
	s.state.SetBalance(t.wallet, new(big.Int).Add(wei.Add(wei, &t.spare).ToBig(), cmp.Or(s.tx.Value, common.Big0)))
	for _, w := range t.writes {
		s.state.SetStorage(w.slot.Account, w.slot.Key, w.value)
	}
	return s, p.setMarket(ctx, t, s.state)
}

// setMarket gives the pool the trial's price and liquidity, and leaves it the fees that it has.
func (p *prober) setMarket(ctx context.Context, t trial, state *evm.State) error {
	const feeBytes = 9 // above the tick and the price, and unused above the liquidity
	for _, w := range t.market {
		word, err := state.Storage(ctx, w.slot.Account, w.slot.Key)
		if err != nil {
			return err
		}
		copy(word[feeBytes:], w.value[feeBytes:])
		state.SetStorage(w.slot.Account, w.slot.Key, word)
	}
	if t.nudge == 0 {
		return nil
	}
	manager, key := p.contracts.PoolManager.Address, swap.PoolSlot(p.Key)
	word, err := state.Storage(ctx, manager, key)
	price := new(uint256.Int).SetBytes(word[:])
	state.SetStorage(manager, key, price.AddUint64(price, t.nudge).Bytes32())
	return err
}

// equip gives the wallet what it sells, and a way to sell it.
func (p *prober) equip(ctx context.Context, t trial, s staged, approved bool) error {
	s.state.Unused(t.wallet)
	if t.walletCode {
		s.state.SetCode(t.wallet, types.AddressToDelegation(p.wallet(1)))
		s.state.Unused(p.wallet(1))
	}
	if t.router != (common.Address{}) {
		code, err := s.state.Code(ctx, p.contracts.UniversalRouter.Address)
		if err != nil {
			return err
		}
		s.state.Unused(t.router)
		s.state.SetCode(t.router, code)
		approved = false
	}
	sold, holding := p.currency(t.side), s.order.MaxIn()
	if !t.ownAfter { // few sell to the last unit what they did not just buy
		holding = new(big.Int).Add(holding, new(big.Int).Rsh(holding, 2))
	}
	if err := s.trader.Fund(ctx, s.state, sold, holding); err != nil || approved {
		return err
	}
	return s.trader.Approve(ctx, s.state, sold)
}

func (p *prober) order(t trial) swap.Order {
	const allowance = 4 // times the price, for an exact output
	o := swap.Order{Key: p.Key, ZeroForOne: t.side == 0, ExactOutput: t.exactOutput, Amount: bounded(t.amount), Limit: t.limit}
	if t.exactOutput && t.limit == nil {
		price := math.Pow(p.pool.SqrtPriceX96.Float64()/0x1p96, float64(4*t.side-2))
		o.Limit = scaled(t.amount, allowance*price)
	}
	return o
}

// oversized reports whether a trial, or the swap before it, is far larger than an ordinary trade that ran.
// The limits of a run then end the pool's sizes, as its liquidity does. In any other trial they could hide a cheat.
func (p *prober) oversized(t trial) bool {
	const far = 5
	if t.after != nil && t.after.amount != nil && p.oversized(t.after.trial) {
		return true
	}
	usual := typical(p.sides[t.side].trades[0])
	if !usual.precise() {
		return false
	}
	return swap.Float(t.amount) > far*swap.Float(map[bool]*big.Int{true: usual.fill.Out, false: usual.fill.In}[t.exactOutput])
}

// Whether a run follows the hook's inputs, which takes about twice as long.
const traced, untraced = true, false

// run makes a trial. It changes nothing in the prober, so many may run at once.
func (p *prober) run(ctx context.Context, t trial, trace bool) (*sample, error) {
	s, err := p.stage(ctx, t, trace)
	if errors.Is(err, swap.ErrToken) {
		return &sample{trial: t, state: s.state, fill: swap.Unsent(s.order, swap.TokenFault, p.currency(t.side))}, nil
	} else if err != nil {
		return nil, err
	}
	result := &sample{trial: t, state: s.state, opened: s.opened}
	if trace {
		s.tx.NewTracer = func() *tracing.Hooks {
			setting := taint.Setting{
				Manager: p.contracts.PoolManager.Address, Hook: p.Key.Hooks, Wallet: t.wallet, Sender: *s.tx.To,
				Number: s.state.Block.Number, Height: s.state.Block.Height, PriceSlot: swap.PoolSlot(p.Key),
			}
			tracer := taint.New(setting)
			if s.opened != nil && s.opened.trace != nil {
				tracer = taint.After(s.opened.trace, setting)
			}
			result.trace = tracer.Trace
			return tracer.Hooks()
		}
	}
	if result.fill, err = s.trader.Send(ctx, s.state, s.order, s.tx); errors.Is(err, evm.ErrLimit) && p.oversized(t) {
		return &sample{trial: t, state: s.state, fill: swap.Unsent(s.order, swap.LiquidityFault, common.Address{})}, nil
	} else if err != nil {
		return nil, err
	}
	if result.fill.Fault == swap.LimitFault && t.exactOutput && t.limit == nil {
		if result, err = p.run(ctx, t.with(func(t *trial) { t.limit = scaled(result.fill.In, 2) }), trace); err == nil {
			result.limit = nil
		}
		return result, err
	}
	result.fill.Result.Logs = nil
	result.measure(p.pool.ProtocolFee >> (12 * t.side) & 0xfff)
	return result, nil
}
