package evm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
)

// Tx is a transaction. Nobody signs it, so it may come from any account.
type Tx struct {
	From common.Address
	// To is nil to run Data as creation code.
	To    *common.Address
	Data  []byte
	Value *big.Int
	// GasPrice is nil for a transaction that pays nothing.
	GasPrice *big.Int
	// Gas is MaxTxGas if it is zero. It may be up to MaxCallGas, as in a call.
	Gas uint64

	// Nonce is taken as the sender's, unchecked.
	Nonce          uint64
	AccessList     types.AccessList
	Authorizations []types.SetCodeAuthorization

	// Tracer sees exactly one run, on true state. It must not use a [State]:
	// what OnTxStart hands it is a [vm.StateDB], through which it may read and write.
	Tracer *tracing.Hooks
	// NewTracer is cheaper than Tracer, which has the transaction run once more. It is called
	// before each attempt, and only the last of its tracers has seen true state.
	NewTracer func() *tracing.Hooks
}

func (tx Tx) gas() uint64 { return min(cmp.Or(tx.Gas, MaxTxGas), MaxCallGas) }

// Result is how a transaction ended.
type Result struct {
	// Output is what it returned or reverted with.
	Output []byte
	// Revert is nil if it succeeded. Running out of gas or funds counts as a revert.
	Revert *chain.RevertError
	// GasUsed is as in a receipt, without the part that Nitro adds for the parent chain.
	GasUsed uint64
	Logs    []*types.Log
}

var errIntrinsicGas = errors.New("intrinsic gas too low")

// execute runs a transaction once, within the limits of CPUs and time.
func (db *stateDB) execute(ctx context.Context, tx Tx) Result {
	m := db.state.base.machine
	m.acquireCPU()
	defer m.releaseCPU()

	db.evm = db.newEVM()
	defer db.evm.Release()
	defer context.AfterFunc(ctx, db.evm.Cancel)()
	db.clock = time.AfterFunc(maxRunTime, db.evm.Cancel)

	output, gasUsed, err := db.transact(tx)
	if inTime := db.clock.Stop(); ctx.Err() != nil {
		db.fail(ctx.Err())
	} else if !inTime {
		db.exceed("it ran for %s", maxRunTime)
	}
	result := Result{Output: output, GasUsed: gasUsed, Logs: db.logs}
	if err != nil {
		result.Revert = &chain.RevertError{Data: output, Message: err.Error()}
	}
	return result
}

// transact is the state transition. The one in go-ethereum's package core would
// fetch every sender's nonce, and has rules on gas that Nitro does not.
func (db *stateDB) transact(tx Tx) (output []byte, gasUsed uint64, err error) {
	evm, block, rules := db.evm, db.state.Block, db.evm.GetRules()
	gas, value, price := tx.gas(), toUint256(tx.Value), toUint256(tx.GasPrice)
	if !block.Tips && !price.IsZero() {
		price = toUint256(block.BaseFee)
	}
	cost := func(gas uint64) *uint256.Int { return new(uint256.Int).Mul(price, uint256.NewInt(gas)) }
	intrinsic, floor := intrinsicGas(tx)
	if db.state.Nitro() {
		floor = 0
	}
	if gas < max(intrinsic, floor) {
		return nil, 0, errIntrinsicGas
	}
	if due := new(big.Int).Add(cost(gas).ToBig(), value.ToBig()); due.Sign() > 0 && db.GetBalance(tx.From).CmpBig(due) < 0 {
		return nil, 0, vm.ErrInsufficientBalance
	}

	evm.SetTxContext(vm.TxContext{Origin: tx.From, GasPrice: price})
	if db.tracer != nil && db.tracer.OnTxStart != nil {
		env := evm.GetVMContext()
		env.StateDB = db // in place of a view that only reads
		db.tracer.OnTxStart(env, types.NewTx(&types.LegacyTx{To: tx.To, Data: tx.Data, Gas: gas, Value: tx.Value, GasPrice: tx.GasPrice}), tx.From)
	}
	db.pay(tx.From, new(uint256.Int).Neg(cost(gas)))
	db.Prepare(rules, tx.From, block.Coinbase, tx.To, db.installPrecompiles(), tx.AccessList)

	left := vm.NewGasBudget(gas-intrinsic, 0)
	if tx.To == nil {
		db.SetNonce(tx.From, tx.Nonce, 0)
		output, _, left, err = evm.Create(tx.From, tx.Data, left, value)
	} else {
		db.SetNonce(tx.From, tx.Nonce+1, 0)
		db.delegate(tx)
		output, left, err = evm.Call(tx.From, *tx.To, tx.Data, left, value)
	}

	gasUsed = gas - left.ExecutionGas
	gasUsed = max(gasUsed-min(db.GetRefund(), gasUsed/params.RefundQuotientEIP3529), floor)
	db.pay(tx.From, cost(gas-gasUsed))
	if tip, negative := new(uint256.Int).SubOverflow(price, toUint256(block.BaseFee)); !negative {
		db.pay(block.Coinbase, tip.Mul(tip, uint256.NewInt(gasUsed)))
	}
	return output, gasUsed, err
}

// pay adds to a balance, and does not fetch the account to add nothing.
func (db *stateDB) pay(to common.Address, wei *uint256.Int) {
	if !wei.IsZero() {
		db.AddBalance(to, wei, 0)
	}
}

// intrinsicGas returns what a transaction costs before it runs, and the least that it costs in all (EIP-7623).
func intrinsicGas(tx Tx) (intrinsic, floor uint64) {
	zeros := uint64(bytes.Count(tx.Data, []byte{0}))
	tokens := zeros + (uint64(len(tx.Data))-zeros)*params.TxTokenPerNonZeroByte
	intrinsic = params.TxGas + tokens*params.TxDataZeroGas +
		uint64(len(tx.AccessList))*params.TxAccessListAddressGas +
		uint64(tx.AccessList.StorageKeys())*params.TxAccessListStorageKeyGas +
		uint64(len(tx.Authorizations))*params.CallNewAccountGas
	if tx.To == nil {
		intrinsic += params.CreateGas + (uint64(len(tx.Data))+31)/32*params.InitCodeWordGas
	}
	return intrinsic, params.TxGas + tokens*params.TxCostFloorPerToken
}

// delegate applies a transaction's authorizations, and skips those that are not valid (EIP-7702).
func (db *stateDB) delegate(tx Tx) {
	for _, auth := range tx.Authorizations {
		signer, err := auth.Authority()
		if err != nil || !auth.ChainID.IsZero() && auth.ChainID.CmpBig(db.state.base.config.ChainID) != 0 {
			continue
		}
		db.AddAddressToAccessList(signer)
		code := db.codeAt(signer)
		if _, delegated := types.ParseDelegation(code); len(code) > 0 && !delegated || db.GetNonce(signer) != auth.Nonce {
			continue
		}
		if !db.Empty(signer) {
			db.AddRefund(params.CallNewAccountGas - params.TxAuthTupleGas)
		}
		db.SetNonce(signer, auth.Nonce+1, 0)
		if code = nil; auth.Address != (common.Address{}) {
			code = types.AddressToDelegation(auth.Address)
		}
		db.SetCode(signer, code, 0)
	}
	if target, ok := types.ParseDelegation(db.codeAt(*tx.To)); ok {
		db.AddAddressToAccessList(target)
	}
}

func toUint256(n *big.Int) *uint256.Int {
	word := new(uint256.Int)
	if n != nil {
		word.SetFromBig(n)
	}
	return word
}
