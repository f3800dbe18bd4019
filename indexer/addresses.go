package indexer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	// addressesPerFilter leaves room for topics under the usual cap of 1,000 values.
	addressesPerFilter = 900
	// maxPagesPerRead bounds the busiest pools' replies that one read holds. The
	// more it holds, the less often the quiet pools are asked about.
	maxPagesPerRead = 8
	// restPerFilter keeps rereading the tail, which asks about every pool, to a small share of the rate limit.
	restPerFilter = 3 * time.Second
	// refusalMemory is how long the endpoints are taken to need addresses.
	refusalMemory = 10 * time.Minute
)

// addressLists names the v3 pools to endpoints that refuse a log query without an address.
type addressLists struct {
	store     ingest.Index
	perFilter int
	// refused is when they last did, in Unix nanoseconds. filters is how many all the pools took.
	refused, filters atomic.Int64
}

func (a *addressLists) needed() bool {
	return time.Since(time.Unix(0, a.refused.Load())) < refusalMemory
}

// rest is how long to wait between readings of the tail.
func (a *addressLists) rest() time.Duration {
	if !a.needed() {
		return 0
	}
	return time.Duration(a.filters.Load()) * restPerFilter
}

// span is how many blocks to give one reader.
func (s source) span() uint64 {
	if len(s.filter.Addresses) == 0 && s.lists.needed() {
		return math.MaxInt64
	}
	return s.client.Span(s.filter)
}

// logs reads the end of a range, and says which streams the page is complete for.
func (s source) logs(ctx context.Context, r store.Range) (chain.Page, []store.Stream, error) {
	if len(s.filter.Addresses) == 0 && s.lists.needed() {
		return s.logsByAddress(ctx, r)
	}
	page, err := s.client.Logs(ctx, s.filter, r.From, r.To)
	if len(s.filter.Addresses) > 0 || !errors.Is(err, chain.ErrRefused) {
		return page, s.streams, err
	}
	// Providers word this refusal in many ways. It shows in that the other query works.
	page, streams, err := s.logsByAddress(ctx, r)
	if err == nil {
		s.lists.refused.Store(time.Now().UnixNano())
	}
	return page, streams, err
}

// logsByAddress asks for the contracts by name. A hurried read takes one filter,
// and leaves the swaps of long-idle pools until the tail is read again.
func (s source) logsByAddress(ctx context.Context, r store.Range) (chain.Page, []store.Stream, error) {
	status, err := s.lists.store.Status(ctx) // before the list, which then has all that this promises
	if err != nil {
		return chain.Page{}, nil, err
	}
	size, limit := s.lists.perFilter, math.MaxInt32
	if s.hurried {
		limit = size
	}
	pools, err := s.lists.store.V3Pools(ctx, r, limit)
	if err != nil {
		return chain.Page{}, nil, err
	}
	if !s.hurried {
		s.lists.filters.Store(int64(1 + len(pools)/size))
	}

	busiest, rest := pools[:min(len(pools), size)], slices.Clone(pools[min(len(pools), size):])
	first := append([]common.Address{s.contracts.PoolManager.Address, s.contracts.V3Factory.Address}, busiest...)
	page, err := s.pages(ctx, first, r, min(maxPagesPerRead, 1+len(rest)/size))
	if err != nil {
		return page, nil, err
	}
	for i := range page.Logs {
		if log := &page.Logs[i]; log.Topics[0] == uniswap.TopicPoolCreated && !s.foreign(*log) {
			if pool, err := uniswap.ParsePoolCreated(log); err == nil && !slices.Contains(pools, pool.Address) {
				rest = append(rest, pool.Address)
			}
		}
	}
	for addresses := range slices.Chunk(rest, size) {
		more, err := s.pages(ctx, addresses, store.Range{From: page.From, To: page.To}, math.MaxInt)
		if err != nil {
			return page, nil, err
		}
		page.Logs = append(page.Logs, more.Logs...)
	}
	slices.SortFunc(page.Logs, func(a, b chain.Log) int { return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index)) })

	streams := s.streams
	earlier := store.Ranges{{From: status.StartBlock, To: page.To}}.Without(store.Range{From: page.From, To: math.MaxInt64})
	if len(streams) > 1 && len(earlier.Without(status.Coverage[store.V3Pools]...)) > 0 {
		streams = slices.DeleteFunc(slices.Clone(streams), func(stream store.Stream) bool { return stream == store.V3Swaps })
	}
	return page, streams, nil
}

// pages joins up to so many replies, from the end of a range backwards.
func (s source) pages(ctx context.Context, addresses []common.Address, r store.Range, most int) (chain.Page, error) {
	// In order, since the client knows a filter's density by its addresses.
	s.filter.Addresses = slices.SortedFunc(slices.Values(addresses), common.Address.Cmp)
	joined := chain.Page{From: r.To + 1, To: r.To}
	for ; most > 0 && joined.From > r.From; most-- {
		page, err := s.client.Logs(ctx, s.filter, r.From, joined.From-1)
		if err != nil {
			return joined, err
		}
		joined.From, joined.Logs = page.From, append(joined.Logs, page.Logs...)
	}
	return joined, nil
}
