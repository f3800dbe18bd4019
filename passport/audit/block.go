package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

// errMoved says that the endpoint's answers are not all of one block: it lags, or the chain reorganised.
var errMoved = errors.New("the endpoint does not show the transaction in its block")

// The types of transaction that Nitro adds and a replay can follow.
const (
	depositTx  = 0x64
	internalTx = 0x6a
)

// block is a block's transactions up to the last that is to be audited.
type block struct {
	header evm.Header
	txs    []transaction
	// later are the rest.
	later []transaction
}

// UnmarshalJSON reads an answer of eth_getBlockByNumber with whole transactions.
func (b *block) UnmarshalJSON(data []byte) error {
	body := struct{ Transactions *[]transaction }{&b.txs}
	return errors.Join(json.Unmarshal(data, &b.header), json.Unmarshal(data, &body))
}

// transaction is not go-ethereum's, which refuses Nitro's types.
type transaction struct {
	Hash              common.Hash
	From              common.Address
	To                *common.Address
	Input             hexutil.Bytes
	Value, GasPrice   *hexutil.Big
	Type, Gas, Nonce  hexutil.Uint64
	AccessList        types.AccessList
	AuthorizationList []types.SetCodeAuthorization

	logs []types.Log
	// receipt is nil until [Auditor.readReceipts].
	receipt *receipt
}

type receipt struct {
	BlockHash            common.Hash
	BlockNumber          hexutil.Uint64
	Status, GasUsedForL1 hexutil.Uint64
	Logs                 []types.Log
}

func receiptCall(hash common.Hash, out *receipt) *chain.Call {
	return &chain.Call{Method: "eth_getTransactionReceipt", Params: []any{hash}, Result: out}
}

// runs reports whether the transaction ran code that had any effect, as far as is known.
func (t transaction) runs() bool {
	return t.Type != internalTx && t.Type != depositTx && (t.receipt == nil || uint64(t.receipt.Status) == types.ReceiptStatusSuccessful)
}

func (t transaction) local() evm.Tx {
	tx := evm.Tx{
		From: t.From, To: t.To, Data: t.Input, Value: t.Value.ToInt(), GasPrice: t.GasPrice.ToInt(), Gas: uint64(t.Gas),
		Nonce: uint64(t.Nonce), AccessList: t.AccessList, Authorizations: t.AuthorizationList,
	}
	if t.receipt != nil && t.receipt.GasUsedForL1 < t.Gas {
		tx.Gas -= uint64(t.receipt.GasUsedForL1)
	}
	return tx
}

// readBlock reads a block, up to the last of some transactions that each made a swap. It asks
// for the logs, which take one call, where receipts would take one for each transaction.
func (a *Auditor) readBlock(ctx context.Context, number uint64, wanted []common.Hash) (*block, error) {
	b, tag := new(block), hexutil.Uint64(number)
	var logs []types.Log
	err := a.batch(ctx,
		&chain.Call{Method: "eth_getBlockByNumber", Params: []any{tag, true}, Result: b},
		&chain.Call{Method: "eth_getLogs", Params: []any{map[string]any{"fromBlock": tag, "toBlock": tag}}, Result: &logs})
	if err != nil {
		return nil, fmt.Errorf("read block %d: %w", number, err)
	}

	logs = slices.DeleteFunc(logs, func(l types.Log) bool { return l.Removed || l.BlockHash != b.header.Hash })
	slices.SortFunc(logs, func(a, b types.Log) int { return cmp.Compare(a.Index, b.Index) })
	byTx := map[common.Hash][]types.Log{}
	for _, l := range slices.CompactFunc(logs, func(a, b types.Log) bool { return a.Index == b.Index }) {
		byTx[l.TxHash] = append(byTx[l.TxHash], l)
	}
	end := 0
	for _, hash := range wanted {
		at := slices.IndexFunc(b.txs, func(t transaction) bool { return t.Hash == hash })
		if at < 0 || len(byTx[hash]) == 0 || b.header.Number != number {
			return nil, errMoved
		}
		end = max(end, at+1)
	}
	for i := range b.txs {
		b.txs[i].logs = byTx[b.txs[i].Hash]
	}
	b.txs, b.later = b.txs[:end], b.txs[end:]
	return b, nil
}

// readReceipts learns which transactions failed, and how much of their gas Nitro kept for the parent chain.
func (a *Auditor) readReceipts(ctx context.Context, b *block) error {
	calls := make([]*chain.Call, len(b.txs))
	for i := range b.txs {
		b.txs[i].receipt = new(receipt)
		calls[i] = receiptCall(b.txs[i].Hash, b.txs[i].receipt)
	}
	if err := a.batch(ctx, calls...); err != nil {
		return fmt.Errorf("read the receipts of block %d: %w", b.header.Number, err)
	}
	if slices.ContainsFunc(b.txs, func(t transaction) bool { return t.receipt.BlockHash != b.header.Hash }) {
		return errMoved
	}
	return nil
}

func (a *Auditor) batch(ctx context.Context, calls ...*chain.Call) error {
	err := a.client.Batch(ctx, calls...)
	for _, call := range calls {
		err = cmp.Or(err, call.Err)
	}
	if errors.Is(err, chain.ErrNotFound) {
		return errMoved
	}
	return err
}
