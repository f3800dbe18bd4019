package devnet_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

func TestPublishedContractsHaveTheirMainnetCodehashes(t *testing.T) {
	c, mainnet := devnettest.Shared(t, bare), chain.Robinhood().Contracts
	for _, want := range []chain.Contract{mainnet.PoolManager, mainnet.StateView, mainnet.V4Quoter, mainnet.V3Factory, mainnet.V3Quoter} {
		code, err := c.Eth.CodeAt(t.Context(), want.Address, nil)
		require.NoError(t, err)
		assert.Equal(t, want.Codehash, crypto.Keccak256Hash(code), want.Address)
	}
}

func TestProfileDescribesThisChainAndNamesNoOtherHost(t *testing.T) {
	c := devnettest.Shared(t, bare)
	path := devnettest.ProfileFile(t, c)
	profile, err := chain.LoadProfile(path)
	require.NoError(t, err)
	for key, contract := range profile.Contracts.All() {
		code, err := c.Eth.CodeAt(t.Context(), contract.Address, nil)
		require.NoError(t, err)
		assert.NotEmpty(t, code, key)
		if contract.Codehash != (common.Hash{}) {
			assert.Equal(t, crypto.Keccak256Hash(code), contract.Codehash, key)
		}
	}
	id, err := c.Eth.ChainID(t.Context())
	require.NoError(t, err)
	assert.Equal(t, profile.ChainID, id.Uint64())

	file, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.Count(string(file), "://"), strings.Count(string(file), "http://127.0.0.1:"))
}

func TestGasStaysCheapButNeverFree(t *testing.T) {
	c := devnettest.Isolated(t, bare)
	require.NoError(t, c.Mine(t.Context(), 20))
	head, err := c.Head(t.Context())
	require.NoError(t, err)
	price, err := c.Eth.SuggestGasPrice(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, devnet.BaseFee, head.BaseFee.Int64())
	assert.EqualValues(t, devnet.BaseFee, price.Int64())
	assert.Equal(t, head.Number, word(call(t, c, common.HexToAddress("0x64"), "arbBlockNumber()"), 0))
}

func TestCallsHaveFiftyMillionGas(t *testing.T) {
	c := devnettest.Shared(t, bare)
	returnGasLeft := common.FromHex("5a5f5260205ff3")
	client, err := ethclient.Dial(c.URL)
	require.NoError(t, err)
	defer client.Close()
	for gas, want := range map[uint64]int{0: 50e6, 1e6: 1e6, 100e6: 50e6} {
		out, err := client.CallContract(t.Context(), ethereum.CallMsg{Data: returnGasLeft, Gas: gas}, nil)
		require.NoError(t, err)
		assert.InDelta(t, want, float(word(out, 0)), 100_000)
	}
}

func TestWalletKeysSign(t *testing.T) {
	c := devnettest.Isolated(t, bare)
	key, err := crypto.HexToECDSA(strings.TrimPrefix(c.Wallets[1].KeyHex(), "0x"))
	require.NoError(t, err)
	price, err := c.Eth.SuggestGasPrice(t.Context())
	require.NoError(t, err)
	to, eth := common.Address{1}, c.Tokens["ETH"]
	tx := types.MustSignNewTx(key, types.NewEIP155Signer(word(pack(c.Profile.ChainID), 0)),
		&types.LegacyTx{To: &to, Value: eth.Amount(1), Gas: 21_000, GasPrice: price})
	require.NoError(t, c.Eth.SendTransaction(t.Context(), tx))
	require.Eventually(t, func() bool { return balance(t, c, eth, to).Cmp(eth.Amount(1)) == 0 }, time.Minute, 10*time.Millisecond)
}

func TestRevertUndoesBlocksAndTime(t *testing.T) {
	c, ctx := devnettest.Isolated(t, bare), t.Context()
	usdg, account := c.Tokens["USDG"], common.Address{1}
	before, err := c.Head(ctx)
	require.NoError(t, err)
	snapshot, err := c.Snapshot(ctx)
	require.NoError(t, err)

	require.NoError(t, c.Mint(ctx, usdg.Address, account, usdg.Amount(0.1)))
	assert.Equal(t, "100000", balance(t, c, usdg, account).String())
	require.NoError(t, c.Advance(ctx, 48*time.Hour))
	later, err := c.Head(ctx)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, later.Time, before.Time+48*3600)

	require.NoError(t, c.Revert(ctx, snapshot))
	require.NoError(t, c.Mine(ctx, 1))
	after, err := c.Head(ctx)
	require.NoError(t, err)
	assert.Equal(t, before.Hash(), after.ParentHash)
	assert.Less(t, after.Time, before.Time+3600)
	assert.Zero(t, balance(t, c, usdg, account).Sign())
	assert.ErrorContains(t, c.Revert(ctx, snapshot), "already used")
}

func TestAFailedTransactionGivesItsReceiptAndReason(t *testing.T) {
	c := devnettest.Isolated(t, bare)
	usdg := c.Tokens["USDG"]
	receipt, err := c.Send(t.Context(), devnet.Tx{
		From: c.Wallets[0].Address, To: usdg.Address, Data: devnet.Calldata("transfer(address,uint256)", common.Address{1}, usdg.Amount(1e12)),
	})
	require.ErrorIs(t, err, devnet.ErrReverted)
	assert.ErrorContains(t, err, "insufficient balance")
	assert.Equal(t, types.ReceiptStatusFailed, receipt.Status)
}

func TestStartStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := devnet.Start(ctx, bare)
	assert.ErrorIs(t, err, context.Canceled)
}
