package devnet_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

const keyTuple = "(address,address,uint24,int24,address)"

var (
	bare = devnet.Options{Bare: true}
	zoo  = devnet.Options{Zoo: true}
)

// pack ABI-encodes values with no selector.
func pack(args ...any) []byte { return devnet.Calldata("", args...)[4:] }

// dynamicTuple encodes one struct that has a field of variable size.
func dynamicTuple(fields ...any) []byte { return append(pack(32), pack(fields...)...) }

func word(data []byte, i int) *big.Int { return new(big.Int).SetBytes(data[32*i : 32*i+32]) }

func float(i *big.Int) float64 {
	f, _ := i.Float64()
	return f
}

func call(t *testing.T, c *devnet.Chain, to common.Address, signature string, args ...any) []byte {
	t.Helper()
	out, err := c.Call(t.Context(), to, signature, args...)
	require.NoError(t, err)
	return out
}

func balance(t *testing.T, c *devnet.Chain, token devnet.Token, account common.Address) *big.Int {
	t.Helper()
	amount, err := c.Balance(t.Context(), token.Address, account)
	require.NoError(t, err)
	return amount
}

// quote asks Uniswap's quoter with no sender, no gas price, all the gas.
func quote(t *testing.T, c *devnet.Chain, pool uniswap.Pool, zeroForOne bool, amount *big.Int) (*big.Int, error) {
	data := devnet.Calldata("quoteExactInputSingle((" + keyTuple + ",bool,uint128,bytes))")
	data = append(data, dynamicTuple(pool.Key, zeroForOne, amount, []byte{})...)
	out, err := c.Eth.CallContract(t.Context(), ethereum.CallMsg{To: &c.Profile.Contracts.V4Quoter.Address, Data: data}, nil)
	if err != nil {
		return nil, err
	}
	return word(out, 0), nil
}

func execute(c *devnet.Chain, command byte, input []byte, value *big.Int) devnet.Tx {
	return devnet.Tx{
		From: c.Wallets[0].Address, To: c.Profile.Contracts.UniversalRouter.Address, Value: value,
		Data: devnet.Calldata("execute(bytes,bytes[],uint256)", []byte{command}, [][]byte{input}, int64(1)<<40),
	}
}

// v4Swap is a router transaction with one swap action, then SETTLE_ALL and TAKE_ALL.
func v4Swap(c *devnet.Chain, action byte, params []byte, in, out common.Address, maxIn *big.Int) devnet.Tx {
	tx := execute(c, 0x10, pack([]byte{action, 0x0c, 0x0f}, [][]byte{params, pack(in, maxIn), pack(out, 0)}), nil)
	if in == (common.Address{}) {
		tx.Value = maxIn
	}
	return tx
}

// received sends a transaction and returns what its sender gained of a token, gas aside.
func received(t *testing.T, c *devnet.Chain, tx devnet.Tx, token common.Address) (*big.Int, error) {
	t.Helper()
	before := balance(t, c, devnet.Token{Address: token}, tx.From)
	receipt, err := c.Send(t.Context(), tx)
	if err != nil {
		return nil, err
	}
	gain := balance(t, c, devnet.Token{Address: token}, tx.From)
	if token == (common.Address{}) {
		gain.Add(gain, big.NewInt(int64(receipt.GasUsed)*devnet.BaseFee))
	}
	return gain.Sub(gain, before), nil
}

// routerSwap sells in one v4 pool by a real transaction through the router.
func routerSwap(t *testing.T, c *devnet.Chain, pool uniswap.Pool, zeroForOne bool, amount *big.Int) (*big.Int, error) {
	leg := uniswap.Leg{Pool: pool, ZeroForOne: zeroForOne}
	params := dynamicTuple(pool.Key, zeroForOne, amount, 0, 0, []byte{})
	return received(t, c, v4Swap(c, 0x06, params, leg.CurrencyIn(), leg.CurrencyOut(), amount), leg.CurrencyOut())
}
