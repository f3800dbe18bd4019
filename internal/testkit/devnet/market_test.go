package devnet_test

import (
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/uniswap"
)

func poolLogs(t *testing.T, c *devnet.Chain, topic common.Hash, pool uniswap.Pool) []types.Log {
	t.Helper()
	logs, err := c.Eth.FilterLogs(t.Context(), ethereum.FilterQuery{Topics: [][]common.Hash{{topic}, {pool.ID()}}})
	require.NoError(t, err)
	require.NotEmpty(t, logs)
	return logs
}

func TestHistoryEndsNowAndOnlyOneHookIsYoung(t *testing.T) {
	started := time.Now()
	c := devnettest.Start(t)
	head, err := c.Head(t.Context())
	require.NoError(t, err)
	assert.WithinRange(t, time.Unix(int64(head.Time), 0), started.Add(-2*time.Second), time.Now().Add(time.Minute))

	age := func(log types.Log) time.Duration {
		header, err := c.Eth.HeaderByHash(t.Context(), log.BlockHash)
		require.NoError(t, err)
		return time.Duration(head.Time-header.Time) * time.Second
	}
	require.True(t, c.Hooks["young"].Young)
	for name, hook := range c.Hooks {
		opened := poolLogs(t, c, uniswap.TopicInitialize, hook.Pools[0])[0]
		assert.Equal(t, hook.Young, age(opened) < 24*time.Hour, name)
		swaps := poolLogs(t, c, uniswap.TopicSwap, hook.Pools[0])
		assert.Less(t, age(swaps[len(swaps)-1]), time.Hour, name)
	}
}

func TestOnlyTheWashHookHasAHandfulOfTraders(t *testing.T) {
	c := devnettest.Shared(t, zoo)
	for pool, want := range map[string]int{"FAKE_USDG/USDG wash": 3, "ETH/HOOKED fee": 28} {
		senders := map[common.Address]bool{}
		for _, log := range poolLogs(t, c, uniswap.TopicSwap, c.Pools[pool]) {
			var tx struct{ From common.Address }
			require.NoError(t, c.RPC(t.Context(), &tx, "eth_getTransactionByHash", log.TxHash))
			senders[tx.From] = true
		}
		assert.Len(t, senders, want, pool)
	}
}

func TestPoolsStillTradeNearTheirOpeningPrices(t *testing.T) {
	c := devnettest.Isolated(t, zoo)
	for name, pair := range map[string][2]string{
		"ETH/USDG v4 87": {"ETH", "USDG"}, "WETH/USDG v3 500": {"USDG", "WETH"}, "MEME/NVDA v4 10000": {"NVDA", "MEME"},
		"TSLA/WETH v3 3000": {"TSLA", "WETH"}, "ETH/PROXIED proxy-1967": {"PROXIED", "ETH"},
	} {
		pool, in, out := c.Pools[name], c.Tokens[pair[0]], c.Tokens[pair[1]]
		got, err := c.Swap(t.Context(), pool, pool.Key.Currency0 == in.Address, in.Worth(10))
		require.NoError(t, err, name)
		assert.InEpsilon(t, float(out.Worth(10))*(1-float64(pool.Key.Fee)/1e6), float(got), 0.001, name)
	}
}

func TestPositionManagerKnowsOnlyListedPools(t *testing.T) {
	c := devnettest.Shared(t, zoo)
	lookUp := func(name string) []byte {
		id := c.Pools[name].ID()
		clear(id[25:])
		return call(t, c, c.Profile.Contracts.PositionManager.Address, "poolKeys(bytes25)", id)
	}
	assert.Equal(t, pack(c.Pools["ETH/USDG v4 460"].Key), lookUp("ETH/USDG v4 460"))
	assert.Equal(t, pack(uniswap.PoolKey{}), lookUp("ETH/HOOKED fee"))
}

func TestOnlyTheBeaconTellsAFakeStockToken(t *testing.T) {
	c, ctx := devnettest.Shared(t, zoo), t.Context()
	beaconSlot := common.HexToHash("0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50")
	for _, name := range []string{"NVDA", "FAKE_NVDA"} {
		token := c.Tokens[name]
		code, err := c.Eth.CodeAt(ctx, token.Address, nil)
		require.NoError(t, err)
		beacon, err := c.Eth.StorageAt(ctx, token.Address, beaconSlot, nil)
		require.NoError(t, err)
		assert.Equal(t, c.Profile.StockTokens.ProxyCodehash, crypto.Keccak256Hash(code))
		assert.Equal(t, pack("NVDA"), call(t, c, token.Address, "symbol()"))
		assert.Equal(t, token.IsStock, common.BytesToAddress(beacon) == c.Profile.StockTokens.Beacon, name)
	}
	assert.Equal(t, pack(int64(1_002e15)), call(t, c, c.Tokens["AAPL"].Address, "uiMultiplier()"))
}

func TestTransfersMeetTheTaxAndTheIssuer(t *testing.T) {
	c, ctx := devnettest.Isolated(t, zoo), t.Context()
	to := common.Address{1}
	transfer := func(token string) error {
		data := devnet.Calldata("transfer(address,uint256)", to, 1000)
		_, err := c.Send(ctx, devnet.Tx{From: c.Wallets[0].Address, To: c.Tokens[token].Address, Data: data})
		return err
	}
	require.NoError(t, transfer("TAX"))
	assert.EqualValues(t, 950, balance(t, c, c.Tokens["TAX"], to).Int64())

	_, err := c.UpgradeToken(ctx, c.Tokens["AAPL"].Address)
	require.NoError(t, err)
	require.NoError(t, transfer("NVDA"))
	require.NoError(t, c.BlockAccount(ctx, to, true))
	assert.ErrorContains(t, transfer("NVDA"), "blocked")
	require.NoError(t, c.PauseStocks(ctx, true))
	assert.ErrorContains(t, transfer("TSLA"), "paused")
}

func TestPoolsOfNewTokensTakeAndGiveBackLiquidity(t *testing.T) {
	c, ctx := devnettest.Isolated(t, bare), t.Context()
	whole, err := c.NewToken(ctx, devnet.Token{Symbol: "WHOLE"})
	require.NoError(t, err)
	fine, err := c.NewToken(ctx, devnet.Token{Symbol: "FINE", Decimals: 24})
	require.NoError(t, err)
	assert.Equal(t, pack(24), call(t, c, fine.Address, "decimals()"))

	for _, protocol := range []uniswap.Protocol{uniswap.V3, uniswap.V4} {
		pool, err := c.NewPool(ctx, devnet.PoolSpec{
			Protocol: protocol, A: whole, B: fine, Fee: 3000, SqrtPriceX96: new(big.Int).Lsh(big.NewInt(1), 96),
			Positions: []devnet.Position{devnet.FullRange(60, big.NewInt(1e6))},
		})
		require.NoError(t, err)
		require.NoError(t, c.AddLiquidity(ctx, pool, devnet.Position{TickLower: -60, TickUpper: 60, Liquidity: big.NewInt(1e18)}))
		got, err := c.Swap(ctx, pool, true, big.NewInt(1e6))
		require.NoError(t, err)
		assert.InDelta(t, 997_000, float(got), 1, protocol)

		require.NoError(t, c.AddLiquidity(ctx, pool, devnet.Position{TickLower: -60, TickUpper: 60, Liquidity: big.NewInt(-1e18)}))
		got, err = c.Swap(ctx, pool, true, big.NewInt(1e6))
		require.NoError(t, err)
		assert.InDelta(t, 1e6*0.997/1.997, float(got), 1, protocol)
	}
}

func TestProtocolFeesDifferByDirection(t *testing.T) {
	c := devnettest.Isolated(t, bare)
	pool, err := c.NewPool(t.Context(), devnet.PoolSpec{A: c.Tokens["ETH"], B: c.Tokens["USDG"], Fee: 500, DepthUSD: 1e6})
	require.NoError(t, err)
	require.NoError(t, c.SetProtocolFee(t.Context(), pool, 1000, 1))
	slot0 := call(t, c, c.Profile.Contracts.StateView.Address, "getSlot0(bytes32)", pool.ID())
	assert.EqualValues(t, 1<<12|1000, word(slot0, 2).Int64())
}
