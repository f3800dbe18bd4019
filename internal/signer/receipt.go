package signer

import (
	"context"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
)

var topicTransfer = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))

type receipt struct {
	TransactionHash, BlockHash common.Hash
	Status, BlockNumber        *hexutil.Uint64
	GasUsed                    hexutil.Uint64
	EffectiveGasPrice          hexutil.Big
	Logs                       []struct {
		Address common.Address
		Topics  []common.Hash
		Data    hexutil.Bytes
	}
}

func (r *receipt) succeeded() bool { return *r.Status == 1 }

// receiptOf returns nil for a transaction that is not mined.
func (w *wallet) receiptOf(ctx context.Context, hash common.Hash) (*receipt, error) {
	var r receipt
	err := w.client.Do(ctx, &chain.Call{Method: "eth_getTransactionReceipt", Params: []any{hash}, Result: &r})
	switch {
	case errors.Is(err, chain.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case r.TransactionHash != hash || r.Status == nil || r.BlockNumber == nil:
		return nil, errors.New("the node's receipt is incomplete, or of another transaction")
	}
	return &r, nil
}

// arrived returns how much of a token the transaction brought the wallet, or nil
// if the node cannot say.
func (w *wallet) arrived(ctx context.Context, r *receipt, token common.Address) *big.Int {
	if token == ether {
		return w.etherArrived(ctx, r)
	}
	sum, account := new(big.Int), common.BytesToHash(w.address[:])
	for _, log := range r.Logs {
		if log.Address != token || len(log.Topics) != 3 || log.Topics[0] != topicTransfer {
			continue
		}
		amount := new(big.Int).SetBytes(log.Data)
		if log.Topics[2] == account {
			sum.Add(sum, amount)
		}
		if log.Topics[1] == account {
			sum.Sub(sum, amount)
		}
	}
	if sum.Sign() <= 0 {
		return nil
	}
	return sum
}

// etherArrived goes by the wallet's balance across the block, since ETH leaves no log.
func (w *wallet) etherArrived(ctx context.Context, r *receipt) *big.Int {
	var before, after big.Int
	block := uint64(*r.BlockNumber)
	calls := []*chain.Call{chain.Balance(w.address, block-1, &before), chain.Balance(w.address, block, &after)}
	if errors.Join(w.client.Batch(ctx, calls...), calls[0].Err, calls[1].Err) != nil {
		return nil
	}
	gain := new(big.Int).SetUint64(uint64(r.GasUsed))
	gain.Mul(gain, r.EffectiveGasPrice.ToInt()).Add(gain, &after).Sub(gain, &before)
	if gain.Sign() <= 0 {
		return nil
	}
	return gain
}
