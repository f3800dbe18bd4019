package evm_test

import (
	"context"
	"flag"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/uniswap"
)

var seeds = flag.Int("seeds", 4, "how many blocks of random transactions to compare with the node's")

func (f fixture) state(t *testing.T) *evm.State {
	s, err := evm.NewMachine(f.client).At(t.Context(), chain.Latest)
	require.NoError(t, err)
	return s
}

func (f fixture) deploy(t *testing.T, contract string) common.Address {
	artifact, err := devnet.Compile(t.Context(), "testdata/"+contract)
	require.NoError(t, err)
	address, err := f.Deploy(t.Context(), common.Address{}, artifact)
	require.NoError(t, err)
	return address
}

func (f fixture) setCode(t *testing.T, at common.Address, code []byte) *common.Address {
	require.NoError(t, f.RPC(t.Context(), nil, "anvil_setCode", at, hexutil.Bytes(code)))
	require.NoError(t, f.Mine(t.Context(), 1))
	return &at
}

func (f fixture) requests() uint64 { return f.client.Stats()[0].Requests }

// returning is code that returns the word which its argument leaves on the stack.
func returning(code ...vm.OpCode) (out []byte) {
	for _, op := range append(code, vm.PUSH0, vm.MSTORE, vm.PUSH1, 32, vm.PUSH0, vm.RETURN) {
		out = append(out, byte(op))
	}
	return out
}

func word(n int64) []byte { return common.BigToHash(big.NewInt(n)).Bytes() }

func TestBothBackEndsBehaveAlike(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		wallet, stranger := f.Wallets[0].Address, common.Address{0xaa}
		large := f.setCode(t, common.Address{0xbb}, append(returning(vm.CODESIZE), make([]byte, 96<<10-7)...))
		call := func(signature string, args ...any) evm.Tx {
			return evm.Tx{To: &f.callee, Data: devnet.Calldata(signature, args...)}
		}
		running := func(code ...vm.OpCode) func(*evm.State) {
			return func(s *evm.State) { s.SetCode(stranger, returning(code...)) }
		}
		cases := map[string]struct {
			change  func(*evm.State)
			tx      evm.Tx
			output  []byte
			reverts bool
		}{
			"a return":      {tx: call("callBack()"), output: word(7)},
			"a revert":      {tx: call("refuse()"), output: devnet.Calldata("Error(string)", "refused"), reverts: true},
			"no gas":        {tx: call("burn()"), reverts: true},
			"no funds":      {tx: evm.Tx{From: stranger, To: &wallet, Value: common.Big1}, reverts: true},
			"no code":       {tx: evm.Tx{To: &wallet, Data: []byte{1}}},
			"96 KB of code": {tx: evm.Tx{To: large}, output: word(96 << 10)},
			"creation code": {tx: evm.Tx{Data: returning(vm.CHAINID)}, output: word(4663)},
			"a set balance": {
				change: func(s *evm.State) { running(vm.SELFBALANCE)(s); s.SetBalance(stranger, big.NewInt(5)) },
				tx:     evm.Tx{To: &stranger}, output: word(5),
			},
			"a set slot": {
				change: func(s *evm.State) {
					running(vm.PUSH0, vm.SLOAD)(s)
					s.SetStorage(stranger, common.Hash{}, common.Hash{31: 6})
				},
				tx: evm.Tx{To: &stranger}, output: word(6),
			},
			"another time": {
				change: func(s *evm.State) { running(vm.TIMESTAMP)(s); s.Block.Time = 4e9 },
				tx:     evm.Tx{To: &stranger}, output: word(4e9),
			},
			"another block": {
				change: func(s *evm.State) { running(vm.NUMBER)(s); s.Block.Number, s.Block.Height = 1e6, 1e6 },
				tx:     evm.Tx{To: &stranger}, output: word(1e6),
			},
			"other fees": {
				change: func(s *evm.State) { running(vm.BASEFEE, vm.GASPRICE, vm.ADD)(s); s.Block.BaseFee = big.NewInt(3e9) },
				tx:     evm.Tx{From: wallet, To: &stranger, GasPrice: big.NewInt(4e9)}, output: word(7e9),
			},
			"another coinbase and randomness": {
				change: func(s *evm.State) {
					running(vm.COINBASE, vm.PREVRANDAO, vm.ADD)(s)
					s.Block.Coinbase, s.Block.Random = common.Address{19: 200}, common.Hash{31: 2}
				},
				tx: evm.Tx{To: &stranger}, output: word(202),
			},
		}
		base := f.state(t)
		for name, c := range cases {
			s := base.Fork()
			if c.change != nil {
				c.change(s)
			}
			for backEnd, run := range map[string]func(context.Context, evm.Tx) (evm.Result, error){"local": s.Call, "node": s.CallOnNode} {
				got, err := run(t.Context(), c.tx)
				if backEnd == "node" && c.change != nil && !f.overrides {
					assert.ErrorIs(t, err, evm.ErrNodeCannot, name)
					continue
				}
				require.NoError(t, err, "%s, %s", name, backEnd)
				assert.Equal(t, c.reverts, got.Revert != nil, "%s, %s: %v", name, backEnd, got.Revert)
				assert.Equal(t, hexutil.Encode(c.output), hexutil.Encode(got.Output), "%s, %s", name, backEnd)
			}
		}
	})
}

// Each seed mines a block of random programs and hooked swaps, and runs it again on its parent's state.
func TestLocalRunsEqualTheNodesInResultAndGas(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		program, machine := f.deploy(t, "Program.sol:Program"), evm.NewMachine(f.client)
		var pools []uniswap.Pool
		for _, name := range []string{"fee", "input-fee", "gas-left", "sell-block"} {
			hook, err := f.NewHook(t.Context(), name)
			require.NoError(t, err)
			pool, err := f.NewPool(t.Context(), devnet.PoolSpec{A: f.Tokens["WETH"], B: f.Tokens["USDG"], Hook: hook.Address, Fee: 500, DepthUSD: 1e4})
			require.NoError(t, err)
			pools = append(pools, pool)
		}
		for seed := range *seeds {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			sent := make([]devnet.Tx, 12)
			for i := range sent {
				steps := make([]byte, 3*random.IntN(16))
				for j := range steps {
					steps[j] = byte(random.Uint32())
				}
				sent[i] = devnet.Tx{
					From: f.Wallets[seed%2].Address, To: program, Data: steps, Value: big.NewInt(random.Int64N(200)),
					Gas: 60_000 + random.Uint64N(900_000), GasPrice: big.NewInt(devnet.BaseFee + int64(seed%3)),
				}
			}
			for _, pool := range pools {
				swap := f.TradeTx(devnet.Trade{Pool: pool, ZeroForOne: random.IntN(2) == 0, AmountIn: big.NewInt(1 + random.Int64N(1e18)>>random.IntN(40))})
				swap.From, swap.Gas, swap.GasPrice = sent[0].From, 900_000, sent[0].GasPrice
				sent = append(sent, swap)
			}
			receipts, _ := f.SendAll(t.Context(), sent...) // some are meant to fail
			require.Len(t, receipts, len(sent))

			var header evm.Header
			require.NoError(t, f.RPC(t.Context(), &header, "eth_getBlockByHash", receipts[0].BlockHash, false))
			s := machine.Before(header)
			for i, tx := range sent {
				got, err := s.Apply(t.Context(), evm.Tx{From: tx.From, To: &tx.To, Data: tx.Data, Value: tx.Value, Gas: tx.Gas, GasPrice: tx.GasPrice})
				require.NoError(t, err)
				want := receipts[i]
				require.Equal(t, want.Status == types.ReceiptStatusSuccessful, got.Revert == nil, "seed %d, %x", seed, tx.Data)
				require.Equal(t, want.GasUsed, got.GasUsed, "seed %d, %x", seed, tx.Data)
				require.True(t, slices.EqualFunc(want.Logs, got.Logs, func(a, b *types.Log) bool {
					return a.Address == b.Address && slices.Equal(a.Topics, b.Topics) && slices.Equal(a.Data, b.Data)
				}), "seed %d, %x", seed, tx.Data)
			}
		}
	})
}

func TestForksChangeApart(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		write := evm.Tx{To: &f.callee, Data: devnet.Calldata("write()")}
		base := f.state(t)
		once := base.Fork()
		_, err := once.Apply(t.Context(), write)
		require.NoError(t, err)
		twice := once.Fork()
		_, err = twice.Apply(t.Context(), write)
		require.NoError(t, err)
		_, err = twice.Call(t.Context(), write)
		require.NoError(t, err)
		for want, s := range []*evm.State{base, once, twice} {
			got, err := s.Storage(t.Context(), f.callee, common.Hash{})
			require.NoError(t, err)
			assert.EqualValues(t, want, got.Big().Int64())
		}
	})
}

func TestATracerSeesOneRunAndMayReadMore(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		var calls, writes int
		var balance *big.Int
		_, err := f.state(t).Call(t.Context(), evm.Tx{To: &f.callee, Data: devnet.Calldata("write()"), Tracer: &tracing.Hooks{
			OnTxStart: func(env *tracing.VMContext, _ *types.Transaction, _ common.Address) {
				balance = env.StateDB.GetBalance(f.Wallets[5].Address).ToBig()
			},
			OnEnter:         func(int, byte, common.Address, common.Address, []byte, uint64, *big.Int) { calls++ },
			OnStorageChange: func(common.Address, common.Hash, common.Hash, common.Hash) { writes++ },
		}})
		require.NoError(t, err)
		want, err := f.Eth.BalanceAt(t.Context(), f.Wallets[5].Address, nil)
		require.NoError(t, err)
		assert.Equal(t, []any{1, 1, want}, []any{calls, writes, balance})
	})
}

func TestConcurrentRunsShareRequestsAndRememberWhatTheyRead(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		usdg, machine := f.Tokens["USDG"].Address, evm.NewMachine(f.client)
		balances := func() (requests uint64, first *big.Int) {
			base, err := machine.At(t.Context(), chain.Latest)
			require.NoError(t, err)
			before, results := f.requests(), make([]evm.Result, 60)
			var runs errgroup.Group
			for i := range results {
				runs.Go(func() (err error) {
					results[i], err = base.Fork().Call(t.Context(), evm.Tx{To: &usdg, Data: devnet.Calldata("balanceOf(address)", common.Address{1, byte(i)})})
					return err
				})
			}
			require.NoError(t, runs.Wait())
			return f.requests() - before, new(big.Int).SetBytes(results[0].Output)
		}
		cold, held := balances()
		assert.Less(t, cold, uint64(20), "one by one, it takes over 60")

		require.NoError(t, f.Mint(t.Context(), usdg, common.Address{1}, big.NewInt(9)))
		warm, first := balances()
		assert.Less(t, warm, cold, "the proxy's slot and code are guessed")
		assert.Equal(t, held.Int64()+9, first.Int64(), "a guess never reaches a result")
	})
}

func TestAWrongGuessFetchesLittle(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		// It reads slot after slot until one is set, and the first is.
		scanner := f.setCode(t, common.Address{0xdd}, []byte{
			byte(vm.PUSH0), byte(vm.JUMPDEST), byte(vm.PUSH1), 1, byte(vm.ADD), byte(vm.DUP1), byte(vm.SLOAD), byte(vm.ISZERO), byte(vm.PUSH1), 1, byte(vm.JUMPI),
		})
		require.NoError(t, f.RPC(t.Context(), nil, "anvil_setStorageAt", scanner, common.Hash(word(1)), common.Hash(word(1))))
		require.NoError(t, f.Mine(t.Context(), 1))
		s, before := f.state(t), f.client.Stats()[0].Calls
		result, err := s.Call(t.Context(), evm.Tx{To: scanner})
		require.NoError(t, err)
		assert.Nil(t, result.Revert)
		assert.Less(t, f.client.Stats()[0].Calls-before, uint64(40))
	})
}

func TestWhatCannotBeRunIsAnError(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		stylus := f.setCode(t, common.Address{0xcc}, []byte{0xef, 0xf0, 0, 0, 1})
		precompile := f.setCode(t, common.Address{19: 0x6c}, []byte{0xfe})
		chaser := f.deploy(t, "Program.sol:Chaser")
		for i := range int64(70) {
			require.NoError(t, f.RPC(t.Context(), nil, "anvil_setStorageAt", chaser, common.Hash(word(i)), common.Hash(word(i+1))))
		}
		require.NoError(t, f.Mine(t.Context(), 1))
		s := f.state(t)
		for _, to := range []*common.Address{stylus, precompile} {
			_, err := s.Call(t.Context(), evm.Tx{To: to})
			var unsupported *evm.UnsupportedError
			require.ErrorAs(t, err, &unsupported)
			assert.Equal(t, *to, unsupported.Address)
		}
		_, err := s.Call(t.Context(), evm.Tx{To: &chaser})
		assert.ErrorIs(t, err, evm.ErrLimit)
		const fillsTransientStorage = "\x5b\x5a\x5a\x5d\x5f\x56" // JUMPDEST, GAS, GAS, TSTORE, PUSH0, JUMP
		_, err = s.Call(t.Context(), evm.Tx{Data: []byte(fillsTransientStorage)})
		assert.ErrorIs(t, err, evm.ErrLimit)

		ctx, cancel := context.WithCancel(t.Context())
		_, err = s.Call(ctx, evm.Tx{To: &f.callee, Tracer: &tracing.Hooks{OnExit: func(int, []byte, uint64, error, bool) { cancel() }}})
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestAFailedFetchIsAnErrorAndSparesOtherBlocks(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		require.NoError(t, f.Mine(t.Context(), 4))
		client, err := chain.NewClient(f.Profile, chain.Options{Backoff: 1, Transport: fakechain.NewProxy(f.URL, fakechain.Faults{KeepState: 2, NoOverrides: !f.overrides})})
		require.NoError(t, err)
		machine := evm.NewMachine(client)
		kept, err := machine.At(t.Context(), chain.Latest)
		require.NoError(t, err)
		pruned, err := machine.At(t.Context(), kept.Header().Number-3)
		require.NoError(t, err)

		tx := evm.Tx{To: &f.callee, Data: devnet.Calldata("write()")}
		var other errgroup.Group
		other.Go(func() error { _, err := kept.Call(t.Context(), tx); return err })
		_, err = pruned.Call(t.Context(), tx)
		assert.ErrorContains(t, err, "fetch state")
		assert.NoError(t, other.Wait())
	})
}

func TestAnUnusedAddressCostsNoFetch(t *testing.T) {
	onBothKindsOfEndpoint(t, func(t *testing.T, f fixture) {
		usdg, holder, fresh := f.Tokens["USDG"].Address, f.Wallets[0].Address, common.HexToAddress("0x5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e")
		s := f.state(t)
		s.Unused(fresh)
		ask := func(signature string, args ...any) *big.Int {
			result, err := s.Call(t.Context(), evm.Tx{To: &usdg, Data: devnet.Calldata(signature, args...)})
			require.NoError(t, err)
			require.Nil(t, result.Revert)
			return new(big.Int).SetBytes(result.Output)
		}
		assert.Positive(t, ask("balanceOf(address)", holder).Sign())

		before := f.requests()
		assert.Zero(t, ask("balanceOf(address)", fresh).Sign())
		assert.Zero(t, ask("allowance(address,address)", fresh, holder).Sign())
		wei, err := s.Balance(t.Context(), fresh)
		require.NoError(t, err)
		assert.Zero(t, wei.Sign())
		assert.Equal(t, before, f.requests())
	})
}
