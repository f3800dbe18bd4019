package taint

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"
)

// maxHashed is the longest input of a hash that is followed.
const maxHashed = 2048

// sources are the opcodes that read an input and take no argument.
var sources = [256]Inputs{
	vm.NUMBER: Number, vm.TIMESTAMP: Time, vm.PREVRANDAO: Random, vm.COINBASE: Coinbase,
	vm.BASEFEE: BaseFee, vm.GASPRICE: GasPrice, vm.GAS: Gas, vm.ORIGIN: Wallet,
}

// pops and pushes say what each opcode does to the stack.
var pops, pushes = func() (pops, pushes [256]int) {
	table, _ := vm.LookupInstructionSet(params.Rules{IsOsaka: true}) // only forks that are not defined yet fail
	for op, operation := range table {
		least, most := operation.Stack()
		pops[op], pushes[op] = least, int(params.StackLimit)+least-most
	}
	return pops, pushes
}()

// operation is an opcode about to run.
type operation struct {
	op    vm.OpCode
	pc    uint64
	depth int
	scope tracing.OpContext
	// values and refs are the whole stack and its shadow.
	values []uint256.Int
	refs   []ref
}

func (o *operation) value(n int) *uint256.Int { return &o.values[len(o.values)-1-n] }
func (o *operation) ref(n int) ref            { return o.refs[len(o.refs)-1-n] }
func (o *operation) offset(n int) int         { return clip(o.value(n)) }

func (t *Tracer) step(pc uint64, code byte, _, _ tracing.Gas, scope tracing.OpContext, _ []byte, depth int, err error) {
	f := t.top
	if !f.followed || err != nil {
		return
	}
	values := scope.StackData()
	if f.result != nil {
		f.stack[len(f.stack)-1], f.result = f.result(&values[len(values)-1]), nil
	}
	op, top := vm.OpCode(code), len(f.stack)-1
	switch {
	case op >= vm.DUP1 && op <= vm.DUP16:
		f.stack = append(f.stack, f.stack[top-int(op-vm.DUP1)])
	case op >= vm.SWAP1 && op <= vm.SWAP16:
		other := top - 1 - int(op-vm.SWAP1)
		f.stack[top], f.stack[other] = f.stack[other], f.stack[top]
	case op >= vm.PUSH0 && op <= vm.PUSH32:
		f.stack = append(f.stack, 0)
	default:
		result := t.apply(f, &operation{op, pc, depth, scope, values, f.stack})
		if f.stack = f.stack[:len(f.stack)-pops[op]]; pushes[op] > 0 {
			f.stack = append(f.stack, result)
		}
	}
}

// apply follows one opcode, and returns what it will push. One that needs the pushed value sets f.result.
func (t *Tracer) apply(f *frame, o *operation) ref {
	if o.op > vm.STOP && o.op < vm.KECCAK256 {
		return t.arithmetic(o)
	}
	if input := sources[o.op]; input != 0 {
		t.await(f, Leaf{Input: input, Detail: uint64(o.depth - 1)})
		return 0
	}
	switch o.op {
	case vm.BLOCKHASH:
		t.await(f, Leaf{Input: BlockHash, Detail: t.setting.Number - o.value(0).Uint64()})
	case vm.BALANCE, vm.EXTCODESIZE, vm.EXTCODEHASH:
		if common.Address(o.value(0).Bytes20()) != t.setting.Wallet {
			break
		}
		if o.op == vm.BALANCE {
			t.await(f, Leaf{Input: Balance})
		} else {
			t.await(f, Leaf{Input: WalletCode})
		}
	case vm.JUMPI:
		t.signal(Branch, o.pc, o.ref(1))
	case vm.JUMP:
		t.signal(Lookup, o.pc, o.ref(0))
	case vm.SLOAD, vm.TLOAD, vm.SSTORE, vm.TSTORE:
		t.storage(f, o)
	case vm.CALL, vm.CALLCODE, vm.DELEGATECALL, vm.STATICCALL, vm.CREATE, vm.CREATE2, vm.RETURN, vm.REVERT:
		t.leave(f, o)
	default:
		return t.memory(f, o)
	}
	return 0
}

func (t *Tracer) await(f *frame, leaf Leaf) {
	f.result = func(value *uint256.Int) ref {
		leaf.Value = *value
		return t.read(leaf)
	}
}

func (t *Tracer) arithmetic(o *operation) ref {
	arity := pops[o.op]
	if !slices.ContainsFunc(o.refs[len(o.refs)-arity:], func(r ref) bool { return r != 0 }) {
		return 0
	}
	n := node{op: o.op, boolean: o.op >= vm.LT && o.op <= vm.ISZERO}
	var args [3]*uint256.Int
	for i := range arity {
		if args[i], n.args[i] = o.value(i), o.ref(i); n.args[i] == 0 {
			n.args[i] = t.add(node{value: *args[i]})
		}
	}
	compute(o.op, &n.value, args[0], args[1], args[2])
	r := t.add(n)
	if n.boolean && (o.op != vm.ISZERO || !t.nodes[n.args[0]].boolean) {
		t.signal(Comparison, o.pc, r)
	}
	return r
}

func (t *Tracer) storage(f *frame, o *operation) {
	slot, persistent := Slot{o.scope.Address(), o.value(0).Bytes32()}, o.op == vm.SLOAD || o.op == vm.SSTORE
	known := t.transient
	if persistent {
		known = t.stored
	}
	if o.op == vm.SSTORE || o.op == vm.TSTORE {
		known[slot] = o.ref(1)
		if inputs := t.nodes[o.ref(1)].inputs &^ (Storage | Pool); persistent && inputs == 0 {
			t.Marks.Add(&t.Marks, o.value(1))
		} else if persistent {
			t.Stored |= inputs
		}
		return
	}
	t.signal(Lookup, o.pc, o.ref(0))
	leaf := Leaf{Input: Storage, Slot: slot, OfPool: f.ofPool || t.nodes[o.ref(0)].inputs.Has(Pool)}
	f.result = func(value *uint256.Int) ref {
		r, seen := known[slot]
		if r != 0 && t.nodes[r].value.Eq(value) { // or else a revert or known code has changed it
			return r
		}
		if seen || !persistent {
			return 0
		}
		leaf.Value = *value
		if r = t.read(leaf); r != 0 {
			known[slot], t.loaded = r, append(t.loaded, r)
		}
		return r
	}
}

func (t *Tracer) memory(f *frame, o *operation) ref {
	switch o.op {
	case vm.MLOAD:
		t.signal(Lookup, o.pc, o.ref(0))
		return t.gather(vm.MLOAD, f.memory, o.scope.MemoryData(), o.offset(0), wordSize)
	case vm.CALLDATALOAD:
		return t.gather(vm.MLOAD, f.calldata, o.scope.CallInput(), o.offset(0), wordSize)
	case vm.KECCAK256:
		return t.gather(vm.KECCAK256, f.memory, o.scope.MemoryData(), o.offset(0), o.offset(1))
	case vm.MSTORE:
		f.memory.store(o.offset(0), wordSize, o.ref(1))
	case vm.MSTORE8:
		f.memory.store(o.offset(0), 1, o.ref(1))
	case vm.CALLDATACOPY:
		f.memory.write(o.offset(0), o.offset(2), f.calldata.view(o.offset(1), o.offset(2)))
	case vm.RETURNDATACOPY:
		f.memory.write(o.offset(0), o.offset(2), f.returned.view(o.offset(1), o.offset(2)))
	case vm.MCOPY:
		f.memory.write(o.offset(0), o.offset(2), slices.Clone(f.memory.view(o.offset(1), o.offset(2))))
	case vm.CODECOPY:
		t.signal(Lookup, o.pc, o.ref(1))
		f.memory.write(o.offset(0), o.offset(2), nil)
	case vm.EXTCODECOPY:
		t.signal(Lookup, o.pc, o.ref(2))
		f.memory.write(o.offset(1), o.offset(3), nil)
	}
	return 0
}

// gather loads a word, or hashes a range.
func (t *Tracer) gather(op vm.OpCode, cells shadow, data []byte, at, size int) ref {
	parts := cells.view(at, size).parts()
	switch {
	case len(parts) == 0:
		return 0
	case op == vm.MLOAD && parts[0].size == wordSize:
		return parts[0].ref
	case size > maxHashed:
		for _, p := range parts {
			t.Lost |= t.nodes[p.ref].inputs
		}
		return 0
	}
	n := node{op: op, bytes: &buffer{bytesAt(data, at, size), parts}}
	digest(op, &n.value, n.bytes.data)
	return t.add(n)
}

// leave notes the data with which a frame calls another, or returns.
func (t *Tracer) leave(f *frame, o *operation) {
	var told shadow // to the PoolManager
	switch o.op {
	case vm.CREATE, vm.CREATE2:
		f.next = outgoing{input: slices.Clone(f.memory.view(o.offset(1), o.offset(2)))}
	case vm.RETURN, vm.REVERT:
		if f.output = f.memory.view(o.offset(0), o.offset(1)); f.callback {
			told = f.output
		}
	default:
		first := pops[o.op] - 4
		t.signal(Lookup, o.pc, o.ref(1))
		f.next = outgoing{o.ref(1), slices.Clone(f.memory.view(o.offset(first), o.offset(first+1))), o.offset(first + 2), o.offset(first + 3)}
		if (o.op == vm.DELEGATECALL || o.op == vm.CALLCODE) && o.scope.Address() == t.setting.Hook {
			t.Upgradeable = t.Upgradeable || t.nodes[o.ref(1)].inputs.Has(Storage)
		}
		if common.Address(o.value(1).Bytes20()) == t.setting.Manager {
			told = f.next.input
		}
	}
	for _, p := range told.parts() {
		t.signal(Output, o.pc, p.ref)
	}
}
