package proxy

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/bytecode"
)

// maxTokenCalls bounds the functions that are tried on one token.
const maxTokenCalls = 256

// tokenFunctions are those that a trade calls, and those that decide whether it
// may. A table of facets has no list of its own.
var tokenFunctions = []string{
	"transfer(address,uint256)", "transferFrom(address,address,uint256)", "approve(address,uint256)",
	"balanceOf(address)", "allowance(address,address)", "decimals()", "deposit()", "withdraw(uint256)",
	"paused()", "pause()", "unpause()", "isFrozen(address)", "freeze(address)", "unfreeze(address)",
}

// TokenCallees calls a token as a holder, and returns the contracts that ran
// beyond its links. Each facet that it finds has its own functions tried too.
func TokenCallees(ctx context.Context, state *evm.State, token Trace, holder common.Address) (Callees, error) {
	var selectors []bytecode.Selector
	for _, signature := range tokenFunctions {
		selectors = append(selectors, bytecode.SelectorOf(signature))
	}
	var found Callees
	for tried := 0; tried < len(selectors); {
		ran, err := traceCalls(ctx, state, token.Root().Address, holder, selectors[tried:])
		if err != nil {
			return nil, fmt.Errorf("trace the calls of %s: %w", text.Hex(token.Root().Address), err)
		}
		tried = len(selectors)
		for _, c := range ran {
			if !token.Covers(c.Address) && found.Index(c.Callee) < 0 {
				found, selectors = append(found, c.Callee), withNew(selectors, c.selectors)
			}
		}
	}
	return found.Lasting(ctx, state)
}

func withNew(selectors, more []bytecode.Selector) []bytecode.Selector {
	for _, s := range more {
		if len(selectors) < maxTokenCalls && !slices.Contains(selectors, s) {
			selectors = append(selectors, s)
		}
	}
	return selectors
}

func traceCalls(ctx context.Context, state *evm.State, token, holder common.Address, selectors []bytecode.Selector) ([]tracedCallee, error) {
	ran := make([][]tracedCallee, len(selectors))
	group, ctx := errgroup.WithContext(ctx)
	for i, selector := range selectors {
		group.Go(func() error {
			// One account or two and an amount of one, as far as the function takes them.
			data := slices.Concat(selector[:], common.LeftPadBytes(holder[:], 32), common.BigToHash(common.Big1).Bytes(), common.BigToHash(common.Big1).Bytes())
			var t callTracer
			_, err := state.Fork().Call(ctx, evm.Tx{From: holder, To: &token, Data: data, Gas: 10 * evm.DefaultGas, Tracer: t.hooks()})
			if _, unsupported := errors.AsType[*evm.UnsupportedError](err); unsupported {
				return nil // the pin stays as wide as the bytecode shows
			}
			ran[i] = t.ran
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(ran...), err
}

type tracedCallee struct {
	Callee
	// selectors are those of code that ran as the token's own.
	selectors []bytecode.Selector
}

// callTracer notes each contract that runs, and the last slot read that held its address.
type callTracer struct {
	state tracing.StateDB
	reads []Pointer
	ran   []tracedCallee
}

func (t *callTracer) hooks() *tracing.Hooks {
	return &tracing.Hooks{
		OnTxStart: func(env *tracing.VMContext, _ *types.Transaction, _ common.Address) { t.state = env.StateDB },
		OnOpcode: func(_ uint64, op byte, _, _ uint64, scope tracing.OpContext, _ []byte, _ int, _ error) {
			if stack := scope.StackData(); vm.OpCode(op) == vm.SLOAD && len(stack) > 0 {
				t.reads = append(t.reads, Pointer{Account: scope.Address(), Key: stack[len(stack)-1].Bytes32()})
			}
		},
		OnEnter: func(_ int, op byte, _, to common.Address, _ []byte, _ uint64, _ *big.Int) { t.enter(vm.OpCode(op), to) },
	}
}

func (t *callTracer) enter(op vm.OpCode, to common.Address) {
	code := t.state.GetCode(to)
	if len(code) == 0 {
		return
	}
	c := tracedCallee{Callee: Callee{Link: linkOf(to, code, ViaCall)}}
	if op == vm.DELEGATECALL || op == vm.CALLCODE {
		c.Via, c.selectors = ViaDelegatecall, bytecode.Selectors(code)
	}
	for _, read := range slices.Backward(t.reads) {
		if c.From = PointerTo(to, read.Account, read.Key, t.state.GetState(read.Account, read.Key)); c.From != (Pointer{}) {
			break
		}
	}
	t.ran = append(t.ran, c)
}
