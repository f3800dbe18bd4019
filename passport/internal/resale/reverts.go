package resale

import (
	"errors"
	"math/big"
	"slices"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// reverts finds the words with which a transaction first failed, which Permit2
// replaces with its own on the way out.
type reverts struct {
	calls []frame
	last  frame // the call that ended last
}

type frame struct {
	// path is the called contract and, if it reverted, each that its revert came through.
	path   []common.Address
	reason string
}

// followReverts adds to a tracer of calls.
func followReverts(inner *tracing.Hooks) (*reverts, *tracing.Hooks) {
	r, hooks := &reverts{}, *inner
	hooks.OnEnter = func(depth int, kind byte, from, to common.Address, input []byte, gas uint64, value *big.Int) {
		inner.OnEnter(depth, kind, from, to, input, gas, value)
		r.calls, r.last = append(r.calls, frame{path: []common.Address{to}}), frame{}
	}
	hooks.OnExit = func(depth int, output []byte, gasUsed uint64, err error, reverted bool) {
		inner.OnExit(depth, output, gasUsed, err, reverted)
		call := r.calls[len(r.calls)-1]
		switch {
		case !reverted:
		case r.last.reason != "":
			call.path, call.reason = append(call.path, r.last.path...), r.last.reason
		case errors.Is(err, vm.ErrOutOfGas):
			call.reason = "for lack of gas"
		case len(output) < 4:
			call.reason = "with no reason"
		default: // quoted, or a honeypot's "try again later" would read as our advice
			call.reason = "with " + strconv.Quote((&chain.RevertError{Data: output}).Reason())
		}
		r.calls, r.last = r.calls[:len(r.calls)-1], call
	}
	return r, &hooks
}

func (r *reverts) blame(token common.Address, plan uniswap.Plan) fill {
	path, reason := r.last.path, r.last.reason
	for _, leg := range plan.Legs {
		if hook := leg.Pool.Key.Hooks; leg.Pool.Hooked() && slices.Contains(path, hook) {
			f := refused("hook %s reverts %s", text.Hex(hook), reason)
			f.byHook = true
			return f
		}
	}
	switch {
	case slices.Contains(path, token):
		f := refused("the token reverts %s", reason)
		f.byToken = true
		return f
	case len(path) == 0:
		return refused("it reverts")
	}
	return refused("%s reverts %s", text.Hex(path[len(path)-1]), reason)
}
