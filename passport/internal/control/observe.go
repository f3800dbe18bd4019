package control

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/taint"
)

// maxNoted bounds each list of an observed call.
const maxNoted = 64

// unknownSelector is no function's, so a dispatcher compares it with all of its own.
var unknownSelector = bytecode.SelectorOf("hookline: no such function")

// observed is what one call showed of the function.
type observed struct {
	caller    common.Address
	succeeded bool
	// unrun is true if our EVM could not run it. Nothing else is known then.
	unrun bool
	// callers are the accounts that the caller was compared with, and roles the slots that were found by its address.
	callers []common.Address
	roles   []taint.Slot
	// answers holds an address that the function returned.
	answers []common.Address
	// selectors are those that unknownSelector was compared with.
	selectors []bytecode.Selector
	delegates []common.Address
	writes    []taint.Slot
	// words is how many words of arguments it read.
	words     int
	readsTime bool
	// steps is how many opcodes ran.
	steps int
	// layout is that of the call. readItems is true if it read where inArrays has the first array's length.
	layout    layout
	readItems bool

	input        []byte
	callerHashes []common.Hash
}

func newObserved(caller common.Address) *observed { return &observed{caller: caller} }

func (o *observed) hooks() *tracing.Hooks { return &tracing.Hooks{OnOpcode: o.step} }

func note[T comparable](list *[]T, item T) {
	if len(*list) < maxNoted && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (o *observed) step(_ uint64, code byte, _, _ uint64, scope tracing.OpContext, _ []byte, depth int, err error) {
	if err != nil {
		return
	}
	o.steps++
	stack := scope.StackData()
	arg := func(n int) *uint256.Int { return &stack[len(stack)-1-n] }
	switch vm.OpCode(code) {
	case vm.EQ, vm.SUB, vm.XOR: // compilers test equality with all three
		o.compare(arg(0), arg(1))
		o.compare(arg(1), arg(0))
	case vm.ADD: // and subtract a constant by adding its negative
		for n := range 2 {
			if arg(n).Sign() < 0 {
				o.compare(arg(1-n), new(uint256.Int).Neg(arg(n)))
			}
		}
	case vm.KECCAK256:
		if memory, end := scope.MemoryData(), arg(0).Uint64()+arg(1).Uint64(); end <= uint64(len(memory)) && arg(1).Uint64() > 0 {
			o.hash(memory[arg(0).Uint64():end])
		}
	case vm.SLOAD:
		if key := common.Hash(arg(0).Bytes32()); slices.Contains(o.callerHashes, key) {
			note(&o.roles, taint.Slot{Account: scope.Address(), Key: key})
		}
	case vm.SSTORE:
		note(&o.writes, taint.Slot{Account: scope.Address(), Key: arg(0).Bytes32()})
	case vm.DELEGATECALL:
		note(&o.delegates, arg(1).Bytes20())
	case vm.CALLDATALOAD, vm.CALLDATACOPY:
		o.readArguments(vm.OpCode(code), scope.CallInput(), depth, arg)
	case vm.TIMESTAMP, vm.NUMBER:
		o.readsTime = true
	}
}

// readArguments counts the words that the function reads, also behind a proxy, which copies them all.
func (o *observed) readArguments(op vm.OpCode, input []byte, depth int, arg func(int) *uint256.Int) {
	if depth == 1 {
		o.input = input
	}
	if op == vm.CALLDATALOAD && arg(0).LtUint64(uint64(len(input))) && !arg(0).IsZero() && bytes.Equal(input, o.input) {
		o.words = max(o.words, int(arg(0).Uint64())/common.HashLength+1)
		o.readItems = o.readItems || arg(0).Uint64() == uint64(len(unknownSelector)+offsets*common.HashLength)
	}
}

func (o *observed) compare(a, b *uint256.Int) {
	const selectorShift = 256 - 32
	if a.BitLen() <= 8*common.AddressLength && common.Address(a.Bytes20()) == o.caller && isAccount(b) && !a.Eq(b) {
		note(&o.callers, b.Bytes20())
	}
	if word := a.Bytes32(); bytecode.Selector(word[:4]) == unknownSelector {
		a, b = new(uint256.Int).Rsh(a, selectorShift), new(uint256.Int).Rsh(b, selectorShift)
	}
	if word, other := a.Bytes32(), b.Bytes32(); a.BitLen() <= 32 && b.BitLen() <= 32 && bytecode.Selector(word[28:]) == unknownSelector && !a.Eq(b) {
		note(&o.selectors, bytecode.Selector(other[28:]))
	}
}

// isAccount rules out small numbers, and with them the addresses to which ownership is renounced.
func isAccount(word *uint256.Int) bool {
	const leastBits = 64
	return word.BitLen() > leastBits && word.BitLen() <= 8*common.AddressLength
}

func (o *observed) hash(data []byte) {
	if bytes.Contains(data, o.caller[:]) || slices.ContainsFunc(o.callerHashes, func(h common.Hash) bool { return bytes.Contains(data, h[:]) }) {
		note(&o.callerHashes, crypto.Keccak256Hash(data))
	}
}

func (o *observed) finish(result evm.Result) {
	if o.succeeded = result.Revert == nil; o.succeeded && len(result.Output) == common.HashLength {
		if word := new(uint256.Int).SetBytes(result.Output); isAccount(word) && common.Address(word.Bytes20()) != o.caller {
			note(&o.answers, word.Bytes20())
		}
	}
}
