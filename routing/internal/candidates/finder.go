// Package candidates picks, from an index of perhaps a million pools, the few that one
// quote or one set of prices should read from the chain.
package candidates

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	// maxAsk is the largest limit passed to the index, when barred pools keep filling its lists.
	maxAsk = 1024
	// baitFee is the fee, in millionths, above which a pool is taken for bait.
	baitFee = 100_000
)

// Index lists the pools that exist.
type Index interface {
	PairPools(ctx context.Context, a, b common.Address, limit int) ([]store.Pool, error)
	Partners(ctx context.Context, token common.Address, limit int) ([]store.Partner, error)
}

type pair [2]common.Address

func pairOf(a, b common.Address) pair {
	if a.Cmp(b) > 0 {
		return pair{b, a}
	}
	return pair{a, b}
}

// Finder gathers the candidates of one request. It asks the index about each pair once.
type Finder struct {
	// Pools are all the candidates so far.
	Pools []*snapshot.Pool

	index    Index
	extra    *Extra
	dollar   common.Address
	perPair  int
	bar      func(uniswap.Pool) string
	pairs    map[pair]int // how many pools each has
	partners map[common.Address][]store.Partner
}

// NewFinder returns a finder over an index and extra pools. Either of index and bar may be nil.
func NewFinder(index Index, extra *Extra, dollar common.Address, perPair int, bar func(uniswap.Pool) string) *Finder {
	return &Finder{
		index: index, extra: extra, dollar: dollar, perPair: perPair, bar: bar,
		pairs: map[pair]int{}, partners: map[common.Address][]store.Partner{},
	}
}

func (f *Finder) reason(p uniswap.Pool) string {
	if f.bar == nil {
		return ""
	}
	return f.bar(p)
}

// addPair adds the best pools of a pair, and reports whether it has any.
func (f *Finder) addPair(ctx context.Context, a, b common.Address, limit int) (bool, error) {
	key := pairOf(a, b)
	if n, added := f.pairs[key]; added || a == b {
		return n > 0, nil
	}
	listed, err := f.list(ctx, a, b, limit)
	if err != nil {
		return false, fmt.Errorf("list the pools of a pair: %w", err)
	}
	var allowed, barred []store.Pool
	for _, p := range f.extra.merge(key, listed) {
		if f.reason(p.Pool) == "" {
			allowed = append(allowed, p)
		} else {
			barred = append(barred, p)
		}
	}
	before := len(f.Pools)
	f.keep(allowed, 3*limit)
	f.keep(barred, 2*limit) // to tell what barring them costs
	f.pairs[key] = len(f.Pools) - before
	return len(f.Pools) > before, nil
}

// list asks again, with room for them, as long as barred pools may have crowded others out.
func (f *Finder) list(ctx context.Context, a, b common.Address, limit int) (pools []store.Pool, err error) {
	for ask := limit; f.index != nil; {
		before := len(pools)
		if pools, err = f.index.PairPools(ctx, a, b, ask); err != nil {
			return nil, err
		}
		barred := 0
		for _, p := range pools {
			if f.reason(p.Pool) != "" {
				barred++
			}
		}
		// The index's shortest list, that of new hooked pools, is half the limit.
		if len(pools) == before || 4*barred <= ask || ask >= maxAsk {
			break
		}
		ask = min(limit+4*barred, maxAsk)
	}
	return pools, nil
}

func (f *Finder) keep(pools []store.Pool, n int) {
	for i, p := range ranked(pools)[:min(n, len(pools))] {
		pool := snapshot.NewPool(p.Pool, f.extra.weth)
		pool.Rank, pool.Barred = i, f.reason(p.Pool)
		f.Pools = append(f.Pools, pool)
	}
}

// ranked takes turns among the busiest, the deepest, v3 pools and the newest. None of those
// measures is enough: a hooked pool may show no liquidity, and v3 swaps are not indexed.
func ranked(pools []store.Pool) []store.Pool {
	place := make([]int, len(pools))
	order := make([]int, len(pools))
	for i, p := range pools {
		order[i], place[i] = i, 4*len(pools)
		if isBait(p) {
			place[i]++
		}
	}
	for _, measure := range []struct {
		of     func(*store.Pool) float64
		stride int
	}{
		{func(p *store.Pool) float64 { return float64(p.RecentSwaps) + float64(p.Swaps)/1e9 }, 1},
		{func(p *store.Pool) float64 { return p.Liquidity }, 1},
		{func(p *store.Pool) float64 { return oneIf(p.Protocol == uniswap.V3) }, 1},
		{func(p *store.Pool) float64 { return oneIf(p.Hooked()) * float64(p.CreatedBlock+1) }, 2},
		{func(p *store.Pool) float64 { return float64(p.CreatedBlock + 1) }, 3},
	} {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(measure.of(&pools[b]), measure.of(&pools[a])) })
		next := measure.stride
		for _, i := range order {
			if measure.of(&pools[i]) > 0 && !isBait(pools[i]) {
				place[i], next = min(place[i], next), next+measure.stride
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(place[a], place[b]), cmp.Compare(pools[b].RecentSwaps, pools[a].RecentSwaps))
	})
	sorted := make([]store.Pool, len(pools))
	for at, i := range order {
		sorted[at] = pools[i]
	}
	return sorted
}

func isBait(p store.Pool) bool { return p.Key.Fee > baitFee && p.Key.Fee != uniswap.DynamicFee }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
