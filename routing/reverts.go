package routing

import (
	"fmt"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// Two errors that carry another inside them.
const (
	executionFailed = "ExecutionFailed(uint256,bytes)"
	wrappedError    = "WrappedError(address,bytes4,bytes,bytes)"
)

// knownErrors maps selectors to the errors of the Universal Router, Permit2 and the PoolManager that a swap can meet.
var knownErrors = sync.OnceValue(func() map[[4]byte]string {
	known := map[[4]byte]string{}
	for _, signature := range []string{
		executionFailed, wrappedError,
		"TransactionDeadlinePassed()", "InsufficientToken()", "InsufficientETH()", "InsufficientBalance()",
		"InvalidCommandType(uint256)", "LengthMismatch()", "SliceOutOfBounds()",
		"V3TooLittleReceived()", "V3TooMuchRequested()", "V3InvalidAmountOut()", "V3InvalidSwap()",
		"V4TooLittleReceived(uint256,uint256)", "V4TooMuchRequested(uint256,uint256)", "V4ExactOutputUnfilled(uint256,uint256)",
		"DeltaNotPositive(address)", "DeltaNotNegative(address)",
		"AllowanceExpired(uint256)", "InsufficientAllowance(uint256)",
		"CurrencyNotSettled()", "PoolNotInitialized()", "SwapAmountCannotBeZero()", "PriceLimitAlreadyExceeded(uint160,uint160)",
	} {
		known[[4]byte(crypto.Keccak256([]byte(signature)))] = signature
	}
	return known
})

// revertReason names a revert, looking through the layers that the router and the PoolManager put around it.
func revertReason(revert *chain.RevertError) string {
	const maxLayers = 4
	inner, prefix := *revert, ""
	for range maxLayers {
		if len(inner.Data) < 4 {
			break
		}
		signature, known := knownErrors()[[4]byte(inner.Data)]
		if !known {
			break
		}
		if signature != executionFailed && signature != wrappedError {
			name, _, _ := strings.Cut(signature, "(")
			return prefix + name
		}
		source, data, ok := unwrap(signature, inner.Data[4:])
		if !ok {
			break
		}
		if signature == wrappedError {
			prefix = fmt.Sprintf("%s reverted: ", text.Hex(source))
		}
		inner = chain.RevertError{Data: data, Message: "no reason given"}
	}
	return prefix + inner.Reason()
}

// unwrap reads the first argument of a wrapping error as an address, and its first bytes argument.
func unwrap(signature string, arguments []byte) (source common.Address, data []byte, ok bool) {
	word := abi.Argument{Type: abi.Type{T: abi.AddressTy}}
	layout := abi.Arguments{word, {Type: abi.Type{T: abi.BytesTy}}}
	if signature == wrappedError {
		layout = append(abi.Arguments{word}, layout...)
	}
	values, err := layout.Unpack(arguments)
	if err != nil {
		return source, nil, false
	}
	source, _ = values[0].(common.Address)
	data, ok = values[len(values)-1].([]byte)
	return source, data, ok
}
