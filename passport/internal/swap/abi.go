package swap

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/uniswap"
)

const (
	// KeyType is a pool key in a function's signature.
	KeyType  = "(address,address,uint24,int24,address)"
	swapType = "(bool,int256,uint160)"
)

// The callbacks of a swap.
var (
	BeforeSwap = bytecode.SelectorOf("beforeSwap(address," + KeyType + "," + swapType + ",bytes)")
	AfterSwap  = bytecode.SelectorOf("afterSwap(address," + KeyType + "," + swapType + ",int256,bytes)")
)

var (
	managerSwap    = bytecode.SelectorOf("swap(" + KeyType + "," + swapType + ",bytes)")
	managerSettle  = bytecode.SelectorOf("settle()")
	unlockCallback = bytecode.SelectorOf("unlockCallback(bytes)")
	transfer       = bytecode.SelectorOf("transfer(address,uint256)")
	transferFrom   = bytecode.SelectorOf("transferFrom(address,address,uint256)")
	balanceOf      = bytecode.SelectorOf("balanceOf(address)")
)

// SelectorIn returns the selector of a call. It is zero if the input is too short.
func SelectorIn(input []byte) (selector bytecode.Selector) {
	if len(input) >= len(selector) {
		copy(selector[:], input)
	}
	return selector
}

// IsTransfer reports whether a call moves an ERC-20 token.
func IsTransfer(input []byte) bool {
	selector := SelectorIn(input)
	return selector == transfer || selector == transferFrom
}

// IsCallback reports whether a call that the PoolManager makes goes to a hook.
// All its other calls move a currency or hand over the lock.
func IsCallback(input []byte) bool {
	return len(input) > 0 && !slices.Contains([]bytecode.Selector{unlockCallback, transfer, balanceOf}, SelectorIn(input))
}

// Calldata encodes a call whose arguments are single words, or pool keys.
func Calldata(signature string, args ...any) []byte {
	selector := bytecode.SelectorOf(signature)
	return append(selector[:], Words(args...)...)
}

// Words encodes static values as the ABI does.
func Words(values ...any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case common.Hash:
			data = append(data, v[:]...)
		case common.Address:
			data = append(data, common.LeftPadBytes(v[:], common.HashLength)...)
		case *big.Int:
			data = append(data, math.U256Bytes(new(big.Int).Set(v))...)
		case int:
			data = append(data, Words(big.NewInt(int64(v)))...)
		case bool:
			data = append(data, Words(map[bool]int{true: 1}[v])...)
		case uniswap.PoolKey:
			data = append(data, Words(v.Currency0, v.Currency1, int(v.Fee), int(v.TickSpacing), v.Hooks)...)
		default:
			panic("swap: no ABI word for this type")
		}
	}
	return data
}

// word returns the nth word of ABI data, which is zero past its end.
func word(data []byte, n int) (w common.Hash) {
	if at := n * len(w); at < len(data) {
		copy(w[:], data[at:])
	}
	return w
}

// Signed reads two's complement of any width.
func Signed(b []byte) *big.Int {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(common.Big1, uint(8*len(b))))
	}
	return n
}

// decodeSwap reads the arguments of PoolManager.swap.
func decodeSwap(args []byte) Swap {
	address := func(n int) common.Address { return common.BytesToAddress(word(args, n).Bytes()) }
	s := Swap{
		Key: uniswap.PoolKey{
			Currency0: address(0), Currency1: address(1), Hooks: address(4),
			Fee: uint32(word(args, 2).Big().Uint64()), TickSpacing: int32(Signed(word(args, 3).Bytes()).Int64()),
		},
		ZeroForOne: word(args, 5) != common.Hash{}, Amount: Signed(word(args, 6).Bytes()), PriceLimit: word(args, 7).Big(),
		PoolIn: new(big.Int), PoolOut: new(big.Int), In: new(big.Int), Out: new(big.Int), Sandwich: new(big.Int),
	}
	if offset := word(args, 8).Big(); offset.Cmp(big.NewInt(int64(len(args)-common.HashLength))) <= 0 {
		tail := args[offset.Int64():]
		if size, data := word(tail, 0).Big(), tail[common.HashLength:]; size.Cmp(big.NewInt(int64(len(data)))) <= 0 {
			s.HookData = slices.Clone(data[:size.Int64()])
		}
	}
	return s
}

// Wallet returns an address that nobody holds the key of, or can know without the seed.
func Wallet(seed ...[]byte) common.Address {
	return common.BytesToAddress(crypto.Keccak256(seed...))
}
