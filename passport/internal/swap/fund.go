package swap

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
)

const (
	// tokenGas is plenty for one call of a token.
	tokenGas = 1_000_000
	// maxBalanceSlots is how many of the slots that balanceOf reads are tried.
	maxBalanceSlots = 8
)

// ErrToken is wrapped by the error for a token that a wallet cannot be made to hold or to approve.
var ErrToken = errors.New("the token cannot be traded")

var ether common.Address

// BalanceOf returns what an account holds of a token, or of ETH.
func BalanceOf(ctx context.Context, state *evm.State, token, account common.Address) (*big.Int, error) {
	if token == ether {
		return state.Balance(ctx, account)
	}
	return tracedBalance(ctx, state, token, account, nil)
}

func tracedBalance(ctx context.Context, state *evm.State, token, account common.Address, tracer *tracing.Hooks) (*big.Int, error) {
	result, err := state.Call(ctx, evm.Tx{From: account, To: &token, Data: Calldata("balanceOf(address)", account), Gas: tokenGas, Tracer: tracer})
	if err != nil {
		return nil, err
	}
	if result.Revert != nil || len(result.Output) < common.HashLength {
		return nil, fmt.Errorf("%w: %s does not tell balances", ErrToken, text.Hex(token))
	}
	return word(result.Output, 0).Big(), nil
}

// Fund has the wallet hold at least an amount of a token, and not much more. It writes
// the slot that balanceOf reads, wherever that is. If no slot alone makes the
// balance, it has the PoolManager send the tokens.
func (t Trader) Fund(ctx context.Context, state *evm.State, token common.Address, amount *big.Int) error {
	if token == ether {
		state.SetBalance(t.Wallet, amount)
		return nil
	}
	var reads []slot
	held, err := tracedBalance(ctx, state, token, t.Wallet, &tracing.Hooks{
		OnOpcode: func(_ uint64, op byte, _, _ uint64, scope tracing.OpContext, _ []byte, _ int, err error) {
			if stack := scope.StackData(); vm.OpCode(op) == vm.SLOAD && err == nil {
				reads = append(reads, slot{scope.Address(), stack[len(stack)-1].Bytes32()})
			}
		},
	})
	if err != nil || held.Cmp(amount) >= 0 {
		return err
	}
	slices.Reverse(reads) // a proxy's slots come first
	for _, candidate := range reads[:min(len(reads), maxBalanceSlots)] {
		if funded, err := t.fundThrough(ctx, state, token, candidate, amount); funded || err != nil {
			return err
		}
	}
	send := evm.Tx{From: t.Contracts.PoolManager.Address, To: &token, Data: Calldata("transfer(address,uint256)", t.Wallet, amount), Gas: tokenGas}
	result, err := state.Apply(ctx, send)
	if err == nil && result.Revert != nil {
		return fmt.Errorf("%w: no way was found to give a wallet %s", ErrToken, text.Hex(token))
	}
	return err
}

type slot struct {
	account common.Address
	key     common.Hash
}

// fundThrough finds how the balance grows with a slot, which covers shares,
// reflections and packed fields, and writes the value that gives the amount.
func (t Trader) fundThrough(ctx context.Context, state *evm.State, token common.Address, s slot, amount *big.Int) (bool, error) {
	old, err := state.Storage(ctx, s.account, s.key)
	if err != nil {
		return false, err
	}
	balanceAt := func(value *big.Int) (*big.Int, error) {
		trial := state.Fork()
		trial.SetStorage(s.account, s.key, common.BigToHash(value))
		held, err := BalanceOf(ctx, trial, token, t.Wallet)
		if errors.Is(err, ErrToken) {
			return new(big.Int), nil
		}
		return held, err
	}
	for _, shift := range []uint{0, 64, 128, 160} {
		value := new(big.Int).Lsh(amount, shift)
		held, err := balanceAt(value)
		if err == nil && held.Sign() > 0 && held.Cmp(amount) != 0 {
			// Aim a little high, since the token rounds.
			value.Mul(value, amount).Div(value, held).Add(value, new(big.Int).Rsh(value, 10)).Add(value, common.Big1)
			held, err = balanceAt(value)
		}
		if err != nil {
			return false, err
		}
		if held.Cmp(amount) >= 0 && value.Cmp(old.Big()) > 0 && value.BitLen() <= 256 {
			state.SetStorage(s.account, s.key, common.BigToHash(value))
			return true, nil
		}
	}
	return false, nil
}

// Approve lets the router draw a token from the wallet through Permit2.
func (t Trader) Approve(ctx context.Context, state *evm.State, token common.Address) error {
	if token == ether {
		return nil
	}
	permit2 := t.Contracts.Permit2.Address
	most := func(bits int64) *big.Int { return new(big.Int).Sub(math.BigPow(2, bits), common.Big1) }
	for _, tx := range []evm.Tx{
		{To: &token, Data: Calldata("approve(address,uint256)", permit2, math.MaxBig256)},
		{To: &permit2, Data: Calldata("approve(address,address,uint160,uint48)", token, t.router(), most(160), most(48))},
	} {
		tx.From, tx.Gas = t.Wallet, tokenGas
		result, err := state.Apply(ctx, tx)
		if err != nil {
			return err
		}
		if result.Revert != nil {
			return fmt.Errorf("%w: %s refuses approvals", ErrToken, text.Hex(token))
		}
	}
	return nil
}
