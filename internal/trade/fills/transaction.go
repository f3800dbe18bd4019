package fills

import (
	"context"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
)

type transaction struct {
	Hash     common.Hash
	From, To common.Address
	Input    hexutil.Bytes

	receipt *receipt // nil until it is mined
}

type receipt struct {
	Status                                 *hexutil.Uint64
	BlockHash                              common.Hash
	BlockNumber, TransactionIndex, GasUsed hexutil.Uint64
	EffectiveGasPrice                      hexutil.Big
	Logs                                   []log
}

type log struct {
	Address common.Address
	Topics  []common.Hash
	Data    hexutil.Bytes
}

// transaction fails with chain.ErrNotFound for one that the node does not have.
func (k *Tracker) transaction(ctx context.Context, hash common.Hash) (*transaction, error) {
	tx := &transaction{receipt: new(receipt)}
	sent := &chain.Call{Method: "eth_getTransactionByHash", Params: []any{hash}, Result: tx}
	mined := &chain.Call{Method: "eth_getTransactionReceipt", Params: []any{hash}, Result: tx.receipt}
	switch err := k.Client.Batch(ctx, sent, mined); {
	case err != nil:
		return nil, err
	case sent.Err != nil:
		return nil, sent.Err
	case errors.Is(mined.Err, chain.ErrNotFound):
		tx.receipt = nil
	case mined.Err != nil:
		return nil, mined.Err
	case tx.Hash != hash || tx.receipt.Status == nil:
		return nil, errors.New("the node's answer is incomplete, or about another transaction")
	}
	return tx, nil
}

// outcome is a fill without its amounts.
func (tx *transaction) outcome() ledger.Fill {
	r := tx.receipt
	if r == nil {
		return ledger.Fill{TxHash: tx.Hash, Status: ledger.Pending}
	}
	f := ledger.Fill{
		TxHash: tx.Hash, Status: ledger.Success, Block: uint64(r.BlockNumber), BlockHash: r.BlockHash, Index: uint64(r.TransactionIndex),
		GasWei: new(big.Int).Mul(new(big.Int).SetUint64(uint64(r.GasUsed)), r.EffectiveGasPrice.ToInt()),
	}
	if *r.Status != 1 {
		f.Status = ledger.Reverted
	}
	return f
}

// etherGained is the change in a sender's balance across its transaction's block, gas
// apart. It is nil if the node has dropped that state, or the wallet sent more in the block.
func (k *Tracker) etherGained(ctx context.Context, wallet common.Address, f ledger.Fill) *big.Int {
	var (
		balances [2]big.Int
		nonces   [2]hexutil.Uint64
		calls    []*chain.Call
	)
	for i, block := range []uint64{f.Block - 1, f.Block} {
		calls = append(calls, chain.Balance(wallet, block, &balances[i]),
			&chain.Call{Method: "eth_getTransactionCount", Params: []any{wallet, hexutil.Uint64(block)}, Result: &nonces[i]})
	}
	err := k.Client.Batch(ctx, calls...)
	for _, call := range calls {
		err = errors.Join(err, call.Err)
	}
	if err != nil || nonces[1] != nonces[0]+1 {
		return nil
	}
	gained := new(big.Int).Sub(&balances[1], &balances[0])
	return gained.Add(gained, f.GasWei)
}
