package uniswap

import (
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
)

// operation is a command of the router, or an action inside its V4_SWAP.
type operation struct {
	code   byte
	name   string
	layout abi.Arguments
}

// The layouts are those of router 2.1.1, whose swaps have a minHopPriceX36 that
// earlier releases lack. It is always left empty: the last sweep holds the minimum.
var (
	v3SwapExactIn  = operation{0x00, "V3_SWAP_EXACT_IN", v3Layout}
	v3SwapExactOut = operation{0x01, "V3_SWAP_EXACT_OUT", v3Layout}
	permit2Pull    = operation{0x02, "PERMIT2_TRANSFER_FROM", layout("address address uint160")}
	sweep          = operation{0x04, "SWEEP", layout("address address uint256")}
	payPortion     = operation{0x06, "PAY_PORTION", layout("address address uint256")}
	wrapETH        = operation{0x0b, "WRAP_ETH", layout("address uint256")}
	unwrapWETH     = operation{0x0c, "UNWRAP_WETH", layout("address uint256")}
	v4Swap         = operation{0x10, "V4_SWAP", layout("bytes bytes[]")}

	swapExactIn  = operation{0x06, "SWAP_EXACT_IN_SINGLE", v4Layout}
	swapExactOut = operation{0x08, "SWAP_EXACT_OUT_SINGLE", v4Layout}
	settle       = operation{0x0b, "SETTLE", layout("address uint256 bool")}
	settleAll    = operation{0x0c, "SETTLE_ALL", layout("address uint256")}
	take         = operation{0x0e, "TAKE", layout("address address uint256")}

	// recipient, amount, limit, path, payerIsUser, minHopPriceX36
	v3Layout = layout("address uint256 uint256 bytes bool uint256[]")
	// The fields of one struct: the pool key, zeroForOne, amount, limit, minHopPriceX36, hookData.
	v4Layout = layout("address address uint24 int24 address bool uint128 uint128 uint256 bytes")

	executeLayout   = layout("bytes bytes[] uint256")
	executeSelector = topic("execute(bytes,bytes[],uint256)").Bytes()[:4]
)

// Values to which the router gives a meaning of their own.
var (
	// theRouter, as a recipient, is the router itself.
	theRouter = common.Address{19: 2}
	// wholeBalance, as an amount, is all that the router holds.
	wholeBalance = new(big.Int).Lsh(big.NewInt(1), 255)
	// openDelta, as an amount, is the router's whole credit or debt with the PoolManager.
	openDelta = new(big.Int)

	noMinimum = new(big.Int)
	// noMaximum still leaves a swap only what the router holds.
	noMaximum = new(big.Int).Lsh(big.NewInt(1), 127)
)

func layout(types string) (arguments abi.Arguments) {
	for name := range strings.FieldsSeq(types) {
		t, err := abi.NewType(name, "", nil)
		if err != nil {
			panic(err)
		}
		arguments = append(arguments, abi.Argument{Type: t})
	}
	return arguments
}

// script is a list of commands or of actions, as the router takes them.
type script struct {
	codes  []byte
	inputs [][]byte
	names  []string
	err    error
}

func (s *script) add(op operation, values ...any) {
	input, err := op.layout.Pack(values...)
	s.err = errors.Join(s.err, err)
	s.codes, s.inputs, s.names = append(s.codes, op.code), append(s.inputs, input), append(s.names, op.name)
}

func (s *script) addV4Swap(op operation, leg Leg, amount, limit *big.Int) {
	key := leg.Pool.Key
	s.add(op, key.Currency0, key.Currency1, big.NewInt(int64(key.Fee)), big.NewInt(int64(key.TickSpacing)), key.Hooks,
		leg.ZeroForOne, amount, limit, noMinimum, []byte{})
	// A struct that holds bytes is encoded as its fields, after their offset.
	input := &s.inputs[len(s.inputs)-1]
	*input = append(common.LeftPadBytes([]byte{wordSize}, wordSize), *input...)
}

// v3Path writes tokens and fees in turn. For an exact output it starts at the output.
func v3Path(legs []Leg, exactOut bool) []byte {
	parts := [][]byte{legs[0].CurrencyIn().Bytes()}
	for _, leg := range legs {
		fee := leg.Pool.Key.Fee
		parts = append(parts, []byte{byte(fee >> 16), byte(fee >> 8), byte(fee)}, leg.CurrencyOut().Bytes())
	}
	if exactOut {
		slices.Reverse(parts)
	}
	return slices.Concat(parts...)
}
