package evm

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/params"

	"github.com/hookline/hookline/chain"
)

//go:generate go run ../testkit/devnet/solc -creation -out deployless.bin Deployless.sol:Deployless

//go:embed deployless.bin
var deploylessCode []byte

const (
	// MaxCallGas is the most that the chain's public endpoints give one eth_call.
	MaxCallGas = 50_000_000
	// maxCallData is 512 KB as hex, half of what the strictest providers take in a request.
	maxCallData = 256 << 10
)

// ErrTooLarge is wrapped by the error for an input above [Node.MaxInput].
var ErrTooLarge = errors.New("too large for the endpoint")

// home is where a lens runs unless it is told otherwise. Nobody has its key.
var home = common.BytesToAddress([]byte("hookline lens"))

// MaxInput returns the longest input with which the code runs.
func (n *Node) MaxInput(code []byte) int {
	if n.overrides {
		return maxCallData
	}
	const framing = 6 * 32 // two offsets, two lengths and the padding of both arguments
	return params.MaxInitCodeSize - len(deploylessCode) - len(code) - framing
}

// maxOutput is how long an output may be. Creation code returns one byte besides.
func (n *Node) maxOutput() int {
	if n.overrides {
		return 512 << 10
	}
	return params.MaxCodeSize - 1
}

// lensCall is the eth_call that runs a lens: put at an address by an override,
// or else deployed and called by Deployless.sol.
type lensCall struct {
	*chain.Call

	deployless bool
	output     []byte
}

func (n *Node) prepare(code, input []byte, block uint64, env Env) (*lensCall, error) {
	if len(code) > params.MaxCodeSize || len(input) > n.MaxInput(code) {
		return nil, fmt.Errorf("a lens of %d bytes with %d bytes of input is %w", len(code), len(input), ErrTooLarge)
	}
	at := cmp.Or(env.At, home)
	m := chain.Message{From: env.From, To: &at, Data: input, Gas: env.Gas, GasPrice: env.GasPrice, Value: env.Value, Overrides: env.Overrides}
	call := &lensCall{deployless: !n.Override(&m.Overrides, at, chain.Override{Code: code})}
	if call.deployless {
		bytesArgument := abi.Argument{Type: abi.Type{T: abi.BytesTy}}
		arguments, err := abi.Arguments{bytesArgument, bytesArgument}.Pack(code, input)
		if err != nil {
			return nil, err
		}
		m.To, m.Data, m.Overrides = nil, slices.Concat(deploylessCode, arguments), nil
		if m.Gas != 0 {
			m.Gas = min(m.Gas+deploymentGas(code), max(m.Gas, MaxCallGas))
		}
	}
	call.Call = chain.EthCall(m, block, &call.output)
	return call, nil
}

// deploymentGas covers two creations, and 200 gas to store and 20 to send each byte.
func deploymentGas(code []byte) uint64 { return 100_000 + 220*uint64(len(code)) }

// result returns what the lens returned, once the batch has been answered.
func (c *lensCall) result() ([]byte, error) {
	answer, err := c.output, c.Err
	if !c.deployless {
		return answer, err
	}
	if revert, ok := errors.AsType[*chain.RevertError](err); ok && len(revert.Data) > 0 {
		answer, err = revert.Data, nil // too long to be returned
	}
	switch {
	case err != nil:
		return nil, err
	case len(answer) == 0 || answer[0] > 1:
		return nil, errors.New("the endpoint has no state overrides, and does not run creation code in eth_call either")
	case answer[0] == 0:
		return nil, &chain.RevertError{Data: answer[1:], Message: "execution reverted"}
	}
	return answer[1:], nil
}

// arbOSState is the account that holds the state of ArbOS.
var arbOSState = common.HexToAddress("0xA4B05FffffFffFFFFfFFfffFfffFFfffFfFfFFFf")

// canReplace reports whether a lens's call may put other code at an address.
// Precompiles live at the low ones.
func (n *Node) canReplace(address common.Address) bool {
	return n.overrides && address != home && address != arbOSState && !isLow(address)
}

func isLow(address common.Address) bool { return [16]byte(address[:]) == [16]byte{} }
