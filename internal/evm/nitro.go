package evm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
)

// UnsupportedError says that a run reached something that only the node can
// run. See [State.CallOnNode].
type UnsupportedError struct {
	Address common.Address
	// What completes "Address is", as "a Stylus program" does.
	What string
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s is %s, which only the node can run", e.Address, e.What)
}

// unsupported tells code that is not the EVM's. Nitro shows one INVALID as a precompile's code.
func unsupported(address common.Address, code []byte) error {
	switch {
	case bytes.HasPrefix(code, []byte{0xef, 0xf0}):
		return &UnsupportedError{address, "a Stylus program"}
	case len(code) == 1 && vm.OpCode(code[0]) == vm.INVALID && isLow(address):
		return &UnsupportedError{address, "a precompile"}
	}
	return nil
}

const (
	// hashesKept is how far back BLOCKHASH and arbBlockHash see.
	hashesKept = 256
	// arbOSOpenGas is what a precompile pays to read the version of ArbOS.
	arbOSOpenGas = 800
	// arbOSVersionOffset counts the versions that came before Nitro.
	arbOSVersionOffset = 55
)

var (
	arbSysAddress = common.Address{19: 0x64}
	// arbOSPrecompiles are the others. Any that a later ArbOS adds is known by its code.
	arbOSPrecompiles = []common.Address{
		{19: 0x65}, {19: 0x66}, {19: 0x67}, {19: 0x68}, {19: 0x69}, {19: 0x6b}, {19: 0x6c}, {19: 0x6d}, {19: 0x6e},
		{19: 0x6f}, {19: 0x70}, {19: 0x71}, {19: 0x72}, {19: 0x73}, {19: 0x74}, {19: 0xff}, {17: 0x0a, 0x4b, 0x05},
	}

	arbBlockNumber     = selector("arbBlockNumber()")
	arbBlockHash       = selector("arbBlockHash(uint256)")
	arbChainID         = selector("arbChainID()")
	arbOSVersion       = selector("arbOSVersion()")
	invalidBlockNumber = selector("InvalidBlockNumber(uint256,uint256)")
)

func selector(signature string) string { return string(crypto.Keccak256([]byte(signature))[:4]) }

// installPrecompiles adds ArbSys on Nitro, and returns the precompiles' addresses.
func (db *stateDB) installPrecompiles() []common.Address {
	rules := db.evm.GetRules()
	if !db.state.Nitro() {
		return vm.ActivePrecompiles(rules)
	}
	all := vm.ActivePrecompiledContracts(rules)
	all[arbSysAddress] = arbSys{db}
	if p256 := (common.Address{18: 1}); all[p256] == nil {
		all[p256] = vm.PrecompiledContractsP256Verify[p256] // Nitro had it before Osaka
	}
	db.evm.SetPrecompiles(all)
	return slices.AppendSeq(slices.Clone(arbOSPrecompiles), maps.Keys(all))
}

// arbSys is the part of Nitro's ArbSys that tells of the chain and its blocks.
type arbSys struct{ db *stateDB }

func (arbSys) Name() string { return "ArbSys" }

// RequiredGas covers copying the arguments and a result of one word.
func (arbSys) RequiredGas(input []byte) uint64 {
	return arbOSOpenGas + params.CopyGas*uint64((max(len(input)-4, 0)+31)/32+1)
}

func (a arbSys) Run(input []byte) ([]byte, error) {
	state := a.db.state
	height, method := state.Block.Height, string(input[:min(len(input), 4)])
	switch {
	case method == arbBlockNumber:
		return toWord(height).Bytes(), nil
	case method == arbChainID:
		return common.BigToHash(state.base.config.ChainID).Bytes(), nil
	case method == arbOSVersion:
		return toWord(arbOSVersionOffset + state.base.header.arbOSVersion()).Bytes(), nil
	case method == arbBlockHash && len(input) >= 4+common.HashLength:
		asked := common.Hash(input[4:])
		if number := fromWord(asked); asked == toWord(number) && number < height && height-number <= hashesKept {
			return a.db.blockHash(arbBlockHashKind, number).Bytes(), nil
		}
		return slices.Concat([]byte(invalidBlockNumber), asked[:], toWord(height).Bytes()), vm.ErrExecutionReverted
	}
	a.db.fail(&UnsupportedError{arbSysAddress, fmt.Sprintf("a precompile asked for its function %#x", method)})
	return nil, vm.ErrExecutionReverted
}

// hooks returns the run's tracer. On Nitro it also stops a run where go-ethereum
// would go another way than the chain, which a contract could use to tell them apart.
func (db *stateDB) hooks() *tracing.Hooks {
	if !db.state.Nitro() {
		return db.tracer
	}
	inner := *cmp.Or(db.tracer, &tracing.Hooks{})
	outer := inner
	outer.OnEnter = func(depth int, kind byte, from, to common.Address, input []byte, gas uint64, value *big.Int) {
		plain := vm.OpCode(kind) == vm.STATICCALL || vm.OpCode(kind) == vm.CALL && value.Sign() == 0
		if slices.Contains(arbOSPrecompiles, to) || to == arbSysAddress && !plain {
			db.fail(&UnsupportedError{to, "a precompile"})
		}
		if inner.OnEnter != nil {
			inner.OnEnter(depth, kind, from, to, input, gas, value)
		}
	}
	outer.OnOpcodeV2 = func(pc uint64, op byte, gas, cost tracing.Gas, scope tracing.OpContext, data []byte, depth int, err error) {
		if vm.OpCode(op) == vm.BLOBBASEFEE {
			db.fail(&UnsupportedError{scope.Address(), "reading the price of blobs"})
		}
		inner.EmitOpcode(pc, op, gas, cost, scope, data, depth, err)
	}
	outer.OnExit = func(depth int, output []byte, gasUsed uint64, err error, reverted bool) {
		// The interpreter passes on the second error only as text.
		if errors.Is(err, vm.ErrMaxCodeSizeExceeded) || err != nil && strings.Contains(err.Error(), vm.ErrMaxInitCodeSizeExceeded.Error()) {
			db.fail(&UnsupportedError{db.evm.Origin, "deploying more than 24 KB of code"})
		}
		if inner.OnExit != nil {
			inner.OnExit(depth, output, gasUsed, err, reverted)
		}
	}
	return &outer
}
