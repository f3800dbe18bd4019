package candidates

import (
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Listed is a pool that came from outside the index.
type Listed struct {
	store.Pool
	Source string
}

// Extra holds pools that the index may lack. It is safe for concurrent use.
type Extra struct {
	weth common.Address

	mu       sync.RWMutex
	pools    map[uniswap.Pool]*Listed
	pairs    map[pair][]*Listed
	partners map[common.Address][]common.Address
}

// NewExtra returns an empty set of pools.
func NewExtra(weth common.Address) *Extra {
	return &Extra{
		weth: weth, pools: map[uniswap.Pool]*Listed{}, pairs: map[pair][]*Listed{},
		partners: map[common.Address][]common.Address{},
	}
}

// Add adds pools. One that is there already keeps its source, and the larger of each figure.
func (x *Extra) Add(pools ...Listed) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, p := range pools {
		if known := x.pools[p.Pool.Pool]; known != nil {
			raise(&known.Pool, p.Pool)
			continue
		}
		a, b := snapshot.Asset(p.Key.Currency0, x.weth), snapshot.Asset(p.Key.Currency1, x.weth)
		key := pairOf(a, b)
		if len(x.pairs[key]) == 0 && a != b {
			x.partners[a], x.partners[b] = append(x.partners[a], b), append(x.partners[b], a)
		}
		x.pools[p.Pool.Pool], x.pairs[key] = &p, append(x.pairs[key], &p)
	}
}

func raise(p *store.Pool, to store.Pool) {
	p.Swaps, p.RecentSwaps = max(p.Swaps, to.Swaps), max(p.RecentSwaps, to.RecentSwaps)
	p.Positions, p.Liquidity = max(p.Positions, to.Positions), max(p.Liquidity, to.Liquidity)
	p.CreatedBlock = max(p.CreatedBlock, to.CreatedBlock)
}

// All returns every pool, in no order.
func (x *Extra) All() []Listed {
	x.mu.RLock()
	defer x.mu.RUnlock()
	all := make([]Listed, 0, len(x.pools))
	for _, p := range x.pools {
		all = append(all, *p)
	}
	return all
}

// merge adds the extra pools of a pair to those of the index.
func (x *Extra) merge(key pair, indexed []store.Pool) []store.Pool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	merged := slices.Clone(indexed)
	for _, p := range x.pairs[key] {
		if i := slices.IndexFunc(indexed, func(q store.Pool) bool { return q.Pool == p.Pool.Pool }); i >= 0 {
			raise(&merged[i], p.Pool)
		} else {
			merged = append(merged, p.Pool)
		}
	}
	return merged
}

// mergePartners adds the partners in extra pools to those of the index. They count as no hubs:
// only an index can vouch for a Stock Token.
func (x *Extra) mergePartners(asset common.Address, indexed []store.Partner) []store.Partner {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var more []store.Partner
	for _, token := range x.partners[asset] {
		if slices.ContainsFunc(indexed, func(p store.Partner) bool { return p.Token == token }) {
			continue
		}
		partner := store.Partner{Token: token}
		for _, p := range x.pairs[pairOf(asset, token)] {
			partner.RecentSwaps += p.RecentSwaps
		}
		more = append(more, partner)
	}
	return slices.Concat(indexed, busiestFirst(more))
}
