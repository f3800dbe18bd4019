package fakechain_test

import (
	"math"
	"math/big"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm/lookup"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/uniswap"
)

var small = fakechain.Config{Seed: 1, Blocks: 3000, Pools: 400, Swaps: 5000}

func connect(c *fakechain.Chain, faults fakechain.Faults) *chain.Client {
	return fakechain.Connect(c.Profile(), chain.Options{}, fakechain.NewServer(c, faults))
}

// replay parses every log with the product's parsers, and checks that each swap
// is in a pool that exists and trades at the true price.
func replay(t *testing.T, c *fakechain.Chain) (pools map[common.Hash]uniswap.Pool, swaps map[common.Hash]int) {
	t.Helper()
	pools, swaps = map[common.Hash]uniswap.Pool{}, map[common.Hash]int{}
	value := func(token common.Address, amount uniswap.Int128, block uint64) float64 {
		info, ok := c.Token(token)
		require.True(t, ok)
		units, _ := amount.Big().Float64()
		return units / math.Pow10(int(info.Decimals)) * c.USD(token, block)
	}
	for _, l := range c.Logs(chain.Filter{}, 0, c.Head()) {
		switch l.Topics[0] {
		case uniswap.TopicSwap:
			s, err := uniswap.ParseSwap(&l)
			require.NoError(t, err)
			key := pools[s.PoolID].Key
			require.Equal(t, s.PoolID, key.ID(), "a swap before its pool")
			usd0, usd1 := value(key.Currency0, s.Amount0, l.Block), value(key.Currency1, s.Amount1, l.Block)
			require.InDelta(t, min(usd0, usd1)*float64(s.Fee)/1e6, usd0+usd1, 1e-5, "the trader loses just the fee")
			swaps[s.PoolID]++
		case uniswap.TopicModifyLiquidity:
			m, err := uniswap.ParseModifyLiquidity(&l)
			require.NoError(t, err)
			require.Contains(t, pools, m.PoolID)
		default:
			parse := uniswap.ParseInitialize
			if l.Topics[0] == uniswap.TopicPoolCreated {
				parse = uniswap.ParsePoolCreated
			}
			p, err := parse(&l)
			require.NoError(t, err)
			require.Zero(t, pools[p.ID()], "a pool created twice")
			pools[p.ID()] = p
		}
	}
	return pools, swaps
}

func TestHistoryHasTheSizeAndShapeAskedFor(t *testing.T) {
	for _, cfg := range []fakechain.Config{small, {Blocks: 150_000_000, Pools: 2000, Swaps: 700, SwapBlocks: 900_000}, {Blocks: 5, Pools: 300, Swaps: 400}} {
		c := fakechain.New(cfg)
		pools, swaps := replay(t, c)
		total := 0
		for _, n := range swaps {
			total += n
		}
		assert.Len(t, pools, cfg.Pools)
		assert.Equal(t, cfg.Swaps, total)
		assert.Less(t, len(swaps), cfg.Pools*2/3, "many pools are dead")
		assert.Greater(t, swaps[c.Pools()[0].ID()], total/20, "a few are hot")
	}
}

func TestFiltersSelectFromOneHistory(t *testing.T) {
	c := fakechain.New(small)
	all := c.Logs(chain.Filter{}, 0, c.Head())
	for _, topic := range []common.Hash{uniswap.TopicInitialize, uniswap.TopicPoolCreated, uniswap.TopicSwap, uniswap.TopicModifyLiquidity} {
		want := slices.DeleteFunc(slices.Clone(all), func(l chain.Log) bool { return l.Topics[0] != topic || l.Block < 700 || l.Block > 1900 })
		require.NotEmpty(t, want)
		assert.Equal(t, want, c.Logs(chain.Filter{Topics: [][]common.Hash{{topic}}}, 700, 1900))
	}
}

func TestReorgReplacesOnlyTheTail(t *testing.T) {
	c := fakechain.New(small)
	c.Mine(50)
	kept, lost := c.Logs(chain.Filter{}, 0, 2980), c.Logs(chain.Filter{}, 2981, 3050)
	newest := c.Pools()[len(c.Pools())-1]
	c.Reorg(70)

	assert.Equal(t, kept, c.Logs(chain.Filter{}, 0, 2980))
	assert.NotEqual(t, lost[0].BlockHash, c.Header(lost[0].Block).Hash)
	assert.Equal(t, c.Header(2980).Hash, c.Header(2981).ParentHash)
	_, found := c.Sender(lost[0].TxHash)
	assert.False(t, found)
	pools, _ := replay(t, c)
	assert.NotContains(t, pools, newest.ID())
}

func TestScriptedLogsAndHalts(t *testing.T) {
	c := fakechain.New(fakechain.Config{Blocks: 100, HeadTime: 5000, Halts: []fakechain.Halt{{Block: 50, Seconds: 600}}})
	assert.Equal(t, []uint64{4394, 4995, 5000}, []uint64{c.Time(49), c.Time(50), c.Time(100)})

	swap := uniswap.Swap{PoolID: common.Hash{1}, Sender: common.Address{2}, Amount0: uniswap.Int128{Hi: -1, Lo: 5}, Tick: -7, Fee: 500}
	event := c.Swap(swap)
	event.From = common.Address{3}
	block := c.MineWith(event)

	client := connect(c, fakechain.Faults{})
	page, err := client.Logs(t.Context(), chain.Filter{}, 0, block)
	require.NoError(t, err)
	require.Len(t, page.Logs, 1)
	parsed, err := uniswap.ParseSwap(&page.Logs[0])
	require.NoError(t, err)
	assert.Equal(t, swap, parsed)
	var from common.Address
	var header chain.Header
	require.NoError(t, client.Batch(t.Context(), chain.TransactionSender(page.Logs[0].TxHash, &from), chain.HeaderAt(block, &header)))
	assert.Equal(t, event.From, from)
	assert.Equal(t, c.Header(101), header)
}

func TestTokensReadThroughTheLens(t *testing.T) {
	c := fakechain.New(small)
	key := c.Pools()[33].Key
	addresses := []common.Address{c.Stocks()[0].Address, c.Profile().Contracts.USDG.Address, key.Currency0, key.Currency1, {9}}
	for _, faults := range []fakechain.Faults{{}, {NoOverrides: true}} {
		tokens, err := erc20.Read(t.Context(), connect(c, faults), c.Profile(), chain.Latest, addresses)
		require.NoError(t, err)
		for _, got := range tokens {
			want, ok := c.Token(got.Address)
			assert.Equal(t, []any{ok, want.Symbol, want.Decimals, want.IsStock}, []any{got.IsToken, got.Symbol, got.Decimals, got.IsStock})
		}
	}
}

func TestPoolsCanBeLookedUp(t *testing.T) {
	c := fakechain.New(small)
	ask, v4, v3 := lookup.Chain{Client: connect(c, fakechain.Faults{}), Contracts: c.Profile().Contracts}, c.Pools()[0], c.Pools()[33]

	found, err := ask.Keys(t.Context(), []common.Hash{v4.ID(), {1}})
	require.NoError(t, err)
	assert.Equal(t, []lookup.Found{{Pool: v4.Pool}}, found)
	found, err = ask.V3Pools(t.Context(), chain.Latest, [][2]common.Address{{v3.Key.Currency1, v3.Key.Currency0}})
	require.NoError(t, err)
	assert.Contains(t, found, lookup.Found{Pool: v3.Pool})
	depths, err := ask.Depths(t.Context(), []common.Hash{v4.ID()})
	require.NoError(t, err)
	assert.InEpsilon(t, c.USD(common.Address{}, c.Head()), math.Pow(1.0001, float64(depths[0].Tick))*1e12, 1e-3)
}

func TestProxyAddsLimits(t *testing.T) {
	c := fakechain.New(small)
	node := httptest.NewServer(fakechain.NewServer(c, fakechain.Faults{}))
	defer node.Close()
	proxy := fakechain.NewProxy(node.URL, fakechain.Faults{MaxLogs: 500, NoOverrides: true})
	client := fakechain.Connect(c.Profile(), chain.Options{}, proxy)

	features, err := client.Features(t.Context())
	require.NoError(t, err)
	assert.Equal(t, chain.Features{Batches: true}, features)
	page, err := client.Logs(t.Context(), chain.Filter{}, 0, c.Head())
	require.NoError(t, err)
	assert.Equal(t, c.Logs(chain.Filter{}, page.From, page.To), page.Logs)
	assert.LessOrEqual(t, len(page.Logs), 500)
}

func TestConcurrentRequestsAreOneRoundTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := fakechain.New(fakechain.Config{})
		server := fakechain.NewServer(c, fakechain.Faults{Latency: time.Second})
		client := fakechain.Connect(c.Profile(), chain.Options{}, server)
		var together sync.WaitGroup
		for range 3 {
			together.Go(func() { assert.NoError(t, client.Do(t.Context(), chain.GasPrice(new(big.Int)))) })
		}
		together.Wait()
		assert.Equal(t, fakechain.Counts{Requests: 4, Calls: 4, RoundTrips: 2, Methods: map[string]int{"eth_chainId": 1, "eth_gasPrice": 3}}, server.Counts())
	})
}

func BenchmarkServeLogs(b *testing.B) {
	c := fakechain.New(fakechain.Config{Blocks: 4_000_000, Pools: 100_000, Swaps: 10_000_000})
	server := fakechain.NewServer(c, fakechain.Faults{})
	for b.Loop() {
		body := strings.NewReader(`{"id":1,"method":"eth_getLogs","params":[{"fromBlock":"0x300000","toBlock":"0x300b00"}]}`)
		recorder := httptest.NewRecorder()
		recorder.Body = nil
		server.ServeHTTP(recorder, httptest.NewRequestWithContext(b.Context(), "POST", "/", body))
	}
	b.ReportMetric(float64(server.Counts().Logs)/b.Elapsed().Seconds(), "logs/s")
}
