package evm_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

// The expected values follow Nitro's source: no test can run Nitro itself.
func TestRunsFollowNitroWhenTheHeaderIsNitros(t *testing.T) {
	c := devnettest.Shared(t, devnet.Options{Bare: true})
	client := fakechain.Connect(c.Profile, chain.Options{}, fakechain.Rewrite(fakechain.NewProxy(c.URL, fakechain.Faults{}), fakechain.AsNitro))
	s, err := evm.NewMachine(client).At(t.Context(), chain.Latest)
	require.NoError(t, err)
	require.True(t, s.Nitro())
	head, arbSys := s.Header(), common.Address{19: 0x64}
	ask := func(signature string, args ...any) evm.Tx {
		return evm.Tx{To: &arbSys, Data: devnet.Calldata(signature, args...)}
	}
	run := func(tx evm.Tx) evm.Result {
		result, err := s.Call(t.Context(), tx)
		require.NoError(t, err)
		return result
	}

	assert.Equal(t, word(fakechain.ParentChainHeight), run(evm.Tx{Data: returning(vm.NUMBER)}).Output)
	assert.Equal(t, word(1), run(evm.Tx{Data: returning(vm.PREVRANDAO)}).Output)
	assert.Equal(t, word(head.BaseFee.Int64()), run(evm.Tx{From: c.Owner.Address, GasPrice: big.NewInt(9e9), Data: returning(vm.GASPRICE)}).Output)
	assert.Equal(t, word(4663), run(ask("arbChainID()")).Output)
	assert.Equal(t, word(55+fakechain.ArbOSVersion), run(ask("arbOSVersion()")).Output)
	assert.Equal(t, head.ParentHash.Bytes(), run(ask("arbBlockHash(uint256)", head.Number-1)).Output)
	assert.Equal(t, devnet.Calldata("InvalidBlockNumber(uint256,uint256)", head.Number, head.Number), run(ask("arbBlockHash(uint256)", head.Number)).Revert.Data)
	height := run(ask("arbBlockNumber()"))
	assert.Equal(t, word(int64(head.Number)), height.Output)
	assert.EqualValues(t, 21_000+4*16+803, height.GasUsed)

	for name, tx := range map[string]evm.Tx{
		"another function":   ask("isTopLevelCall()"),
		"another precompile": {To: &common.Address{19: 0x6c}},
		"a payment":          {From: c.Owner.Address, To: &arbSys, Data: devnet.Calldata("arbBlockNumber()"), Value: common.Big1},
		"the price of blobs": {Data: returning(vm.BLOBBASEFEE)},
		"the same, traced": {Data: returning(vm.BLOBBASEFEE), NewTracer: func() *tracing.Hooks {
			return &tracing.Hooks{OnOpcodeV2: func(uint64, byte, tracing.Gas, tracing.Gas, tracing.OpContext, []byte, int, error) {}}
		}},
		"30 KB of new code": {Data: []byte{byte(vm.PUSH2), 0x75, 0x30, byte(vm.PUSH0), byte(vm.RETURN)}},
	} {
		var unsupported *evm.UnsupportedError
		_, err = s.Call(t.Context(), tx)
		assert.ErrorAs(t, err, &unsupported, name)
	}

	s.Block.Number++
	_, err = s.CallOnNode(t.Context(), ask("arbBlockNumber()"))
	assert.ErrorIs(t, err, evm.ErrNodeCannot)
}
