package signer

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
)

type receipt struct {
	TransactionHash, BlockHash common.Hash
	Status, BlockNumber        *hexutil.Uint64
	GasUsed                    hexutil.Uint64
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
