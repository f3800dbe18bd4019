package devnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
)

// ErrReverted is wrapped by the error of a transaction that was mined and failed.
var ErrReverted = errors.New("transaction reverted")

// defaultGas is ample for any route, and low enough for a hook to tell it from a simulation.
const defaultGas = 5_000_000

// Tx is a transaction. It needs no signature, so From may be any account with ETH for gas.
type Tx struct {
	From, To common.Address
	Data     []byte
	Value    *big.Int
	Gas      uint64   // 0: five million
	GasPrice *big.Int // nil: BaseFee
}

// Send mines a transaction. If it fails, Send returns its receipt and an ErrReverted with the reason.
func (c *Chain) Send(ctx context.Context, tx Tx) (*types.Receipt, error) {
	receipts, err := c.SendAll(ctx, tx)
	if len(receipts) == 0 {
		return nil, err
	}
	return receipts[0], err
}

// SendAll mines transactions in order, in as few blocks as hold them. The error is that of the first to fail.
func (c *Chain) SendAll(ctx context.Context, txs ...Tx) (receipts []*types.Receipt, err error) {
	c.mining.Lock()
	defer c.mining.Unlock()
	var automine bool
	if err := c.rpc.CallContext(ctx, &automine, "anvil_getAutomine"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.RPC(context.WithoutCancel(ctx), nil, "evm_setAutomine", automine)) }()
	if err := errors.Join(c.RPC(ctx, nil, "evm_setAutomine", false), c.restoreBaseFee(ctx)); err != nil {
		return nil, err
	}
	hashes := make([]common.Hash, len(txs))
	for i, tx := range txs {
		if err := c.RPC(ctx, &hashes[i], "eth_sendTransaction", tx.request()); err != nil {
			return nil, err
		}
	}
	if receipts, err = c.mineAll(ctx, hashes); err != nil {
		return nil, err
	}
	for _, receipt := range receipts {
		if receipt.Status != types.ReceiptStatusSuccessful {
			return receipts, fmt.Errorf("%w: %s", ErrReverted, c.failure(ctx, receipt.TxHash))
		}
	}
	return receipts, nil
}

func (tx Tx) request() map[string]any {
	return map[string]any{
		"from": tx.From, "to": tx.To, "data": hexutil.Bytes(tx.Data),
		"value":    (*hexutil.Big)(cmp.Or(tx.Value, new(big.Int))),
		"gas":      hexutil.Uint64(cmp.Or(tx.Gas, defaultGas)),
		"gasPrice": (*hexutil.Big)(cmp.Or(tx.GasPrice, big.NewInt(BaseFee))),
	}
}

func (c *Chain) mineAll(ctx context.Context, hashes []common.Hash) ([]*types.Receipt, error) {
	if err := c.mineBlock(ctx); err != nil {
		return nil, err
	}
	receipts := make([]*types.Receipt, len(hashes))
	for i, hash := range hashes {
		receipt, err := c.Eth.TransactionReceipt(ctx, hash)
		if errors.Is(err, ethereum.NotFound) { // the block was full
			if err = c.mineBlock(ctx); err == nil {
				receipt, err = c.Eth.TransactionReceipt(ctx, hash)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("receipt of transaction %d: %w", i, err)
		}
		receipts[i] = receipt
	}
	return receipts, nil
}

func (c *Chain) mineBlock(ctx context.Context) error {
	return errors.Join(c.RPC(ctx, nil, "evm_mine"), c.restoreBaseFee(ctx))
}

// restoreBaseFee undoes EIP-1559, under which near-empty blocks would soon make gas free.
func (c *Chain) restoreBaseFee(ctx context.Context) error {
	return c.RPC(ctx, nil, "anvil_setNextBlockBaseFeePerGas", hexutil.Uint64(BaseFee))
}

func (c *Chain) failure(ctx context.Context, hash common.Hash) string {
	var trace struct {
		Output hexutil.Bytes
		Error  string
	}
	if err := c.RPC(ctx, &trace, "debug_traceTransaction", hash, map[string]string{"tracer": "callTracer"}); err != nil {
		return err.Error()
	}
	if reason, err := abi.UnpackRevert(trace.Output); err == nil {
		return reason
	}
	return fmt.Sprintf("%s 0x%.400x", trace.Error, []byte(trace.Output))
}

// RPC calls any method of the node, such as anvil_setCode or anvil_reorg. The result may be nil.
func (c *Chain) RPC(ctx context.Context, result any, method string, params ...any) error {
	if err := c.rpc.CallContext(ctx, result, method, params...); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	return nil
}

// Call runs an eth_call at the head. The arguments are those of Calldata.
func (c *Chain) Call(ctx context.Context, to common.Address, signature string, args ...any) ([]byte, error) {
	return c.Eth.CallContract(ctx, ethereum.CallMsg{To: &to, Data: Calldata(signature, args...)}, nil)
}

// Transact sends a call from Owner. The arguments are those of Calldata.
func (c *Chain) Transact(ctx context.Context, to common.Address, signature string, args ...any) error {
	s := c.script(ctx)
	s.call(to, signature, args...)
	return s.commit()
}

// Mine mines empty blocks.
func (c *Chain) Mine(ctx context.Context, blocks int) error {
	c.mining.Lock()
	defer c.mining.Unlock()
	for range blocks {
		if err := c.mineBlock(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Advance moves the chain's clock forward and mines a block.
func (c *Chain) Advance(ctx context.Context, d time.Duration) error {
	if err := c.RPC(ctx, nil, "evm_increaseTime", int64(d.Seconds())); err != nil {
		return err
	}
	return c.Mine(ctx, 1)
}

// Head returns the newest block's header.
func (c *Chain) Head(ctx context.Context) (*types.Header, error) {
	return c.Eth.HeaderByNumber(ctx, nil)
}

// Snapshot names a state that the chain can go back to, once.
type Snapshot string

// Snapshot remembers the chain as it is now.
func (c *Chain) Snapshot(ctx context.Context) (id Snapshot, err error) {
	err = c.RPC(ctx, &id, "evm_snapshot")
	return id, err
}

// Revert drops every block and change made since the snapshot, and sets the clock back to its block.
func (c *Chain) Revert(ctx context.Context, id Snapshot) error {
	c.mining.Lock()
	defer c.mining.Unlock()
	var reverted bool
	if err := c.RPC(ctx, &reverted, "evm_revert", id); err != nil {
		return err
	}
	if !reverted {
		return fmt.Errorf("snapshot %s is unknown or already used", id)
	}
	return c.restoreBaseFee(ctx)
}
