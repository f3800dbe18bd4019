package store_test

import (
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// In these tests a block takes one second, and block 0 starts an hour.
const (
	genesis = 500_000 * 3600
	hour    = 3600
	deep    = 1e17 // liquidity worth millions in an ETH/USDG pool
)

var (
	profile    = localProfile()
	eth        common.Address
	weth, usdg = profile.Contracts.WETH.Address, profile.Contracts.USDG.Address
	stock      = common.HexToAddress("0xd000000000000000000000000000000000000001")
	meme       = common.HexToAddress("0x0100000000000000000000000000000000000002")
	otherMeme  = common.HexToAddress("0xe000000000000000000000000000000000000003")
	hookA      = common.HexToAddress("0xa0000000000000000000000000000000000000c4")
	hookB      = common.HexToAddress("0xb000000000000000000000000000000000000080")
)

// localProfile lets blocks be of any age.
func localProfile() *chain.Profile {
	p := chain.Robinhood()
	p.MaxBlockAgeSeconds = 0
	return p
}

type testIndex struct {
	ingest.Index
	t testing.TB
}

func newIndex(t testing.TB) testIndex {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), profile)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return testIndex{ingest.Into(s), t}
}

func v4(a, b common.Address, fee uint32, hook common.Address) uniswap.Pool {
	if a.Cmp(b) > 0 {
		a, b = b, a
	}
	return uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{Currency0: a, Currency1: b, Fee: fee, TickSpacing: 10, Hooks: hook}}
}

func created(pool uniswap.Pool, block uint64) ingest.NewPool {
	return ingest.NewPool{Pool: pool, Block: block}
}

func int128(decimal string) uniswap.Int128 {
	x, _ := new(big.Rat).SetString(decimal)
	words, _ := uint256.FromBig(x.Num())
	return uniswap.Int128{Hi: int64(words[1]), Lo: words[0]}
}

func origin(block uint64, index uint32) ingest.Origin {
	return ingest.Origin{Block: block, Index: index, Time: genesis + block, TxHash: common.BigToHash(big.NewInt(int64(block)))}
}

func swap(pool uniswap.Pool, block uint64, amount0, amount1 string, liquidity float64) ingest.Swap {
	var sqrtPrice uint256.Int // the pool ends at the price that was paid
	if a, b := int128(amount0).Big(), int128(amount1).Big(); a.Sign() != 0 {
		sqrtPrice.SetFromBig(b.Sqrt(b.Abs(b.Quo(b.Lsh(b, 192), a))))
	}
	return ingest.Swap{Origin: origin(block, 0), Swap: uniswap.Swap{
		SqrtPriceX96: sqrtPrice,
		PoolID:       pool.ID(), Amount0: int128(amount0), Amount1: int128(amount1), Fee: pool.Key.Fee,
		Liquidity: *uint256.MustFromDecimal(fmt.Sprintf("%.0f", math.Round(liquidity))),
	}}
}

func change(pool uniswap.Pool, block uint64, delta int64) ingest.LiquidityChange {
	return ingest.LiquidityChange{Origin: origin(block, 1), ModifyLiquidity: uniswap.ModifyLiquidity{PoolID: pool.ID(), Delta: big.NewInt(delta)}}
}

// batch makes a settled batch of pools, swaps and liquidity changes.
func batch(from, to uint64, logs ...any) *ingest.Batch {
	b := &ingest.Batch{Range: store.Range{From: from, To: to}, Streams: store.LogStreams}
	for _, log := range logs {
		switch log := log.(type) {
		case ingest.NewPool:
			b.Pools = append(b.Pools, log)
		case ingest.Swap:
			b.Swaps = append(b.Swaps, log)
		case ingest.LiquidityChange:
			b.Changes = append(b.Changes, log)
		}
	}
	return b
}

// advance applies a batch whose last block is the head.
func (x testIndex) advance(from, to uint64, logs ...any) {
	b := batch(from, to, logs...)
	b.Head = &chain.Header{Number: to, Time: genesis + to}
	x.apply(b)
}

func (x testIndex) apply(batches ...*ingest.Batch) {
	require.NoError(x.t, x.Apply(x.t.Context(), batches...))
	require.NoError(x.t, x.Rank(x.t.Context()))
}

func (x testIndex) rows(query string) []string { return indextest.Rows(x.t, x.Path(), query) }

func (x testIndex) dump() map[string][]string {
	views := map[string][]string{}
	for _, view := range x.rows(`SELECT name FROM sqlite_schema WHERE name LIKE 'v\_%' ESCAPE '\' AND name != 'v_hours'`) {
		views[view] = x.rows(`SELECT * FROM ` + view + ` ORDER BY 1, 2`)
	}
	return views
}
