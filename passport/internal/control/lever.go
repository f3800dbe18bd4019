package control

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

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
	callGas       = 1_000_000
)

// Lever is a function, an account that may call it, and a place for one value among its arguments.
type Lever struct {
	Contract common.Address
	Selector bytecode.Selector
	Account  common.Address
	// Anyone is true if a stranger may pull it.
	Anyone bool
	// OfSubject is true if the account has its say only over the subject, as a pool's creator does.
	OfSubject bool

	subject []byte
	layout  layout
	// roles are the slots that are set to make Account a member.
	roles []taint.Slot
	// then is pulled after the Delay.
	then *Lever
}

// ByRole reports whether the lever is for the members of a role, of whom none is known.
func (l Lever) ByRole() bool { return l.roles != nil }

// Delayed reports whether the lever takes two calls.
func (l Lever) Delayed() bool { return l.then != nil }

func (l Lever) sameFunction(other Lever) bool {
	return l.Contract == other.Contract && l.Selector == other.Selector
}

// layout says where the value goes. From firstWord on, it is in that word alone.
type layout int

const (
	everyWord layout = iota
	beforeEmptyBytes
	firstWord
)

// layouts returns the lever in each layout that suits a function which was seen to read so many words.
func (l Lever) layouts(words int) []Lever {
	const mostPlaces = 4
	levers := []Lever{l}
	if words -= len(l.subject) / common.HashLength; words > 1 {
		for l.layout = beforeEmptyBytes; l.layout < firstWord+layout(min(words, mostPlaces)); l.layout++ {
			levers = append(levers, l)
		}
	}
	return levers
}

func (l Lever) data(value *big.Int) []byte {
	words := make([]any, argumentWords)
	for i := range words {
		if words[i] = 0; l.layout == everyWord || l.layout == firstWord+layout(i) {
			words[i] = value
		}
	}
	if l.layout == beforeEmptyBytes {
		words[0], words[1] = value, len(l.subject)+2*common.HashLength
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
	state.Block.Time, state.Block.Number, state.Block.Height = state.Block.Time+Delay, state.Block.Number+Delay, state.Block.Height+10*Delay
	return l.then.call(ctx, state, value)
}

// call takes a function that our EVM cannot run for one that reverts.
func (l Lever) call(ctx context.Context, state *evm.State, value *big.Int) (*observed, error) {
	o := newObserved(l.Account)
	result, err := state.Apply(ctx, evm.Tx{From: l.Account, To: &l.Contract, Data: l.data(value), Gas: callGas, Tracer: o.hooks()})
	if _, unsupported := errors.AsType[*evm.UnsupportedError](err); unsupported || errors.Is(err, evm.ErrLimit) {
		return newObserved(l.Account), nil
	}
	o.finish(result)
	return o, err
}
