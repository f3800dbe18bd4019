package audit_test

import (
	"maps"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport/audit"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// world is a chain with an ETH/USDG pool for each kind of hook.
type world struct {
	*devnet.Chain
	t                     testing.TB
	router, bundler, dial common.Address
	pools                 map[string]uniswap.Pool
}

var shared *world

const taker = uniswap.AfterSwap | uniswap.AfterSwapReturnDelta

// newWorld builds the world once, and undoes each test's changes to it.
func newWorld(t testing.TB) world {
	if shared == nil {
		shared = buildWorld(t, devnettest.Shared(t, devnet.Options{Bare: true}))
	}
	w := *shared
	w.t, w.Chain, w.pools = t, devnettest.Isolated(t, devnet.Options{Bare: true}), maps.Clone(w.pools)
	return w
}

func buildWorld(t testing.TB, c *devnet.Chain) *world {
	w := &world{Chain: c, t: t, pools: map[string]uniswap.Pool{}}
	manager := c.Profile.Contracts.PoolManager.Address
	deploy := func(at common.Address, contract string, args ...any) common.Address {
		return w.deploy(at, "Fills.sol:"+contract, args...)
	}
	fromZoo := func(name string) common.Address {
		hook, err := c.NewHook(t.Context(), name)
		require.NoError(t, err)
		return hook.Address
	}
	w.router, w.bundler, w.dial = deploy(common.Address{}, "Router", manager), deploy(common.Address{}, "Bundler"), deploy(common.Address{}, "Dial")
	require.NoError(t, c.RPC(t.Context(), nil, "anvil_setBalance", w.router, (*hexutil.Big)(c.Tokens["ETH"].Amount(1e6))))

	for _, p := range []struct {
		name string
		hook common.Address
		fee  uint32
	}{
		{"hookless", common.Address{}, 500},
		{"dial", deploy(c.HookAddress(taker), "DialHook", manager, w.dial), 500},
		{"packed", deploy(c.HookAddress(taker|uniswap.BeforeSwap), "PackedHook", manager), 500},
		{"stored fee", deploy(c.HookAddress(0), "StoredFeeHook", manager), uniswap.DynamicFee},
		{"club", deploy(c.HookAddress(taker), "ClubHook", manager), 500},
		{"dice", deploy(c.HookAddress(taker), "DiceHook", manager), 500},
		{"volatility", deploy(c.HookAddress(uniswap.BeforeSwap), "VolatilityHook", manager), uniswap.DynamicFee},
		{"buyback", deploy(c.HookAddress(taker), "BuybackHook", manager), 500},
		{"input fee", fromZoo("input-fee"), 500},
		{"own curve", fromZoo("custom-curve"), 0},
		{"launch", fromZoo("launch-fee"), uniswap.DynamicFee},
	} {
		w.addPool(p.name, p.hook, p.fee)
	}
	w.fund(w.hook("own curve"))
	return w
}

func (w world) deploy(at common.Address, contract string, args ...any) common.Address {
	artifact, err := devnet.Compile(w.t.Context(), "testdata/"+contract)
	require.NoError(w.t, err)
	at, err = w.Deploy(w.t.Context(), at, artifact, args...)
	require.NoError(w.t, err)
	return at
}

func (w world) addPool(name string, hook common.Address, fee uint32) {
	pool, err := w.NewPool(w.t.Context(), devnet.PoolSpec{A: w.Tokens["ETH"], B: w.Tokens["USDG"], Hook: hook, Fee: fee, TickSpacing: 60, DepthUSD: 2e6})
	require.NoError(w.t, err)
	w.pools[name] = pool
}

// addHook gives one test a further hook, and a pool of it.
func (w world) addHook(pool, contract string, flags uniswap.Flags, fee uint32, args ...any) common.Address {
	hook := w.deploy(w.HookAddress(flags), contract, append([]any{w.Profile.Contracts.PoolManager.Address}, args...)...)
	w.addPool(pool, hook, fee)
	return hook
}

func (w world) fund(hook common.Address) {
	for _, token := range []devnet.Token{w.Tokens["ETH"], w.Tokens["USDG"]} {
		require.NoError(w.t, w.FundHook(w.t.Context(), hook, token.Address, token.Amount(1e7/token.USD)))
	}
}

// callStylus returns a transaction that no replay can run.
func (w world) callStylus() devnet.Tx {
	stylus, caller := common.Address{0x57}, common.Address{0x58}
	require.NoError(w.t, w.RPC(w.t.Context(), nil, "anvil_setCode", stylus, "0xeff00001"))
	// anvil cannot run it either, so its caller ignores the failure.
	require.NoError(w.t, w.RPC(w.t.Context(), nil, "anvil_setCode", caller, "0x5f5f5f5f5f73"+stylus.Hex()[2:]+"61fffff100"))
	return w.call(caller, "run()")
}

func (w world) hook(pool string) common.Address { return w.pools[pool].Key.Hooks }

func (w world) call(to common.Address, signature string, args ...any) devnet.Tx {
	return devnet.Tx{From: w.Owner.Address, To: to, Data: devnet.Calldata(signature, args...), Gas: 1_000_000}
}

// order is a swap of so many dollars, made some times over in one transaction.
type order struct {
	pool                 string
	usd                  float64
	sellETH, exactOutput bool
	times                int
}

func (w world) swap(o order) devnet.Tx {
	named := w.Tokens["USDG"]
	if o.sellETH != o.exactOutput {
		named = w.Tokens["ETH"]
	}
	amount := named.Amount(o.usd / named.USD)
	if !o.exactOutput {
		amount.Neg(amount)
	}
	return w.call(w.router, "swap("+swap.KeyType+",bool,int256,uint256)", w.pools[o.pool].Key, o.sellETH, amount, max(o.times, 1))
}

func (w world) provide(pool string, liquidity int64) devnet.Tx {
	return w.call(w.router, "provide("+swap.KeyType+",int256)", w.pools[pool].Key, big.NewInt(liquidity))
}

// setFee turns the switch of a pool that has one.
func (w world) setFee(pool string, bps int) devnet.Tx {
	switch pool {
	case "dial":
		return w.call(w.dial, "set(uint256)", bps)
	case "stored fee":
		return w.call(w.hook(pool), "setFee("+swap.KeyType+",uint256)", w.pools[pool].Key, bps)
	}
	return w.call(w.hook(pool), "set(uint256)", bps)
}

func (w world) bundle(a, b devnet.Tx) devnet.Tx {
	return w.call(w.bundler, "both(address,bytes,address,bytes)", a.To, a.Data, b.To, b.Data)
}

// mine puts transactions in one block, in order.
func (w world) mine(txs ...devnet.Tx) []*types.Receipt {
	receipts, err := w.SendAll(w.t.Context(), txs...)
	require.NoError(w.t, err)
	require.Equal(w.t, receipts[0].BlockHash, receipts[len(txs)-1].BlockHash)
	return receipts
}

func (w world) client(faults fakechain.Faults) *chain.Client {
	client, err := chain.NewClient(w.Profile, chain.Options{Backoff: 1, Transport: fakechain.NewProxy(w.URL, faults)})
	require.NoError(w.t, err)
	return client
}

func (w world) auditor() *audit.Auditor { return audit.New(w.client(fakechain.Faults{}), w.Profile) }

func (w world) audit(a *audit.Auditor, receipt *types.Receipt) []fills.Fill {
	audited, err := a.Transaction(w.t.Context(), receipt.TxHash)
	require.NoError(w.t, err)
	require.NotEmpty(w.t, audited)
	return audited
}

func named(receipts ...*types.Receipt) (swaps []fills.Swap) {
	for _, r := range receipts {
		for _, l := range r.Logs {
			if l.Topics[0] == uniswap.TopicSwap {
				swaps = append(swaps, fills.Swap{Block: l.BlockNumber, LogIndex: uint32(l.Index), TxHash: l.TxHash})
			}
		}
	}
	return swaps
}
