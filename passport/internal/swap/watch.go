package swap

import (
	"cmp"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/uniswap"
)

// Watcher lists the swaps of one transaction. It follows calls and logs, not opcodes.
type Watcher struct {
	manager common.Address
	swaps   []Swap
	calls   []call
	logs    int
	// settled is what the PoolManager was paid outside any hook, and paid is true once that was tried.
	settled big.Int
	paid    bool
	// drawn is how much of each token the PoolManager was asked to send, less what it was sent.
	drawn   map[common.Address]*big.Int
	failure failure
}

// call is a frame of the call stack.
type call struct {
	to common.Address
	// swap is the index of the swap that this call is, or -1. Those from legAt on came after its pool's leg.
	swap, legAt             int
	swapsBefore, logsBefore int
	callback, inHook        bool
	transfers, settles      bool
	// failure is that of the last call that it made.
	failure failure
}

// failure says where a revert came from.
type failure struct {
	// origin is the innermost contract that reverted.
	origin common.Address
	// path holds each contract that it passed through.
	path     []common.Address
	inHook   bool
	outOfGas bool
	happened bool
}

// NewWatcher watches the PoolManager at an address.
func NewWatcher(manager common.Address) *Watcher {
	return &Watcher{manager: manager, drawn: map[common.Address]*big.Int{}}
}

// Hooks returns the tracer to run the transaction with.
func (w *Watcher) Hooks() *tracing.Hooks {
	return &tracing.Hooks{OnEnter: w.enter, OnExit: w.exit, OnLog: w.log}
}

// Swaps returns every call of PoolManager.swap, in the order in which they began.
func (w *Watcher) Swaps() []Swap { return w.swaps }

func (w *Watcher) enter(_ int, kind byte, from, to common.Address, input []byte, _ uint64, _ *big.Int) {
	c := call{to: to, swap: -1, swapsBefore: len(w.swaps), logsBefore: w.logs}
	if vm.OpCode(kind) == vm.CALL {
		c.callback, c.transfers = from == w.manager && IsCallback(input), IsTransfer(input)
	}
	if c.transfers {
		w.draw(to, from, input)
	}
	c.inHook = c.callback || len(w.calls) > 0 && w.calls[len(w.calls)-1].inHook
	if vm.OpCode(kind) == vm.CALL && to == w.manager {
		switch selector := SelectorIn(input); selector {
		case managerSwap:
			s := decodeSwap(input[len(selector):])
			s.Sender, s.Own = from, c.inHook || from == s.Key.Hooks
			c.swap, w.swaps = len(w.swaps), append(w.swaps, s)
		case managerSettle:
			c.settles = !c.inHook
		}
	}
	w.calls = append(w.calls, c)
}

func (w *Watcher) draw(token, caller common.Address, input []byte) {
	selector := SelectorIn(input)
	from, args := caller, input[len(selector):]
	if selector == transferFrom {
		from, args = common.BytesToAddress(word(args, 0).Bytes()), args[min(len(args), common.HashLength):]
	}
	to, amount := common.BytesToAddress(word(args, 0).Bytes()), word(args, 1).Big()
	switch w.manager {
	case from:
	case to:
		amount.Neg(amount)
	default:
		return
	}
	w.drawn[token] = amount.Add(amount, cmp.Or(w.drawn[token], common.Big0))
}

func (w *Watcher) log(l *types.Log) {
	w.logs++
	if len(w.calls) == 0 {
		return
	}
	c := &w.calls[len(w.calls)-1]
	if c.swap < 0 || len(l.Topics) == 0 || l.Topics[0] != uniswap.TopicSwap {
		return
	}
	s := &w.swaps[c.swap]
	s.PoolIn, s.PoolOut = s.sides(Signed(word(l.Data, 0).Bytes()), Signed(word(l.Data, 1).Bytes()))
	s.Fee, s.Log, c.legAt = uint32(word(l.Data, 5).Big().Uint64()), w.logs-1, len(w.swaps)
}

func (w *Watcher) exit(_ int, output []byte, gasUsed uint64, err error, reverted bool) {
	c := w.calls[len(w.calls)-1]
	w.calls = w.calls[:len(w.calls)-1]
	var failed failure
	if reverted {
		failed, w.logs = c.fail(err), c.logsBefore
		for i := c.swapsBefore; i < len(w.swaps); i++ {
			w.swaps[i].Undone = true
		}
	} else if c.settles {
		w.settled.Add(&w.settled, word(output, 0).Big())
		w.paid = true
	} else if c.transfers && word(output, 0) != (common.Hash{31: 1}) { // its caller may revert for that
		failed = c.fail(nil)
	}
	if c.swap >= 0 {
		w.finish(c, word(output, 0), gasUsed, reverted)
	}
	if len(w.calls) == 0 {
		w.failure = failed
	} else {
		w.calls[len(w.calls)-1].failure = failed
	}
}

func (w *Watcher) finish(c call, delta common.Hash, gasUsed uint64, reverted bool) {
	s := &w.swaps[c.swap]
	if s.Gas, s.Failed = gasUsed, reverted; reverted {
		s.PoolIn, s.PoolOut = new(big.Int), new(big.Int)
		return
	}
	s.In, s.Out = s.sides(Signed(delta[:16]), Signed(delta[16:]))
	if c.legAt > c.swap {
		s.Sandwich = sandwich(*s, w.swaps[c.swap+1:c.legAt], w.swaps[c.legAt:])
	}
}

// fail takes a revert that follows a failed call for that call's.
func (c call) fail(err error) failure {
	f := c.failure
	if !f.happened {
		f = failure{origin: c.to, outOfGas: errors.Is(err, vm.ErrOutOfGas), happened: true}
	}
	f.path, f.inHook = append(f.path, c.to), f.inHook || c.callback
	return f
}

// sides turns the PoolManager's signed amounts into what went in and what came out.
func (s Swap) sides(amount0, amount1 *big.Int) (in, out *big.Int) {
	if s.ZeroForOne {
		return amount0.Neg(amount0), amount1
	}
	return amount1.Neg(amount1), amount0
}
