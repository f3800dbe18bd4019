package uniswap

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/ethereum/go-ethereum/common"
)

// Flags are the permissions of a hook, which are the low 14 bits of its address.
type Flags uint16

// The permissions. A ReturnDelta permission lets that callback change the amounts.
const (
	AfterRemoveLiquidityReturnDelta Flags = 1 << iota
	AfterAddLiquidityReturnDelta
	AfterSwapReturnDelta
	BeforeSwapReturnDelta
	AfterDonate
	BeforeDonate
	AfterSwap
	BeforeSwap
	AfterRemoveLiquidity
	BeforeRemoveLiquidity
	AfterAddLiquidity
	BeforeAddLiquidity
	AfterInitialize
	BeforeInitialize
)

// flagNames runs from the highest bit down.
var flagNames = [...]string{
	"beforeInitialize", "afterInitialize",
	"beforeAddLiquidity", "afterAddLiquidity",
	"beforeRemoveLiquidity", "afterRemoveLiquidity",
	"beforeSwap", "afterSwap",
	"beforeDonate", "afterDonate",
	"beforeSwapReturnDelta", "afterSwapReturnDelta",
	"afterAddLiquidityReturnDelta", "afterRemoveLiquidityReturnDelta",
}

// HookFlags returns the permissions that a hook's address gives it.
func HookFlags(hook common.Address) Flags {
	return Flags(binary.BigEndian.Uint16(hook[common.AddressLength-2:])) & (1<<len(flagNames) - 1)
}

// Has reports whether f holds at least one of the given permissions.
func (f Flags) Has(anyOf Flags) bool { return f&anyOf != 0 }

// All yields the name of each of the 14 permissions, from beforeInitialize
// down, and whether f holds it.
func (f Flags) All() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for i, name := range flagNames {
			if !yield(name, f.Has(BeforeInitialize>>i)) {
				return
			}
		}
	}
}

// Names returns the names of the permissions that f holds. It is never nil.
func (f Flags) Names() []string {
	names := []string{}
	for name, held := range f.All() {
		if held {
			names = append(names, name)
		}
	}
	return names
}

// InvalidPairs names each ReturnDelta permission that f holds without its
// callback. The PoolManager creates no pool for such a hook. It is never nil.
func (f Flags) InvalidPairs() []string {
	invalid := []string{}
	for _, pair := range [...]struct{ delta, callback Flags }{
		{BeforeSwapReturnDelta, BeforeSwap},
		{AfterSwapReturnDelta, AfterSwap},
		{AfterAddLiquidityReturnDelta, AfterAddLiquidity},
		{AfterRemoveLiquidityReturnDelta, AfterRemoveLiquidity},
	} {
		if f.Has(pair.delta) && !f.Has(pair.callback) {
			invalid = append(invalid, pair.delta.Names()...)
		}
	}
	return invalid
}

// String returns the mask, such as "0x20cc".
func (f Flags) String() string { return fmt.Sprintf("0x%04x", uint16(f)) }
