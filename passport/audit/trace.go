package audit

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/swap"
)

var (
	v3Swap        = bytecode.SelectorOf("swap(address,bool,int256,uint160,bytes)")
	v2Swap        = bytecode.SelectorOf("swap(uint256,uint256,address,bytes)")
	approve       = bytecode.SelectorOf("approve(address,uint256,uint256)")
	setOperator   = bytecode.SelectorOf("setOperator(address,bool)")
	topicTransfer = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))
	arbSys        = common.Address{19: 0x64}
)

func isTransfer(l *types.Log) bool { return len(l.Topics) > 0 && l.Topics[0] == topicTransfer }

type slot struct {
	address common.Address
	key     common.Hash
}

// write is a change of storage that stood at its transaction's end.
type write struct {
	slot
	before, after common.Hash
	cause
	// account sent the transaction, and swapped is true if that made any swap.
	account common.Address
	swapped bool
	// preimage is what the slot's key is the hash of, if it is an entry in a mapping.
	preimage *preimage
}

// cause is what was going on when a write was made.
type cause struct {
	// inSwap is true within a swap on any exchange, and hook is then the innermost v4 pool's.
	inSwap bool
	hook   common.Address
	// inTransfer is true within a transfer of tokens.
	inTransfer bool
	// approves is true in a call that sets an allowance or an operator in the PoolManager.
	approves bool
	// callers are all that led to the call, apart from the PoolManager.
	callers *caller
}

// inputs are what a swap could have been priced by.
type inputs struct {
	// writesBefore is how many of the transaction's writes came before it.
	writesBefore int
	reads        map[slot]bool
	readsBlock   bool
	// madeBy is the hook in whose callback the swap was made.
	madeBy common.Address
	// caller called the contract that made the swap.
	caller  common.Address
	callers *caller
}

// tracer records one transaction's swaps, what each read, and who wrote what.
type tracer struct {
	manager, account common.Address
	feeds            []common.Address
	watcher          *swap.Watcher
	// inputs has an entry for each of the watcher's swaps.
	inputs []*inputs
	writes []write

	frames    []frame
	swapped   bool
	logs      []*types.Log
	preimages preimages
}

type frame struct {
	cause
	writesBefore, logsBefore int
	swappedBefore            bool
	to, callback             common.Address
	// namedSwap and namedTransfer say what the call's selector claims it to be.
	namedSwap, namedTransfer bool
	// caller is who called the running contract, apart from itself and the PoolManager.
	caller common.Address
	// swap is the outermost v4 swap in progress.
	swap *inputs
	// inFeed is true within a call of one of the profile's price feeds. No hook's keeper
	// sets what those read, so a change there is a move of the market.
	inFeed bool
}

func newTracer(manager, account common.Address, feeds []common.Address) *tracer {
	return &tracer{
		manager: manager, account: account, feeds: feeds,
		watcher: swap.NewWatcher(manager), frames: []frame{{}}, preimages: preimages{},
	}
}

func (t *tracer) hooks() *tracing.Hooks {
	watch := t.watcher.Hooks()
	return &tracing.Hooks{
		OnOpcode: t.step,
		OnLog: func(l *types.Log) {
			watch.OnLog(l)
			t.logs = append(t.logs, l)
		},
		OnEnter: func(depth int, kind byte, from, to common.Address, input []byte, gas uint64, value *big.Int) {
			watch.OnEnter(depth, kind, from, to, input, gas, value)
			t.enter(vm.OpCode(kind), from, to, input)
		},
		OnExit: func(depth int, output []byte, gasUsed uint64, err error, reverted bool) {
			watch.OnExit(depth, output, gasUsed, err, reverted)
			t.exit(reverted)
		},
		OnStorageChange: func(address common.Address, key, before, after common.Hash) {
			t.writes = append(t.writes, write{
				slot: slot{address, key}, before: before, after: after, cause: t.top().cause, account: t.account, preimage: t.preimages.of(key[:]),
			})
		},
	}
}

func (t *tracer) top() *frame { return &t.frames[len(t.frames)-1] }

func (t *tracer) enter(kind vm.OpCode, from, to common.Address, input []byte) {
	f, swaps := *t.top(), t.watcher.Swaps()
	f.writesBefore, f.logsBefore, f.swappedBefore = len(t.writes), len(t.logs), t.swapped
	f.to, f.namedSwap, f.namedTransfer = to, false, false
	if from != t.manager && !f.callers.includes(from) {
		f.callers = &caller{from, f.callers}
	}
	if kind == vm.CALL && from != to && from != t.manager && to != t.manager {
		f.caller = from
	}
	f.inFeed = f.inFeed || (kind == vm.CALL || kind == vm.STATICCALL) && slices.Contains(t.feeds, to)
	switch selector := swap.SelectorIn(input); {
	case len(swaps) > len(t.inputs):
		in := &inputs{writesBefore: len(t.writes), reads: map[slot]bool{}, madeBy: f.callback, caller: f.caller, callers: f.callers}
		t.inputs, t.swapped = append(t.inputs, in), true
		if f.inSwap, f.hook = true, swaps[len(swaps)-1].Key.Hooks; f.swap == nil {
			f.swap = in
		}
	case to == arbSys && f.swap != nil:
		f.swap.readsBlock = true
	case kind != vm.CALL:
	case from == t.manager && swap.IsCallback(input):
		f.callback = to
	case to == t.manager:
		f.approves = selector == approve || selector == setOperator
	default:
		f.namedSwap, f.namedTransfer = selector == v3Swap || selector == v2Swap, swap.IsTransfer(input)
	}
	t.frames = append(t.frames, f)
}

// confirm marks a call's writes as a swap's or a transfer's if its logs bear out its name.
// Any log of a pool will do, for forks of Uniswap change the Swap event.
func (t *tracer) confirm(f *frame) {
	var logged, transferred, paid bool
	for _, l := range t.logs[f.logsBefore:] {
		if l.Address == f.to {
			logged, transferred = true, transferred || isTransfer(l)
		} else {
			paid = paid || isTransfer(l)
		}
	}
	swapped := f.namedSwap && logged && paid
	t.swapped = t.swapped || swapped
	for i := f.writesBefore; i < len(t.writes); i++ {
		w := &t.writes[i]
		w.inSwap, w.inTransfer = w.inSwap || swapped, w.inTransfer || f.namedTransfer && transferred
	}
}

func (t *tracer) exit(reverted bool) {
	if f := t.top(); reverted {
		t.writes, t.logs, t.swapped = t.writes[:f.writesBefore], t.logs[:f.logsBefore], f.swappedBefore
	} else if f.namedSwap || f.namedTransfer {
		t.confirm(f)
	}
	if t.frames = t.frames[:len(t.frames)-1]; len(t.frames) == 1 {
		for i := range t.writes {
			t.writes[i].swapped = t.swapped
		}
	}
}

func (t *tracer) step(_ uint64, op byte, _, _ uint64, scope tracing.OpContext, _ []byte, _ int, err error) {
	if err != nil {
		return
	}
	switch in, op := t.top().swap, vm.OpCode(op); {
	case op == vm.KECCAK256:
		stack, memory := scope.StackData(), scope.MemoryData()
		if at, size := &stack[len(stack)-1], &stack[len(stack)-2]; at.LtUint64(uint64(len(memory))) && !size.GtUint64(longestKey) {
			t.preimages.add(memory[at.Uint64():min(at.Uint64()+size.Uint64(), uint64(len(memory)))])
		}
	case in == nil:
	case op == vm.SLOAD && !t.top().inFeed:
		stack := scope.StackData()
		in.reads[slot{scope.Address(), stack[len(stack)-1].Bytes32()}] = true
	case op == vm.NUMBER || op == vm.TIMESTAMP || op == vm.BLOCKHASH || op == vm.PREVRANDAO:
		in.readsBlock = true
	}
}
