//go:build unix

package routing_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// BenchmarkQuoteCPU measures this process's CPU time for whole quotes of $10 to $1M, with SQL,
// JSON, HTTP and garbage collection, on the local market amid many other pools in a real store.
//
//	go test ./routing -run '^$' -bench QuoteCPU -benchtime 200x
func BenchmarkQuoteCPU(b *testing.B) {
	c := devnettest.Shared(b)
	client, err := chain.NewClient(c.Profile, chain.Options{})
	require.NoError(b, err)
	names := []string{"ETH", "USDG", "ETH", "USDG", "NVDA", "TSLA", "MEME"}
	for _, pools := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(pools, "-pools"), func(b *testing.B) {
			router := routing.New(client, c.Profile, crowdedStore(b, c, pools))
			r := rand.New(rand.NewPCG(1, 1))
			var millis []float64
			for b.Loop() {
				var in, out devnet.Token
				for in == out {
					in, out = c.Tokens[names[r.IntN(len(names))]], c.Tokens[names[r.IntN(len(names))]]
				}
				usd := 10 * math.Pow(1e5, r.Float64())
				if in.Symbol == "MEME" || out.Symbol == "MEME" {
					usd = min(usd, 50e3)
				}
				before := cpuTime(b)
				_, err := router.Quote(b.Context(), routing.Request{TokenIn: in.Address, TokenOut: out.Address, Amount: in.Worth(usd)})
				require.NoError(b, err)
				millis = append(millis, (cpuTime(b)-before).Seconds()*1000)
			}
			slices.Sort(millis)
			b.ReportMetric(millis[len(millis)/2], "median-cpu-ms")
			b.ReportMetric(millis[len(millis)*9/10], "p90-cpu-ms")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// crowdedStore holds the market's pools and then dead ones, up to a total. A tenth of those are on
// the market's own pairs. The rest join a hub, such as one of 195 Stock Tokens, to a new token.
func crowdedStore(b *testing.B, c *devnet.Chain, total int) *store.Store {
	ctx, r := b.Context(), rand.New(rand.NewPCG(2, 2))
	s, err := store.Open(ctx, filepath.Join(b.TempDir(), "index.db"), c.Profile)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, s.Close()) })

	var pools []uniswap.Pool
	var surveys []ingest.Survey
	for _, p := range c.Pools {
		pools, surveys = append(pools, p), append(surveys, ingest.Survey{PoolID: p.ID(), Liquidity: 1e18})
	}
	market := len(pools)
	newAddress := func() common.Address { return common.BigToAddress(new(big.Int).Lsh(big.NewInt(r.Int64()), 96)) }
	stocks := []store.Token{{Address: c.Tokens["NVDA"].Address, IsStock: true}, {Address: c.Tokens["TSLA"].Address, IsStock: true}}
	for len(stocks) < 195 {
		stocks = append(stocks, store.Token{Address: newAddress(), IsStock: true})
	}
	for i := market; i < total; i++ {
		stock := stocks[r.IntN(len(stocks))].Address
		core := []common.Address{{}, c.Tokens["USDG"].Address}[r.IntN(2)]
		pair := []common.Address{core, newAddress()}
		switch key := pools[r.IntN(market)].Key; r.IntN(10) {
		case 0:
			pair = []common.Address{key.Currency0, key.Currency1}
		case 1:
			pair[0] = stock
		case 2:
			pair[1] = stock
		}
		slices.SortFunc(pair, common.Address.Cmp)
		key := uniswap.PoolKey{Currency0: pair[0], Currency1: pair[1], Fee: uint32(i), TickSpacing: 77}
		pools = append(pools, uniswap.Pool{Protocol: uniswap.V4, Key: key})
		if r.IntN(20) == 0 {
			surveys = append(surveys, ingest.Survey{PoolID: key.ID(), Liquidity: 1e9 * r.Float64()})
		}
	}

	block := c.Profile.StartBlock
	for chunk := range slices.Chunk(pools, 50_000) {
		block++
		batch := &ingest.Batch{Range: store.Range{From: block, To: block}, Streams: []store.Stream{store.V3Pools, store.V4Pools}}
		for _, p := range chunk {
			batch.Pools = append(batch.Pools, ingest.NewPool{Pool: p, Block: block})
		}
		require.NoError(b, ingest.Into(s).Apply(ctx, batch))
	}
	require.NoError(b, ingest.Into(s).SaveTokens(ctx, block, stocks, nil))
	require.NoError(b, ingest.Into(s).SaveSurveys(ctx, surveys))
	require.NoError(b, ingest.Into(s).Rank(ctx))
	return s
}
