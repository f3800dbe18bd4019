package devnet

import (
	"cmp"
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

// Trade is an exact-input swap by somebody else. Its input is minted, so no wallet's tokens move.
type Trade struct {
	Pool       uniswap.Pool
	ZeroForOne bool
	AmountIn   *big.Int
	From       common.Address // sends the transaction and pays its gas; zero: Owner
	HookData   []byte
}

// Swap moves a pool's price with a real transaction, and returns the output after any hook's take.
func (c *Chain) Swap(ctx context.Context, pool uniswap.Pool, zeroForOne bool, amountIn *big.Int) (*big.Int, error) {
	outputs, err := c.Trade(ctx, Trade{Pool: pool, ZeroForOne: zeroForOne, AmountIn: amountIn})
	if err != nil {
		return nil, err
	}
	return outputs[0], nil
}

// Trade makes swaps, in as few blocks as hold them, and returns their outputs.
func (c *Chain) Trade(ctx context.Context, trades ...Trade) ([]*big.Int, error) {
	s := c.script(ctx)
	for _, trade := range trades {
		s.trade(desks[0], trade)
	}
	if err := s.commit(); err != nil {
		return nil, err
	}
	outputs := make([]*big.Int, len(trades))
	for i, receipt := range s.receipts {
		outputs[i] = new(big.Int).SetBytes(receipt.Logs[len(receipt.Logs)-1].Data) // the desk's Received
	}
	return outputs, nil
}

// TradeTx is a trade's transaction, to be mined among others by SendAll.
func (c *Chain) TradeTx(t Trade) Tx { return c.tradeTx(desks[0], t) }

func (s *script) trade(desk common.Address, t Trade) { s.txs = append(s.txs, s.tradeTx(desk, t)) }

func (c *Chain) tradeTx(desk common.Address, t Trade) Tx {
	data := Calldata("swapV4("+keyTuple+",bool,int256,bytes)", t.Pool.Key, t.ZeroForOne, t.AmountIn, t.HookData)
	if t.Pool.Protocol == uniswap.V3 {
		data = Calldata("swapV3(address,bool,int256)", t.Pool.Address, t.ZeroForOne, t.AmountIn)
	}
	return Tx{From: cmp.Or(t.From, c.Owner.Address), To: desk, Data: data, Gas: setupGas}
}
