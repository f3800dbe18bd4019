package candidates

import (
	"context"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

var eth, weth, usdg = common.Address{}, common.Address{1}, common.Address{2}

// onePair is an index of ETH/USDG pools, busiest first.
type onePair []store.Pool

func (x onePair) PairPools(_ context.Context, _, _ common.Address, limit int) ([]store.Pool, error) {
	return x[:min(limit, len(x))], nil
}

func (onePair) Partners(context.Context, common.Address, int) ([]store.Partner, error) {
	return nil, nil
}

func pool(fee uint32, hook byte, swaps int64, liquidity float64) store.Pool {
	key := uniswap.PoolKey{Currency1: usdg, Fee: fee, TickSpacing: 1, Hooks: common.Address{hook}}
	return store.Pool{Pool: uniswap.Pool{Protocol: uniswap.V4, Key: key}, RecentSwaps: swaps, Liquidity: liquidity}
}

func allowedFees(t *testing.T, f *Finder) (fees []uint32) {
	_, err := f.AddRoutes(t.Context(), eth, usdg, Rules{})
	require.NoError(t, err)
	for _, p := range f.Pools {
		if p.Barred == "" {
			fees = append(fees, p.Key.Fee)
		}
	}
	return fees
}

func TestBarredPoolsDoNotCrowdOthersOut(t *testing.T) {
	var index onePair
	for i := range uint32(200) {
		index = append(index, pool(1000+i, 1, 1e6, 1e20))
	}
	index = append(index, pool(500, 2, 5, 0))
	f := NewFinder(index, NewExtra(weth), usdg, 4, func(p uniswap.Pool) string {
		return map[byte]string{1: "barred"}[p.Key.Hooks[0]]
	})
	assert.Equal(t, []uint32{500}, allowedFees(t, f))
	assert.Len(t, f.Pools, 1+2*4)
}

func TestLivePoolsRankAboveThousandsOfDeadOnes(t *testing.T) {
	extra := NewExtra(weth)
	for i := range uint32(3000) {
		extra.Add(Listed{Pool: pool(10_000+i, 0, 0, 0)}, Listed{Pool: pool(900_000+i, 0, 9, 1e30)})
	}
	extra.Add(Listed{Pool: pool(1, 0, 7, 10)}, Listed{Pool: pool(2, 0, 0, 1e18)}, Listed{Pool: pool(3, 1, 0, 0)})
	fees := allowedFees(t, NewFinder(nil, extra, usdg, 2, nil))
	assert.Len(t, fees, 6)
	assert.Subset(t, fees[:3], []uint32{1, 2, 3}, "the busy, the deep, and the hooked that shows nothing")
}
