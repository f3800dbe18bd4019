package routing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm/lookup"
	"github.com/hookline/hookline/routing/internal/candidates"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	// maxLookups is how many traded pools, busiest first, Discover finds the keys of.
	maxLookups = 4000
	// idsPerFilter stays under the 1,000 topics that the public endpoint takes in one filter.
	idsPerFilter = 900
	// maxOldPages bounds the search of older logs for keys that the PositionManager does not know.
	maxOldPages = 64
)

// Discover adds the pools that were created, or in v4 traded, in the latest blocks.
// It serves when no indexer has covered them. What it found before an error is kept.
func (r *Router) Discover(ctx context.Context, blocks uint64) error {
	if blocks == 0 {
		return nil
	}
	s := &scan{client: r.client.Background(), profile: r.profile, pools: map[common.Hash]*store.Pool{}}
	err := s.run(ctx, blocks)
	for _, p := range s.pools {
		if p.Protocol != 0 {
			r.extra.Add(candidates.Listed{Pool: *p, Source: SourceScan})
		}
	}
	if err != nil {
		return fmt.Errorf("discover pools: %w", err)
	}
	return nil
}

// scan collects pools from logs. One that was only traded has no key, and so no protocol, at first.
type scan struct {
	client  *chain.Client
	profile *chain.Profile
	pools   map[common.Hash]*store.Pool
}

func (s *scan) run(ctx context.Context, blocks uint64) error {
	var head chain.Header
	if err := s.client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return err
	}
	from := max(head.Number-min(blocks-1, head.Number), s.profile.StartBlock)
	contracts := &s.profile.Contracts
	// Each topic goes alone, since the public endpoint allows a far wider range for that.
	for _, f := range []chain.Filter{
		filterOf(contracts.PoolManager, uniswap.TopicInitialize),
		filterOf(contracts.V3Factory, uniswap.TopicPoolCreated),
		filterOf(contracts.PoolManager, uniswap.TopicSwap),
	} {
		if f.Addresses[0] == (common.Address{}) {
			continue
		}
		if err := s.read(ctx, f, from, head.Number); err != nil {
			return err
		}
	}
	return s.findKeys(ctx, from)
}

func filterOf(c chain.Contract, topic common.Hash) chain.Filter {
	return chain.Filter{Addresses: []common.Address{c.Address}, Topics: [][]common.Hash{{topic}}}
}

// read records the logs of a range, newest page first.
func (s *scan) read(ctx context.Context, f chain.Filter, from, to uint64) error {
	for from <= to {
		page, err := s.client.Logs(ctx, f, from, to)
		if err != nil {
			return err
		}
		for i := range page.Logs {
			if err := s.record(f.Topics[0][0], &page.Logs[i]); err != nil {
				return err
			}
		}
		if page.From <= from {
			break
		}
		to = page.From - 1
	}
	return nil
}

func (s *scan) record(topic common.Hash, log *chain.Log) error {
	if topic == uniswap.TopicSwap {
		swap, err := uniswap.ParseSwap(log)
		if err != nil {
			return err
		}
		p := s.pool(swap.PoolID)
		p.Swaps, p.RecentSwaps, p.Liquidity = p.Swaps+1, p.Swaps+1, max(p.Liquidity, swap.Liquidity.Float64())
		return nil
	}
	parse := uniswap.ParseInitialize
	if topic == uniswap.TopicPoolCreated {
		parse = uniswap.ParsePoolCreated
	}
	created, err := parse(log)
	if err != nil {
		return err
	}
	p := s.pool(created.ID())
	p.Pool, p.CreatedBlock = created, log.Block
	return nil
}

func (s *scan) pool(id common.Hash) *store.Pool {
	if s.pools[id] == nil {
		s.pools[id] = &store.Pool{}
	}
	return s.pools[id]
}

// keyless returns up to n of the busiest pools whose keys are still unknown.
func (s *scan) keyless(n int) []common.Hash {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(s.pools)), func(id common.Hash) bool { return s.pools[id].Protocol != 0 })
	slices.SortFunc(ids, func(a, b common.Hash) int {
		return cmp.Or(cmp.Compare(s.pools[b].Swaps, s.pools[a].Swaps), a.Cmp(b))
	})
	return ids[:min(n, len(ids))]
}

// findKeys asks the PositionManager about the pools that were only traded, and
// looks for the creation of the rest in the blocks before the scan.
func (s *scan) findKeys(ctx context.Context, before uint64) error {
	keep := func(found []lookup.Found, err error) error {
		for _, f := range found {
			p := s.pool(f.ID())
			p.Pool, p.CreatedBlock = f.Pool, f.Block
		}
		return err
	}
	ask := lookup.Chain{Client: s.client, Contracts: s.profile.Contracts}
	if err := keep(ask.Keys(ctx, s.keyless(maxLookups))); err != nil || before <= s.profile.StartBlock {
		return err
	}
	return keep(ask.Search(ctx, s.keyless(idsPerFilter), store.Ranges{{From: s.profile.StartBlock, To: before - 1}}, maxOldPages))
}
