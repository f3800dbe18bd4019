package indexer

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer/internal/clock"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// source is a way of reading logs, and the streams that it fills.
type source struct {
	client    *chain.Client
	clock     *clock.Clock
	contracts *chain.Contracts
	lists     *addressLists
	filter    chain.Filter
	streams   []store.Stream
	// hurried is set at the head, where every request delays the next block.
	hurried bool
}

// source reads one stream. The pool streams ask for one address and one topic,
// for which providers allow far longer ranges than for a list. The v3 pools are
// too many to list, so their swaps are asked for by topic alone, and so is the
// head, which then takes one request. Where that is refused, see addressLists.
func (x *Indexer) source(on *branch, stream store.Stream) source {
	s := source{client: x.background, clock: on.settled, contracts: &x.profile.Contracts, lists: &x.lists, streams: []store.Stream{stream}}
	addresses, topics := []common.Address{s.contracts.PoolManager.Address}, []common.Hash{uniswap.TopicSwap, uniswap.TopicModifyLiquidity}
	switch stream {
	case store.V3Pools:
		addresses, topics = []common.Address{s.contracts.V3Factory.Address}, []common.Hash{uniswap.TopicPoolCreated}
	case store.V4Pools:
		topics = []common.Hash{uniswap.TopicInitialize}
	case store.V3Swaps:
		addresses, topics = nil, []common.Hash{uniswap.TopicV3Swap}
	case store.Provisional:
		addresses, topics = nil, append(topics, uniswap.TopicInitialize, uniswap.TopicPoolCreated, uniswap.TopicV3Swap)
		s.client, s.clock, s.filter.Provisional = x.client, on.recent, true
	}
	s.filter.Addresses, s.filter.Topics = addresses, [][]common.Hash{topics}
	return s
}

// settling reads all that a provisional block holds, for the last time.
func (x *Indexer) settling(on *branch) source {
	s := x.source(on, store.Provisional)
	s.client, s.clock, s.filter.Provisional, s.streams = x.background, on.settled, false, store.LogStreams
	return s
}

// each reads a range one reply at a time, newest first.
func (s source) each(ctx context.Context, r store.Range, head uint64, use func(*ingest.Batch) error) error {
	for {
		b, err := s.newest(ctx, r, head)
		if err != nil {
			return err
		}
		if err := use(b); err != nil || b.From <= r.From {
			return err
		}
		r.To = b.From - 1
	}
}

// newest reads as much of the end of a range as one reply holds.
func (s source) newest(ctx context.Context, r store.Range, head uint64) (*ingest.Batch, error) {
	page, streams, err := s.logs(ctx, r)
	var b *ingest.Batch
	if err == nil {
		s.streams = streams
		b, err = s.decode(ctx, page, head)
	}
	if err != nil {
		return nil, fmt.Errorf("blocks %d to %d: %w", r.From, r.To, err)
	}
	return b, nil
}

// foreign reports a log that only shares its topic with Uniswap's. Whether a v3
// swap is of the factory's pools is for the index to say.
func (s source) foreign(log chain.Log) bool {
	switch log.Topics[0] {
	case uniswap.TopicV3Swap:
		return false
	case uniswap.TopicPoolCreated:
		return log.Address != s.contracts.V3Factory.Address
	}
	return log.Address != s.contracts.PoolManager.Address
}

func isTimed(log *chain.Log) bool {
	return log.Topics[0] != uniswap.TopicInitialize && log.Topics[0] != uniswap.TopicPoolCreated
}

func (s source) decode(ctx context.Context, page chain.Page, head uint64) (*ingest.Batch, error) {
	logs := slices.DeleteFunc(page.Logs, s.foreign)
	var timed []uint64
	for i := range logs {
		if isTimed(&logs[i]) {
			timed = append(timed, logs[i].Block)
		}
	}
	times, err := s.clock.Times(ctx, timed, head)
	if err != nil {
		return nil, err
	}

	b := &ingest.Batch{Range: store.Range{From: page.From, To: page.To}, Streams: s.streams}
	if s.streams[0] == store.Swaps {
		b.Swaps = make([]ingest.Swap, 0, len(timed))
	}
	for i := range logs {
		log := &logs[i]
		origin := ingest.Origin{Block: log.Block, Index: log.Index, TxHash: log.TxHash}
		if isTimed(log) {
			origin.Time, times = times[0], times[1:]
		}
		if err := appendLog(b, log, origin); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func appendLog(b *ingest.Batch, log *chain.Log, origin ingest.Origin) error {
	if n := len(b.Blocks); n == 0 || b.Blocks[n-1].Number != log.Block {
		b.Blocks = append(b.Blocks, ingest.BlockID{Number: log.Block, Hash: log.BlockHash})
	}
	switch log.Topics[0] {
	case uniswap.TopicSwap:
		swap, err := uniswap.ParseSwap(log)
		b.Swaps = append(b.Swaps, ingest.Swap{Origin: origin, Swap: swap})
		return err
	case uniswap.TopicV3Swap:
		// Any contract can write this topic. One that gets the rest wrong is no pool.
		if swap, err := uniswap.ParseV3Swap(log); err == nil {
			b.V3Swaps = append(b.V3Swaps, ingest.V3Swap{Origin: origin, V3Swap: swap})
		}
		return nil
	case uniswap.TopicModifyLiquidity:
		change, err := uniswap.ParseModifyLiquidity(log)
		b.Changes = append(b.Changes, ingest.LiquidityChange{Origin: origin, ModifyLiquidity: change})
		return err
	case uniswap.TopicInitialize:
		pool, err := uniswap.ParseInitialize(log)
		b.Pools = append(b.Pools, ingest.NewPool{Pool: pool, Block: log.Block})
		return err
	default:
		pool, err := uniswap.ParsePoolCreated(log)
		b.Pools = append(b.Pools, ingest.NewPool{Pool: pool, Block: log.Block})
		return err
	}
}

func logCount(b *ingest.Batch) int {
	return len(b.Pools) + len(b.Swaps) + len(b.V3Swaps) + len(b.Changes)
}
