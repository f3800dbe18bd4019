package probe

import (
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// lab deploys hooks into the local EVM's state, which costs no transactions.
type lab struct {
	testing.TB
	contracts chain.Contracts
	state     *evm.State
	token     common.Address
	creation  map[string][]byte
}

func newLab(t testing.TB) lab {
	c := devnettest.Shared(t, devnet.Options{Bare: true})
	client := fakechain.Connect(c.Profile, chain.Options{}, fakechain.NewProxy(c.URL, fakechain.Faults{}))
	state, err := evm.NewMachine(client).At(t.Context(), chain.Latest)
	require.NoError(t, err)
	l := lab{TB: t, contracts: c.Profile.Contracts, state: state, token: common.HexToAddress("0x70ce70ce"), creation: map[string][]byte{}}
	for _, name := range []string{
		"Dice", "Generated", "Diamond", "Heavy", "Paired", "Locker", "Locking", "Stocked", "Stewarded", "Launchpad", "Oracle", "Sly", "Volatile",
		"Roundabout", "Falling", "Borrowing", "Collecting", "Framing", "Storing", "Accruing",
	} {
		artifact, err := devnet.Compile(t.Context(), "testdata/Zoo.sol:"+name)
		require.NoError(t, err)
		l.creation[name] = artifact.Creation
	}
	// The token runs USDG's code on storage of its own.
	code, err := state.Storage(t.Context(), l.contracts.USDG.Address, bytecode.SlotImplementation)
	require.NoError(t, err)
	state.SetCode(l.token, cloneOf(common.BytesToAddress(code[:])))
	return l
}

// in returns a lab whose changes no other test sees.
func (l lab) in(t testing.TB) lab {
	l.TB, l.state = t, l.state.Fork()
	return l
}

func cloneOf(code common.Address) []byte {
	return slices.Concat(common.FromHex("363d3d373d3d3d363d73"), code[:], common.FromHex("5af43d82803e903d91602b57fd5bf3"))
}

func (l lab) send(to *common.Address, data []byte) []byte {
	result, err := l.state.Apply(l.Context(), evm.Tx{From: l.token, To: to, Data: data, Nonce: uint64(len(data))})
	require.NoError(l, err)
	require.Nil(l, result.Revert)
	return result.Output
}

func (l lab) deploy(at common.Address, name string, args ...any) common.Address {
	l.state.SetCode(at, l.in(l.TB).send(nil, slices.Concat(l.creation[name], swap.Words(args...))))
	return at
}

// takes is what a hook needs to take a fee.
const takes = uniswap.AfterSwap | uniswap.AfterSwapReturnDelta

func hookAt(flags uniswap.Flags) common.Address {
	return common.Address{0: 0x77, 18: byte(flags >> 8), 19: byte(flags)}
}

// open gives a hook a pool of 1,000 ETH against as many tokens.
func (l lab) open(hook common.Address, fee uint32) Target {
	key := uniswap.PoolKey{Currency1: l.token, Fee: fee, TickSpacing: 60, Hooks: hook}
	manager, provider := l.contracts.PoolManager.Address, swap.Trader{Contracts: l.contracts, Wallet: common.HexToAddress("0x1b1b1b")}
	liquidity := scaled(common.Big1, 1e21)
	l.send(&manager, swap.Calldata("initialize("+swap.KeyType+",uint160)", key, new(big.Int).Lsh(common.Big1, 96)))
	l.state.SetCode(provider.Wallet, providerCode)
	for _, currency := range []common.Address{key.Currency0, key.Currency1} {
		require.NoError(l, provider.Fund(l.Context(), l.state, currency, scaled(liquidity, 2)))
	}
	l.send(&provider.Wallet, swap.Calldata("modify(address,"+swap.KeyType+",(int24,int24,int256,bytes32))", manager, key, -887220, 887220, liquidity, 0))
	return Target{Key: key}
}

func (l lab) probe(target Target) Pool {
	pools, err := Run(l.Context(), l.state, l.contracts, []Target{target})
	require.NoError(l, err)
	return pools[0]
}
