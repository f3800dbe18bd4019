package devnet

import (
	"fmt"
	"math/big"
	"reflect"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/uniswap"
)

// keyTuple is a pool key in a function signature.
const keyTuple = "(address,address,uint24,int24,address)"

// Calldata encodes a call such as Calldata("approve(address,uint256)", spender, 5). An argument is an
// address, hash, bool, string, []byte, [][]byte, *big.Int, Go integer or pool key; any other type panics.
func Calldata(signature string, args ...any) []byte {
	return append(crypto.Keccak256([]byte(signature))[:4], encode(args...)...)
}

func encode(args ...any) []byte {
	var layout abi.Arguments
	var values []any
	for _, arg := range flatten(args) {
		kind, value := abiValue(arg)
		layout, values = append(layout, abi.Argument{Type: kind}), append(values, value)
	}
	data, err := layout.Pack(values...)
	if err != nil {
		panic(err) // the layout was made from these very values
	}
	return data
}

// flatten spreads pool keys, since a static tuple is encoded as its fields.
func flatten(args []any) (flat []any) {
	for _, arg := range args {
		if key, ok := arg.(uniswap.PoolKey); ok {
			flat = append(flat, key.Currency0, key.Currency1, key.Fee, key.TickSpacing, key.Hooks)
		} else {
			flat = append(flat, arg)
		}
	}
	return flat
}

func abiValue(arg any) (abi.Type, any) {
	word := abi.Type{T: abi.IntTy, Size: 256}
	switch arg.(type) {
	case common.Address:
		return abi.Type{T: abi.AddressTy, Size: 20}, arg
	case common.Hash:
		return abi.Type{T: abi.FixedBytesTy, Size: 32}, arg
	case bool:
		return abi.Type{T: abi.BoolTy}, arg
	case string:
		return abi.Type{T: abi.StringTy}, arg
	case []byte:
		return abi.Type{T: abi.BytesTy}, arg
	case [][]byte:
		return abi.Type{T: abi.SliceTy, Elem: &abi.Type{T: abi.BytesTy}}, arg
	case *big.Int:
		return word, arg
	}
	switch v := reflect.ValueOf(arg); {
	case v.CanInt():
		return word, big.NewInt(v.Int())
	case v.CanUint():
		return word, new(big.Int).SetUint64(v.Uint())
	}
	panic(fmt.Sprintf("devnet: cannot ABI-encode a %T", arg))
}
