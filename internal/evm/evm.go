// Package evm runs contracts of ours inside eth_call, so that one call reads
// what would otherwise take hundreds. Nothing is ever deployed for good.
package evm

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

//go:generate go run ../testkit/devnet/solc -creation -out deployless.bin Deployless.sol:Deployless

//go:embed deployless.bin
var deploylessCode []byte

const (
	maxCodeSize     = 24_576 // EIP-170
	maxInitCodeSize = 49_152 // EIP-3860
	// maxCallGas is the most that the chain's public endpoints give one eth_call.
	maxCallGas = 50_000_000
)

// ErrTooLarge is wrapped by the error for an input above [MaxInput].
var ErrTooLarge = errors.New("too large for an endpoint without state overrides")

// home is where a lens runs unless it is told otherwise. Nobody has its key.
var home = common.BytesToAddress([]byte("hookline lens"))

// Env is what a lens, and whatever it calls, can see of the transaction.
type Env struct {
	// From is tx.origin. It must afford Value, and the gas if GasPrice is set.
	From common.Address
	// Gas is what the lens gets, roughly. Zero is the endpoint's maximum.
	Gas             uint64
	GasPrice, Value *big.Int

	// At is the address to run at, in place of any code there. Without state
	// overrides it is ignored, and the lens runs at a new address.
	At common.Address
	// Overrides change other accounts. Without state overrides they are ignored.
	Overrides map[common.Address]chain.Override
}

// Job is one run of a lens, to be sent in a batch with other calls.
type Job struct {
	// Call goes to [chain.Client.Batch].
	Call *chain.Call

	deployless bool
	output     []byte
}

// MaxInput returns the longest input with which the code runs on any endpoint.
func MaxInput(code []byte) int {
	const framing = 6 * 32 // two offsets, two lengths and the padding of both arguments
	return maxInitCodeSize - len(deploylessCode) - len(code) - framing
}

// Prepare builds a call of the runtime code with the input.
func Prepare(features chain.Features, code, input []byte, block uint64, env Env) (*Job, error) {
	job := &Job{deployless: !features.StateOverrides}
	m := chain.Message{From: env.From, Gas: env.Gas, GasPrice: env.GasPrice, Value: env.Value}
	if job.deployless {
		data, err := deployless(code, input)
		if err != nil {
			return nil, err
		}
		m.Data = data
		if m.Gas != 0 {
			m.Gas = min(m.Gas+deploymentGas(code), max(m.Gas, maxCallGas))
		}
	} else {
		m.To, m.Overrides = overridden(code, env)
		m.Data = input
	}
	job.Call = chain.EthCall(m, block, &job.output)
	return job, nil
}

func overridden(code []byte, env Env) (*common.Address, map[common.Address]chain.Override) {
	at := env.At
	if at == (common.Address{}) {
		at = home
	}
	overrides := map[common.Address]chain.Override{}
	maps.Copy(overrides, env.Overrides)
	account := overrides[at]
	account.Code = code
	overrides[at] = account
	return &at, overrides
}

func deployless(code, input []byte) ([]byte, error) {
	if len(code) > maxCodeSize || len(input) > MaxInput(code) {
		return nil, fmt.Errorf("a lens of %d bytes with %d bytes of input is %w", len(code), len(input), ErrTooLarge)
	}
	bytesArgument := abi.Argument{Type: abi.Type{T: abi.BytesTy}}
	arguments, err := abi.Arguments{bytesArgument, bytesArgument}.Pack(code, input)
	return slices.Concat(deploylessCode, arguments), err
}

// deploymentGas covers two creations, and 200 gas to store and 20 to send each byte.
func deploymentGas(code []byte) uint64 { return 100_000 + 220*uint64(len(code)) }

// Result returns what the lens returned, once the batch has been answered.
func (j *Job) Result() ([]byte, error) {
	answer, err := j.output, j.Call.Err
	if !j.deployless {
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
