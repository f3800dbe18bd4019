// Package onchain asks the chain about pools, in as few round trips as it can. Its
// three contracts run inside eth_call and are never deployed.
package onchain

import (
	"bytes"
	"embed"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

//go:generate go run ../../../internal/testkit/devnet/solc -out reader.bin -abi reader.abi.json PoolReader.sol:PoolReader
//go:generate go run ../../../internal/testkit/devnet/solc -out trial.bin -abi trial.abi.json Trial.sol:Trial
//go:generate go run ../../../internal/testkit/devnet/solc -out wallet.bin -abi wallet.abi.json Wallet.sol:Wallet

//go:embed *.bin *.abi.json
var artifacts embed.FS

var reader, trial, wallet = load("reader"), load("trial"), load("wallet")

// callGas leaves room under the 50M that public endpoints allow one eth_call.
const callGas = 45_000_000

type contract struct {
	abi.ABI
	code []byte
}

// load panics on an embedded file that is missing or broken, which any test would show.
func load(name string) contract {
	description, err := artifacts.ReadFile(name + ".abi.json")
	must(err)
	c := contract{}
	c.ABI, err = abi.JSON(bytes.NewReader(description))
	must(err)
	c.code, err = artifacts.ReadFile(name + ".bin")
	must(err)
	return c
}

// input panics if the arguments do not fit the method, which is a fault of this package alone.
func (c contract) input(method string, arguments ...any) []byte {
	data, err := c.Pack(method, arguments...)
	must(err)
	return data
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// decode reads the single result of a method.
func decode[T any](c contract, method string, output []byte) (result T, err error) {
	values, err := c.Unpack(method, output)
	if err != nil {
		return result, fmt.Errorf("the endpoint's answer is malformed: %w", err)
	}
	return *abi.ConvertType(values[0], new(T)).(*T), nil
}

// Session is a series of calls at one block.
type Session struct {
	Block, Time uint64
	// GasPrice is what a transaction sent now could expect to pay, in wei.
	GasPrice *big.Int
	// DollarDecimals are USDG's decimals.
	DollarDecimals int
	// Reserve is the PoolManager's balance of the sold token.
	Reserve *big.Int

	node      *evm.Node
	contracts *chain.Contracts
	env       evm.Env // of the calls that hooks see
	loan      common.Address
}

// actAs makes later calls look like a transaction from the first account, which is given
// ETH for the gas if it lacks it. Where it cannot be, the origin is the first account that
// affords the gas.
func (s *Session) actAs(accounts []common.Address, balances []*big.Int) {
	s.env = evm.Env{From: accounts[0], Gas: callGas, At: s.contracts.UniversalRouter.Address}
	cost := gasBudget(s.GasPrice)
	for i, account := range accounts {
		if balances[i].Cmp(cost) >= 0 || s.node.Override(&s.env.Overrides, account, chain.Override{Balance: cost}) {
			s.env.From, s.env.GasPrice = account, s.GasPrice
			return
		}
	}
}

// gasBudget pays for any call at a gas price.
func gasBudget(price *big.Int) *big.Int { return new(big.Int).Mul(price, big.NewInt(2*callGas)) }

// Lend starts later trials with the origin's balance of a token in the PoolManager, as a real
// trade pays before it swaps. A hook that takes its input from there needs that. It has no
// effect without state overrides.
func (s *Session) Lend(token common.Address) {
	if s.node.Override(&s.env.Overrides, s.env.From, chain.Override{Code: wallet.code}) {
		s.loan = token
	}
}
