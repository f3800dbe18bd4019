package evm_test

import (
	"bytes"
	"math/big"
	"os"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

type fixture struct {
	*devnet.Chain
	overrides bool
	client    *chain.Client
	code      []byte
	callee    common.Address
}

func (f fixture) node(t *testing.T) *evm.Node {
	node, err := evm.NewNode(t.Context(), f.client)
	require.NoError(t, err)
	return node
}

func (f fixture) run(t *testing.T, input []byte, env evm.Env) (output []byte, err error) {
	err = f.node(t).Run(t.Context(), chain.Latest, []evm.Task{{Code: f.code, Input: input, Env: env, Finish: func(out []byte) ([]evm.Task, error) {
		output = out
		return nil, nil
	}}})
	return output, err
}

func onBothKindsOfEndpoint(t *testing.T, test func(*testing.T, fixture)) {
	artifact, err := devnet.Compile(t.Context(), "testdata/Callee.sol:Callee")
	require.NoError(t, err)
	for name, overrides := range map[string]bool{"overrides": true, "deployless": false} {
		t.Run(name, func(t *testing.T) {
			c := devnettest.Isolated(t, devnet.Options{Bare: true})
			callee, err := c.Deploy(t.Context(), common.Address{}, artifact)
			require.NoError(t, err)
			proxy := fakechain.NewProxy(c.URL, fakechain.Faults{IgnoreOverrides: !overrides})
			client, err := chain.NewClient(c.Profile, chain.Options{Transport: proxy})
			require.NoError(t, err)
			features, err := client.Features(t.Context())
			require.NoError(t, err)
			require.Equal(t, overrides, features.StateOverrides)
			test(t, fixture{c, overrides, client, artifact.Runtime, callee})
		})
	}
}

func TestRunReturnsAnyOutput(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		for _, size := range []int{0, 1, 24_575, 24_576, 200_000} {
			out, err := f.run(t, devnet.Calldata("flood(uint256)", size), evm.Env{})
			require.NoError(t, err, size)
			assert.True(t, bytes.Equal(append([]byte{0xef}, make([]byte, size)...)[:size], out), size)
		}
		out, err := f.run(t, devnet.Calldata("callBack()"), evm.Env{})
		require.NoError(t, err)
		assert.Equal(t, common.LeftPadBytes([]byte{7}, 32), out)
	})
}

func TestRunReportsAFailedLens(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		var revert *chain.RevertError
		_, err := f.run(t, devnet.Calldata("refuse()"), evm.Env{})
		require.ErrorAs(t, err, &revert)
		assert.Equal(t, "refused", revert.Reason())
		_, err = f.run(t, devnet.Calldata("burn()"), evm.Env{})
		assert.ErrorAs(t, err, &revert)
	})
}

func TestRunSetsTheEnvironment(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		env := evm.Env{
			From: f.Wallets[0].Address, Gas: 1_000_000, GasPrice: big.NewInt(5e9), Value: big.NewInt(3),
			At: f.Profile.Contracts.UniversalRouter.Address,
		}
		out, err := f.run(t, devnet.Calldata("surroundings()"), env)
		require.NoError(t, err)
		assert.Equal(t, devnet.Calldata("", env.From, env.GasPrice, env.Value)[4:], out[:96])
		assert.InEpsilon(t, env.Gas, new(big.Int).SetBytes(out[96:128]).Uint64(), 0.05)
		assert.Equal(t, f.overrides, common.BytesToAddress(out[128:]) == env.At)
	})
}

func TestInputLimit(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		input := make([]byte, f.node(t).MaxInput(f.code))
		copy(input, devnet.Calldata("echo(uint256)", 1))
		_, err := f.run(t, input, evm.Env{})
		require.NoError(t, err)
		_, err = f.run(t, append(input, 0), evm.Env{})
		assert.ErrorIs(t, err, evm.ErrTooLarge)
	})
}

func TestReadAllReadsSlotsAndCallsAsAnyAccount(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		require.NoError(t, f.Transact(t.Context(), f.callee, "write()"))
		usdg, sender := f.Tokens["USDG"].Address, devnet.Calldata("sender()")
		replies, _, err := evm.ReadAll(t.Context(), f.client, chain.Latest, []evm.Read{
			{To: f.callee, Slot: &common.Hash{}},
			{To: common.Address{19: 0x64}, Slot: &common.Hash{}},
			{To: f.callee, From: usdg, Data: sender},
			{To: f.callee, From: f.callee, Data: sender},
			{To: f.callee, From: usdg, Data: devnet.Calldata("refuse()")},
			{To: f.callee},
		})
		require.NoError(t, err)
		assert.Equal(t, []evm.Reply{
			{OK: true, Data: word(1)},
			{OK: true, Data: word(0)},
			{OK: true, Data: common.LeftPadBytes(usdg[:], 32)},
			{OK: true, Data: common.LeftPadBytes(f.callee[:], 32)},
			{Data: devnet.Calldata("Error(string)", "refused")},
			{Data: []byte{}, Codehash: crypto.Keccak256Hash(f.code), CodeSize: len(f.code)},
		}, replies)
	})
}

func echoes(callee common.Address, n int) (reads []evm.Read) {
	for i := range n {
		reads = append(reads, evm.Read{To: callee, Data: devnet.Calldata("echo(uint256)", i)})
	}
	return reads
}

func TestReadAllTakesOneRoundTrip(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		before := f.client.Stats()[0].Requests
		var header chain.Header
		replies, block, err := evm.ReadAll(t.Context(), f.client, chain.Latest, echoes(f.callee, 1000), chain.HeaderAt(chain.Latest, &header))
		require.NoError(t, err)
		assert.Equal(t, before+1, f.client.Stats()[0].Requests)
		assert.Equal(t, header.Number, block)
		require.Len(t, replies, 1000)
		for i, reply := range replies {
			require.EqualValues(t, i, reply.Uint().Int64())
		}
	})
}

func TestABadCalleeCostsOnlyItself(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		// Together these need several times the gas of one call, and the room of a deployless one.
		reads := slices.Repeat([]evm.Read{
			{To: f.callee, Data: devnet.Calldata("burn()"), Gas: 2_000_000},
			{To: f.callee, Data: devnet.Calldata("flood(uint256)", 150_000)},
			{To: f.callee, Data: devnet.Calldata("refuse()")},
			{To: f.callee, Data: devnet.Calldata("write()")},
			{To: f.Wallets[0].Address, Data: devnet.Calldata("echo(uint256)", 1)},
			{To: f.callee},
			{To: f.callee, Data: devnet.Calldata("echo(uint256)", 42)},
		}, 80)
		replies, _, err := evm.ReadAll(t.Context(), f.client, chain.Latest, reads)
		require.NoError(t, err)
		hash, size, none := crypto.Keccak256Hash(f.code), len(f.code), []byte{}
		for got := range slices.Chunk(replies, 7) {
			require.Equal(t, []evm.Reply{
				{Data: none, Codehash: hash, CodeSize: size},
				{OK: true, Data: common.RightPadBytes([]byte{0xef}, evm.DefaultMaxReply), Codehash: hash, CodeSize: size},
				{Data: devnet.Calldata("Error(string)", "refused"), Codehash: hash, CodeSize: size},
				{Data: none, Codehash: hash, CodeSize: size},
				{Data: none},
				{Data: none, Codehash: hash, CodeSize: size},
				{OK: true, Data: common.LeftPadBytes([]byte{42}, 32), Codehash: hash, CodeSize: size},
			}, got)
		}
	})
}

func TestReadAllAtAnOlderBlock(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		usdg, holder := f.Tokens["USDG"].Address, f.Wallets[0].Address
		reads := []evm.Read{{To: usdg, Data: devnet.Calldata("balanceOf(address)", holder)}}
		before, block, err := evm.ReadAll(t.Context(), f.client, chain.Latest, reads)
		require.NoError(t, err)
		require.NoError(t, f.Mint(t.Context(), usdg, holder, common.Big1))
		again, at, err := evm.ReadAll(t.Context(), f.client, block, reads)
		require.NoError(t, err)
		assert.Equal(t, block, at)
		assert.Equal(t, before, again)
	})
}

func TestBlockNumberComesFromArbSys(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		const returns150Million = "0x6308f0d1805f5260205ff3"
		require.NoError(t, f.RPC(t.Context(), nil, "anvil_setCode", common.Address{19: 0x64}, returns150Million))
		_, block, err := evm.ReadAll(t.Context(), f.client, chain.Latest, nil)
		require.NoError(t, err)
		assert.EqualValues(t, 150_000_000, block)
	})
}

func TestEmbeddedCodeMatchesItsSource(t *testing.T) {
	for file, source := range map[string]string{
		"reader.bin": "Reader.sol:Reader", "deployless.bin": "Deployless.sol:Deployless",
		"fetcher.bin": "Fetcher.sol:Fetcher", "slotreader.bin": "Fetcher.sol:SlotReader", "forwarder.bin": "Reader.sol:Forwarder",
	} {
		artifact, err := devnet.Compile(t.Context(), source)
		require.NoError(t, err)
		want := artifact.Runtime
		if file == "deployless.bin" {
			want = artifact.Creation
		}
		got, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, want, got, "run go generate")
	}
}
