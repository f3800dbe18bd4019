package chain_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

// The fake chain shares our reading of JSON-RPC, so every call is also put to a real node.
func TestCallsOnARealNode(t *testing.T) {
	local := devnettest.Start(t, devnet.Options{})
	client, err := chain.NewClient(local.Profile, chain.Options{Timeout: 6 * realTime.Timeout})
	require.NoError(t, err)
	features, err := client.Features(t.Context())
	require.NoError(t, err)
	assert.Equal(t, chain.Features{StateOverrides: true, Batches: true}, features)

	poolManager := local.Profile.Contracts.PoolManager
	page, err := client.Logs(t.Context(), chain.Filter{Addresses: []common.Address{poolManager.Address}, Topics: [][]common.Hash{swaps.Topics[0], nil}}, 0, chain.Latest)
	require.NoError(t, err)
	require.NotEmpty(t, page.Logs)
	swap := page.Logs[0]

	var (
		header         chain.Header
		sender         common.Address
		code           []byte
		owner          common.Hash
		balance, price big.Int
		gas            uint64
	)
	calls := []*chain.Call{
		chain.HeaderAt(swap.Block, &header), chain.TransactionSender(swap.TxHash, &sender),
		chain.Code(poolManager.Address, page.To, &code), chain.StorageAt(poolManager.Address, common.Hash{}, page.To, &owner),
		chain.Balance(poolManager.Address, chain.Latest, &balance), chain.GasPrice(&price),
		chain.EstimateGas(chain.Message{To: &common.Address{0xee}}, chain.Latest, &gas),
	}
	require.NoError(t, client.Batch(t.Context(), calls...))
	for _, call := range calls {
		require.NoError(t, call.Err, call.Method)
	}
	assert.Equal(t, swap.BlockHash, header.Hash)
	assert.Equal(t, poolManager.Codehash, crypto.Keccak256Hash(code))
	assert.NotZero(t, sender)
	assert.Equal(t, []int{1, 1}, []int{balance.Sign(), price.Sign()})
	assert.EqualValues(t, 21_000, gas)

	for name, c := range map[string]struct {
		message chain.Message
		data    []byte
	}{
		"revert":         {chain.Message{Data: []byte{0x60, 4, 0x60, 0, 0xfd}}, make([]byte, 4)},
		"invalid opcode": {chain.Message{Data: []byte{0xfe}}, nil},
		"out of gas":     {chain.Message{Data: []byte{0x5b, 0x60, 0, 0x56}, Gas: 100_000}, nil},
		"no funds":       {chain.Message{From: common.Address{0xee}, To: &sender, Value: big.NewInt(1)}, nil},
	} {
		var revert *chain.RevertError
		require.ErrorAs(t, client.Do(t.Context(), chain.EthCall(c.message, chain.Latest, new([]byte))), &revert, name)
		assert.Equal(t, c.data, revert.Data, name)
	}
}
