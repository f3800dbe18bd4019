package taint

import (
	"bytes"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/swap"
)

// maxNodes bounds the memory of a trace. Inputs that would need more are Lost.
const maxNodes = 30_000

var (
	arbSys         = common.BytesToAddress([]byte{0x64})
	arbBlockNumber = bytecode.SelectorOf("arbBlockNumber()")
	arbBlockHash   = bytecode.SelectorOf("arbBlockHash(uint256)")
	hasher         = common.BytesToAddress([]byte{0x02})
	identity       = common.BytesToAddress([]byte{0x04})
	lastPrecompile = common.BytesToAddress([]byte{0x01, 0x00})
)

// Setting is what a tracer must know of the transaction.
type Setting struct {
	Manager, Hook, Wallet common.Address
	// Sender calls the PoolManager. Like the PoolManager's, its code is known and is not followed.
	Sender         common.Address
	Number, Height uint64
	// PriceSlot is where the PoolManager keeps the pool's price.
	PriceSlot common.Hash
}

// Tracer records one transaction. It follows the hooks' callbacks and all that they call.
type Tracer struct {
	*Trace
	setting   Setting
	frames    []*frame
	top       *frame
	transient map[Slot]ref
}

// frame is a call in progress.
type frame struct {
	code common.Address
	// followed is false for known code, and hooked is true anywhere inside a callback.
	followed, hooked, callback, ofPool bool
	input                              []byte
	lastBranch                         Inputs
	// modelled is true for known code whose output is already set.
	modelled    bool
	childFailed bool
	// bare is true inside a call without data or ETH. That is most often a fee of
	// nothing, so its callee counts as having run only if it answers.
	bare bool
	call Call

	stack                              []ref
	memory, calldata, returned, output shadow
	// result completes the last opcode, once its value is on the stack.
	result func(value *uint256.Int) ref
	next   outgoing
}

// outgoing is the call that a frame is about to make.
type outgoing struct {
	address               ref
	input                 shadow
	outputAt, outputLimit int
}

// New returns a tracer for one transaction.
func New(setting Setting) *Tracer {
	return &Tracer{
		Trace:   &Trace{nodes: make([]node, 1, 128), stored: map[Slot]ref{}},
		setting: setting, top: &frame{}, transient: map[Slot]ref{},
	}
}

// After returns a tracer that goes on from the trace of the transaction before, so that
// what one stored is known in the other. The earlier trace stays as it is.
func After(earlier *Trace, setting Setting) *Tracer {
	t, trace := New(setting), *earlier
	trace.Signals, trace.Calls = slices.Clone(trace.Signals), slices.Clone(trace.Calls)
	trace.nodes, trace.stored, trace.loaded = slices.Clone(trace.nodes), maps.Clone(trace.stored), slices.Clone(trace.loaded)
	t.Trace = &trace
	return t
}

// Hooks returns what to run the transaction with.
func (t *Tracer) Hooks() *tracing.Hooks {
	return &tracing.Hooks{OnEnter: t.enter, OnExit: t.exit, OnOpcodeV2: t.step}
}

func (t *Tracer) enter(_ int, kind byte, from, to common.Address, input []byte, _ uint64, value *big.Int) {
	caller := t.top
	f := &frame{code: to, hooked: caller.hooked, ofPool: caller.ofPool, bare: caller.bare}
	switch op := vm.OpCode(kind); {
	case from == t.setting.Manager && swap.IsCallback(input):
		f.followed, f.hooked, f.callback, f.ofPool = true, true, true, false
		f.calldata = t.arguments(input, caller.hooked)
		t.ran(Call{Code: to})
	case !caller.followed || op == vm.SELFDESTRUCT:
	case op == vm.CREATE || op == vm.CREATE2:
		f.followed = true
		for _, p := range caller.next.input.parts() { // a constructor's arguments are part of its code
			t.Lost |= t.nodes[p.ref].inputs &^ (Storage | Pool)
		}
	case to == hasher && len(input) <= maxHashed:
		f.output.store(0, wordSize, t.gather(opSHA256, caller.next.input, input, 0, len(input)))
		f.modelled = true
	case to == t.setting.Manager || to == t.setting.Sender || to.Cmp(lastPrecompile) <= 0:
		f.input = slices.Clone(input[:min(len(input), 2*wordSize)])
	case op == vm.CALL && (len(input) == 0 && value.Sign() > 0 || swap.IsTransfer(input)):
		// Paying somebody prices nothing.
	default:
		f.followed, f.calldata = true, caller.next.input
		f.ofPool = f.ofPool || t.nodes[caller.next.address].inputs.Has(Pool)
		f.call = Call{Code: to, Delegated: op == vm.DELEGATECALL || op == vm.CALLCODE, OfPool: f.ofPool, From: t.source(caller.next.address, to)}
		if f.bare = f.bare || op == vm.CALL && len(input) == 0; !f.bare {
			t.ran(f.call)
		}
	}
	t.frames, t.top = append(t.frames, caller), f
}

func (t *Tracer) ran(call Call) {
	if !slices.ContainsFunc(t.Calls, func(c Call) bool { return c.OfPool == call.OfPool && c.SameSource(call) }) {
		t.Calls = append(t.Calls, call)
	}
}

// source finds the slot from which an address was loaded.
func (t *Tracer) source(address ref, value common.Address) *Leaf {
	if !t.nodes[address].inputs.Has(Storage) {
		return nil
	}
	needed := t.needed([]ref{address})
	for _, r := range t.loaded {
		if word := t.nodes[r].value.Bytes32(); needed[r] && bytes.Contains(word[:], value[:]) {
			return t.nodes[r].leaf
		}
	}
	return nil
}

// arguments marks the inputs in a swap's callback. In a hook's own swap the amounts are not the trader's.
func (t *Tracer) arguments(input []byte, nested bool) (s shadow) {
	const sender, key, amount, delta = 4, 4 + wordSize, 4 + 7*wordSize, 4 + 9*wordSize
	selector := swap.SelectorIn(input)
	if selector != swap.BeforeSwap && selector != swap.AfterSwap || len(input) < delta+wordSize {
		return nil
	}
	mark := func(in Inputs, at, size int) {
		value, _ := uint256.FromBig(swap.Signed(input[at : at+size]))
		if nested && in != Pool {
			in = Market
		}
		s.store(at, size, t.read(Leaf{Input: in, Value: *value}))
	}
	mark(Sender, sender, wordSize)
	for i := range 4 { // the fifth word is the hook itself
		mark(Pool, key+i*wordSize, wordSize)
	}
	mark(Size, amount, wordSize)
	if selector == swap.AfterSwap {
		for _, at := range []int{delta, delta + wordSize/2} {
			in := Delta
			if swap.Signed(input[at:at+wordSize/2]).CmpAbs(swap.Signed(input[amount:amount+wordSize])) == 0 {
				in = Size
			}
			mark(in, at, wordSize/2)
		}
	}
	return s
}

func (t *Tracer) exit(_ int, output []byte, _ uint64, _ error, reverted bool) {
	f := t.top
	t.frames, t.top = t.frames[:len(t.frames)-1], t.frames[len(t.frames)-1]
	if f.bare && f.call.Code != (common.Address{}) && len(output) > 0 && !reverted {
		t.ran(f.call)
	}
	if t.top.childFailed = reverted; reverted && f.followed && !f.childFailed {
		t.lastBranch = f.lastBranch
	}
	if caller := t.top; caller.followed {
		if caller.returned = f.output; !f.followed && !f.modelled {
			caller.returned = t.answer(f, caller.next.input, output)
		}
		caller.memory.write(caller.next.outputAt, min(caller.next.outputLimit, len(output)), caller.returned)
	}
}

// answer marks the inputs in what known code returned.
func (t *Tracer) answer(f *frame, input shadow, output []byte) (s shadow) {
	selector := swap.SelectorIn(f.input)
	switch {
	case f.code == identity:
		return input
	case f.code.Cmp(lastPrecompile) <= 0 && f.code != arbSys:
		for _, p := range input.parts() {
			t.Lost |= t.nodes[p.ref].inputs
		}
		return nil
	}
	for at := 0; at+wordSize <= min(len(output), 8*wordSize); at += wordSize {
		var leaf Leaf
		leaf.Value.SetBytes(output[at : at+wordSize])
		switch {
		case f.code == arbSys && selector == arbBlockNumber:
			leaf.Input = Height
		case f.code == arbSys && selector == arbBlockHash:
			leaf.Input, leaf.Detail = BlockHash, t.setting.Height-new(uint256.Int).SetBytes(f.input[len(selector):]).Uint64()
		case f.code == t.setting.Sender && leaf.Value.Bytes20() == t.setting.Wallet:
			leaf.Input = Wallet
		case f.code == t.setting.Manager && bytes.HasSuffix(f.input, t.setting.PriceSlot[:]):
			leaf.Input = Market | Price
		case f.code == t.setting.Manager:
			leaf.Input = Market
		default:
			continue
		}
		s.store(at, wordSize, t.read(leaf))
	}
	return s
}

// add appends a node, unless the trace is full.
func (t *Tracer) add(n node) ref {
	n.eachArg(func(arg ref) {
		n.inputs |= t.nodes[arg].inputs
		n.hashed |= t.nodes[arg].hashed
		n.depth = max(n.depth, t.nodes[arg].depth+1)
	})
	if t.Full() {
		t.Lost |= n.inputs
		return 0
	}
	switch n.op {
	case vm.KECCAK256, opSHA256:
		n.hashed = n.inputs
	case vm.MULMOD:
		n.inputs |= rounding
	}
	t.nodes = append(withRoom(t.nodes, 1), n)
	return ref(len(t.nodes) - 1)
}

func (t *Tracer) read(leaf Leaf) ref {
	n := node{value: leaf.Value, inputs: leaf.Input, leaf: &leaf}
	if leaf.OfPool {
		n.inputs |= Pool
	}
	return t.add(n)
}

func (t *Tracer) signal(kind Kind, pc uint64, r ref) {
	// A branch is kept even if its comparison was, since the branches alone make the path.
	if n := &t.nodes[r]; r != 0 && (kind == Branch || !n.signalled) && len(t.Signals) < maxNodes {
		if n.signalled = true; kind == Branch {
			t.top.lastBranch = n.inputs
		}
		t.Signals = append(withRoom(t.Signals, 1), Signal{Kind: kind, Site: Site{t.top.code, pc}, Inputs: n.inputs, Hashed: n.hashed, OfPool: t.top.ofPool, ref: r})
	}
}
