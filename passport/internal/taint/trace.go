// Package taint follows what a hook reads through the stack, memory, storage and
// calls, as expressions. They show which inputs its decisions depend on, and can
// be evaluated for other inputs far faster than the swap can be run again.
package taint

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/holiman/uint256"
)

// Inputs is a set of things that a contract can read.
type Inputs uint32

// The inputs.
const (
	Number Inputs = 1 << iota // block.number
	Height                    // ArbSys.arbBlockNumber
	Time
	BlockHash // of either kind of block
	Random
	Coinbase
	BaseFee
	GasPrice
	Gas
	Wallet // the origin, or the router's msgSender()
	Balance
	WalletCode
	Sender
	Size    // the amount that the trader named, or a side of the swap that equals it
	Delta   // the pool's other amounts, which grow with the size
	Market  // anything else that the PoolManager says
	Price   // the pool's own price, which is Market too
	Storage // a slot as it was before the transaction
	Pool    // the pool's key, and whatever is found by it

	// rounding is no input. It marks the remainders of full-width arithmetic.
	rounding
)

// Has reports whether the set holds any of the others.
func (s Inputs) Has(others Inputs) bool { return s&others != 0 }

// Slot names a word of storage.
type Slot struct {
	Account common.Address
	Key     common.Hash
}

// Leaf is an input as it was read.
type Leaf struct {
	Input Inputs
	Value uint256.Int
	// Slot is set for Storage. OfPool says that it was found by the pool's key.
	Slot   Slot
	OfPool bool
	// Detail is how many blocks old a BlockHash is, or how many calls deep Gas was read.
	Detail uint64
}

// ref is the index of a node. Zero stands for a value that depends on no input.
type ref int32

// node is one step of an expression. Its arguments come before it.
type node struct {
	value uint256.Int
	// hashed holds the inputs that have been through a hash.
	inputs, hashed Inputs
	args           [3]ref
	// depth is the length of the longest chain of steps that leads here.
	depth              int32
	op                 vm.OpCode
	boolean, signalled bool
	leaf               *Leaf
	// bytes is set for a hash, and for a word put together from parts.
	bytes *buffer
}

// buffer is a stretch of memory, with the parts that came from nodes.
type buffer struct {
	data  []byte
	parts []part
}

// part puts size bytes of a node's value, starting at from, at an offset.
type part struct {
	ref            ref
	at, from, size int
}

// Kind says how a value steers the hook.
type Kind uint8

// The kinds of signal.
const (
	Branch     Kind = iota // a jump's condition
	Comparison             // which may steer by arithmetic alone
	Output                 // an answer or an argument to the PoolManager
	Lookup                 // an index, a key or an address
)

// Site is a place in a contract's code.
type Site struct {
	Code common.Address
	PC   uint64
}

// Signal is a value that depends on an input and may steer the hook.
type Signal struct {
	Kind           Kind
	Site           Site
	Inputs, Hashed Inputs
	// OfPool is true in a contract that was found by the pool's key.
	OfPool bool
	ref    ref
}

// Rounds reports whether the signal is about the remainder of a multiplication.
func (s Signal) Rounds() bool { return s.Inputs.Has(rounding) }

// Call is code that ran for the hook.
type Call struct {
	Code              common.Address
	Delegated, OfPool bool
	// From is the slot that held its address, if any.
	From *Leaf
}

// SameSource reports whether two calls ran the same code, named by the same slot or by none.
func (c Call) SameSource(d Call) bool {
	if c.From == nil || d.From == nil {
		return c.Code == d.Code && c.From == d.From
	}
	return c.Code == d.Code && c.From.Slot == d.From.Slot
}

// Trace is what the hook did with its inputs in one transaction.
type Trace struct {
	Signals []Signal
	Calls   []Call
	// Upgradeable is true if storage picked code that ran as the hook's own.
	Upgradeable bool
	// Lost holds the inputs that went where they could not be followed.
	Lost Inputs
	// Stored holds the inputs that went into storage. Marks is the sum of all
	// stored words that hold none but the storage's own, so it shows what a branch left behind.
	Stored Inputs
	Marks  uint256.Int

	nodes  []node
	stored map[Slot]ref
	// loaded lists the leaves of Storage, in the order in which they were read.
	loaded []ref
	// lastBranch holds the inputs of the last branch that had any in a frame that reverted.
	lastBranch Inputs
}

// Full reports whether the hook computed more than a trace holds.
func (t *Trace) Full() bool { return len(t.nodes) >= maxNodes }

// Inputs returns all that the signals depend on.
func (t *Trace) Inputs() Inputs {
	all := t.Lost
	for _, s := range t.Signals {
		all |= s.Inputs
	}
	return all
}

// Slots returns the storage that the signals depend on.
func (t *Trace) Slots() (leaves []*Leaf) {
	needed := t.needed(t.signalRefs())
	for _, r := range t.loaded {
		if needed[r] {
			leaves = append(leaves, t.nodes[r].leaf)
		}
	}
	return leaves
}

func (t *Trace) signalRefs() []ref {
	refs := make([]ref, len(t.Signals))
	for i, s := range t.Signals {
		refs[i] = s.ref
	}
	return refs
}

// needed marks the roots and every node that they are computed from.
func (t *Trace) needed(roots []ref) []bool {
	marks := make([]bool, len(t.nodes))
	for _, r := range roots {
		marks[r] = true
	}
	for r := len(t.nodes) - 1; r > 0; r-- {
		if marks[r] {
			t.nodes[r].eachArg(func(arg ref) { marks[arg] = true })
		}
	}
	return marks
}

func (n *node) eachArg(visit func(ref)) {
	for _, arg := range n.args {
		if arg != 0 {
			visit(arg)
		}
	}
	if n.bytes != nil {
		for _, p := range n.bytes.parts {
			visit(p.ref)
		}
	}
}

// RevertsBy reports whether the decision that led to the last revert depended on one of the inputs.
func (t *Trace) RevertsBy(inputs Inputs) bool { return t.lastBranch.Has(inputs) }
