package control

import (
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	// Delay is how many seconds pass between the two steps of a delayed lever.
	Delay = 31 * 24 * 60 * 60
	// argumentWords is how many words follow the subject. Functions ignore those that they do not declare.
	argumentWords = 8
	// offsets is how many arrays or strings of bytes a function may take.
	offsets = 3
	callGas = 1_000_000
)

// Lever is a function, an account that may call it, and a place for one value among its arguments.
type Lever struct {
	Contract common.Address
	Selector bytecode.Selector
	Account  common.Address
	// Anyone is true if a stranger may pull it.
	Anyone bool
	// Fixed is true if it does the same whatever the value.
	Fixed bool

	subject []byte
	layout  layout
	// filler is in the other words of a layout that has the value in one.
	filler int
	// roles are the slots that are set to make Account a member.
	roles []taint.Slot
	// then is pulled after the Delay.
	then *Lever
}

// ByRole reports whether the lever is for the members of a role, of whom none is known.
func (l Lever) ByRole() bool { return l.roles != nil }

func (l Lever) sameFunction(other Lever) bool {
	return l.Contract == other.Contract && l.Selector == other.Selector
}

// layout says where the value goes. From firstWord on, it is in that word alone.
type layout int

const (
	everyWord layout = iota
	// inArrays makes the subject the one item of a first array, and the value that of the others.
	inArrays
	// afterArray has that first array, and the value as it is.
	afterArray
	beforeEmptyBytes
	firstWord
)

func (l layout) hasArray() bool { return l == inArrays || l == afterArray }

// layouts returns the lever in each layout that suits a function which was seen to read so many words.
func (l Lever) layouts(words int) []Lever {
	const mostPlaces = 4
	if words == 0 && l.subject != nil {
		return nil
	}
	if other := l; l.layout.hasArray() {
		l.layout, other.layout = inArrays, afterArray
		return []Lever{l, other}
	}
	l.layout = everyWord
	levers := []Lever{l}
	if words -= len(l.subject) / common.HashLength; words > 1 {
		for l.layout = beforeEmptyBytes; l.layout < firstWord+layout(min(words, mostPlaces)); l.layout++ {
			levers = append(levers, l)
		}
	}
	return levers
}

func (l Lever) data(value *big.Int) []byte {
	const word = common.HashLength
	if l.layout.hasArray() { // the first item may be a tuple, with values after the subject
		first, rest := slices.Concat(swap.Words(1), l.subject, swap.Words(value, value)), value
		if l.layout == inArrays {
			rest = big.NewInt(int64(offsets*word + len(first)))
		}
		return slices.Concat(l.Selector[:], swap.Words(offsets*word, rest, rest), first, swap.Words(1, value, value))
	}
	words := make([]any, argumentWords)
	for i := range words {
		if words[i] = l.filler; l.layout == everyWord || l.layout == firstWord+layout(i) {
			words[i] = value
		}
	}
	if l.layout == beforeEmptyBytes {
		empty := len(l.subject) + (1+offsets)*word
		words[0], words[1], words[2], words[3] = value, empty, empty, empty
	}
	return slices.Concat(l.Selector[:], l.subject, swap.Words(words...))
}

// Pull makes the call with a value, and reports whether it went through. Its effects stay in the state, and its block as it was.
func (l Lever) Pull(ctx context.Context, state *evm.State, value *big.Int) (bool, error) {
	o, err := l.pull(ctx, state, value)
	return err == nil && o.succeeded, err
}

func (l Lever) pull(ctx context.Context, state *evm.State, value *big.Int) (*observed, error) {
	for _, role := range l.roles {
		state.SetStorage(role.Account, role.Key, common.MaxHash)
	}
	o, err := l.call(ctx, state, value)
	if err != nil || !o.succeeded || l.then == nil {
		return o, err
	}
	defer func(now evm.Block) { state.Block = now }(state.Block)
	Wait(state)
	return l.then.call(ctx, state, value)
}

// Wait lets the Delay pass.
func Wait(state *evm.State) {
	state.Block.Time, state.Block.Number, state.Block.Height = state.Block.Time+Delay, state.Block.Number+Delay, state.Block.Height+10*Delay
}

// call returns no error for a function that our EVM cannot run.
func (l Lever) call(ctx context.Context, state *evm.State, value *big.Int) (*observed, error) {
	o := newObserved(l.Account)
	result, err := state.Apply(ctx, evm.Tx{From: l.Account, To: &l.Contract, Data: l.data(value), Gas: callGas, NewTracer: func() *tracing.Hooks {
		o = newObserved(l.Account)
		return o.hooks()
	}})
	if evm.CannotRun(err) {
		return &observed{unrun: true}, nil
	}
	o.finish(result)
	return o, err
}
