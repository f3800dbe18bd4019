package privilege

import (
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	tokenGas = 1_000_000
	// leastTax is the smallest rise in a tax that counts.
	leastTax = 0.0001
)

// market is a token with two holders. Calls name the victim, and never the bystander.
type market struct {
	Subject
	victim, bystander, buyer common.Address
	// logic is new code for the token to run.
	logic common.Address
}

// view is how a token treats its holders.
type view struct {
	supply            *big.Int
	victim, bystander holder
	// buyTax is kept from what the pool pays out.
	buyTax   float64
	newLogic bool
}

type holder struct {
	balance *big.Int
	sells   bool
	tax     float64
}

// look reads the balances, and tries the transfers of a sale and a purchase. The tracer may be nil.
func (m market) look(ctx context.Context, state *evm.State, tracer *tracing.Hooks) (v view, err error) {
	if tracer == nil {
		tracer = &tracing.Hooks{OnEnter: func(_ int, _ byte, _, to common.Address, _ []byte, _ uint64, _ *big.Int) {
			v.newLogic = v.newLogic || to == m.logic
		}}
	}
	call := func(state *evm.State, from common.Address, signature string, args ...any) (*big.Int, bool) {
		result, failure := state.Apply(ctx, evm.Tx{From: from, To: &m.Token, Data: swap.Calldata(signature, args...), Gas: tokenGas, Tracer: tracer})
		if failure != nil {
			err = failure
		}
		if result.Revert != nil || len(result.Output) < common.HashLength {
			return new(big.Int), result.Revert == nil
		}
		return new(big.Int).SetBytes(result.Output[:common.HashLength]), true
	}
	balance := func(state *evm.State, account common.Address) *big.Int {
		held, _ := call(state, account, "balanceOf(address)", account)
		return held
	}
	send := func(from, to common.Address) (h holder) {
		state, half := state.Fork(), new(big.Int).Rsh(m.Amount, 1)
		had := balance(state, to)
		h.balance = balance(state, from)
		if _, h.sells = call(state, from, "transfer(address,uint256)", to, half); h.sells {
			arrived := had.Sub(balance(state, to), had)
			sent := new(big.Int).Sub(h.balance, balance(state, from))
			if h.sells = arrived.Sign() > 0 && sent.Sign() > 0; h.sells {
				h.tax = 1 - swap.Float(arrived)/swap.Float(sent)
			}
		}
		return h
	}
	v.supply, _ = call(state.Fork(), m.buyer, "totalSupply()")
	v.victim, v.bystander = send(m.victim, m.Pool), send(m.bystander, m.Pool)
	v.buyTax = send(m.Pool, m.buyer).tax
	return v, err
}

// compare names the powers that turn one view into another. The mapping that was
// taken for a role may be one of balances or allowances, so moving tokens shows nothing then.
func compare(before, after view, byRole bool) (found []Power) {
	if after.newLogic { // whatever else changed, our own code did that
		return []Power{{Name: Upgrade}}
	}
	const wrappedAround = 250 // bits of a supply from which more was burnt than there is
	grew := after.supply.Cmp(before.supply) > 0 && after.supply.BitLen() < wrappedAround
	if hidden := after.victim.balance.Cmp(new(big.Int).Add(before.victim.balance, before.supply)) > 0; grew || hidden && !byRole {
		found = append(found, Power{Name: Mint})
	}
	robbed := swap.Float(after.victim.balance) < swap.Float(before.victim.balance)/2
	switch {
	case before.bystander.sells && !after.bystander.sells:
		found = append(found, Power{Name: Pause})
	case robbed && byRole:
	case robbed, before.victim.sells && !after.victim.sells:
		found = append(found, Power{Name: Block})
	}
	if after.victim.tax > before.victim.tax+leastTax || after.buyTax > before.buyTax+leastTax {
		found = append(found, Power{Name: Tax, Tax: max(after.victim.tax, after.buyTax)})
	}
	return found
}

// reads is what a token's transfers depend on.
type reads struct {
	contracts []common.Address
	slots     map[taint.Slot]bool
	delegates bool
}

func (r *reads) tracer() *tracing.Hooks {
	return &tracing.Hooks{OnOpcode: func(_ uint64, op byte, _, _ uint64, scope tracing.OpContext, _ []byte, _ int, err error) {
		r.delegates = r.delegates || vm.OpCode(op) == vm.DELEGATECALL
		if stack := scope.StackData(); vm.OpCode(op) == vm.SLOAD && err == nil {
			r.slots[taint.Slot{Account: scope.Address(), Key: stack[len(stack)-1].Bytes32()}] = true
			if !slices.Contains(r.contracts, scope.Address()) {
				r.contracts = append(r.contracts, scope.Address())
			}
		}
	}}
}
