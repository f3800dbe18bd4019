package evm_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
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

	var unsupported *evm.UnsupportedError
	_, err = s.Call(t.Context(), ask("isTopLevelCall()"))
	assert.ErrorAs(t, err, &unsupported)
	const deploys30KB = "\x61\x75\x30\x5f\xf3" // PUSH2 30000, PUSH0, RETURN
	_, err = s.Call(t.Context(), evm.Tx{Data: []byte(deploys30KB)})
	assert.ErrorAs(t, err, &unsupported, "the chain allows it, and go-ethereum does not")

	s.Block.Number++
	_, err = s.CallOnNode(t.Context(), ask("arbBlockNumber()"))
	assert.ErrorIs(t, err, evm.ErrNodeCannot)
}
