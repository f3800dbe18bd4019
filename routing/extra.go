package routing

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/routing/internal/candidates"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// ExtraPool is a pool that the router knows beside those of its index.
type ExtraPool struct {
	uniswap.Pool
	Swaps, Positions int64
	// Liquidity is the figure in the pools file, or the last one seen in a scan.
	Liquidity float64
	// Source is [SourceFile] or [SourceScan].
	Source string
}

// Where an [ExtraPool] came from.
const (
	SourceFile = "file"
	SourceScan = "discovered"
)

// AddPools makes pools known to the router, beside those of its index.
func (r *Router) AddPools(pools ...ExtraPool) {
	listed := make([]candidates.Listed, len(pools))
	for i, p := range pools {
		listed[i] = candidates.Listed{Source: p.Source, Pool: store.Pool{
			Pool: p.Pool, Swaps: p.Swaps, RecentSwaps: p.Swaps, Positions: p.Positions, Liquidity: p.Liquidity,
		}}
	}
	r.extra.Add(listed...)
}

// ExtraPools lists the pools from [Router.AddPools] and [Router.Discover], most swaps first.
func (r *Router) ExtraPools() []ExtraPool {
	var pools []ExtraPool
	for _, p := range r.extra.All() {
		pools = append(pools, ExtraPool{Pool: p.Pool.Pool, Swaps: p.Swaps, Positions: p.Positions, Liquidity: p.Liquidity, Source: p.Source})
	}
	slices.SortFunc(pools, func(a, b ExtraPool) int {
		if a.Swaps != b.Swaps {
			return cmp.Compare(b.Swaps, a.Swaps)
		}
		return cmp.Or(
			a.Key.Currency0.Cmp(b.Key.Currency0), a.Key.Currency1.Cmp(b.Key.Currency1), a.Key.Hooks.Cmp(b.Key.Hooks),
			cmp.Compare(a.Key.Fee, b.Key.Fee), cmp.Compare(a.Key.TickSpacing, b.Key.TickSpacing), a.Address.Cmp(b.Address),
		)
	})
	return pools
}
