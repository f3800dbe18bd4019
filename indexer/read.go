package indexer

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer/internal/clock"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// source is a way of reading logs, and the streams that it fills.
type source struct {
	client  *chain.Client
	clock   *clock.Clock
	filter  chain.Filter
	streams []store.Stream
}

// source reads one stream. The pool streams ask for one address and one topic,
// for which providers allow far longer ranges than for a list.
func (x *Indexer) source(on *branch, stream store.Stream) source {
	manager, factory := x.profile.Contracts.PoolManager.Address, x.profile.Contracts.V3Factory.Address
	s := source{client: x.background, clock: on.settled, streams: []store.Stream{stream}}
	addresses, topics := []common.Address{manager}, []common.Hash{uniswap.TopicSwap, uniswap.TopicModifyLiquidity}
	switch stream {
	case store.V3Pools:
		addresses, topics = []common.Address{factory}, []common.Hash{uniswap.TopicPoolCreated}
	case store.V4Pools:
		topics = []common.Hash{uniswap.TopicInitialize}
	case store.Provisional:
		addresses, topics = append(addresses, factory), append(topics, uniswap.TopicInitialize, uniswap.TopicPoolCreated)
		s.client, s.clock, s.filter.Provisional = x.client, on.recent, true
	}
	s.filter.Addresses, s.filter.Topics = addresses, [][]common.Hash{topics}
	return s
}

// settling reads all that a provisional block holds, for the last time.
func (x *Indexer) settling(on *branch) source {
	s := x.source(on, store.Provisional)
	s.client, s.clock, s.filter.Provisional = x.background, on.settled, false
	s.streams = []store.Stream{store.V3Pools, store.V4Pools, store.Swaps}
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
	page, err := s.client.Logs(ctx, s.filter, r.From, r.To)
	var b *ingest.Batch
	if err == nil {
		b, err = s.decode(ctx, page, head)
	}
	if err != nil {
		return nil, fmt.Errorf("blocks %d to %d: %w", r.From, r.To, err)
	}
	return b, nil
}

func (s source) decode(ctx context.Context, page chain.Page, head uint64) (*ingest.Batch, error) {
	var timed []uint64
	for i := range page.Logs {
		if log := &page.Logs[i]; log.Topics[0] == uniswap.TopicSwap || log.Topics[0] == uniswap.TopicModifyLiquidity {
			timed = append(timed, log.Block)
		}
	}
	times, err := s.clock.Times(ctx, timed, head)
	if err != nil {
		return nil, err
	}

	b := &ingest.Batch{Range: store.Range{From: page.From, To: page.To}, Streams: s.streams, Swaps: make([]ingest.Swap, 0, len(timed))}
	for i := range page.Logs {
		if err := appendLog(b, &page.Logs[i], times); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// appendLog adds a log to a batch. times are those of the swaps and liquidity
// changes, in order.
func appendLog(b *ingest.Batch, log *chain.Log, times []uint64) error {
	if n := len(b.Blocks); n == 0 || b.Blocks[n-1].Number != log.Block {
		b.Blocks = append(b.Blocks, ingest.BlockID{Number: log.Block, Hash: log.BlockHash})
	}
	origin := func() ingest.Origin {
		return ingest.Origin{Block: log.Block, Index: log.Index, TxHash: log.TxHash, Time: times[len(b.Swaps)+len(b.Changes)]}
	}
	switch log.Topics[0] {
	case uniswap.TopicSwap:
		swap, err := uniswap.ParseSwap(log)
		b.Swaps = append(b.Swaps, ingest.Swap{Origin: origin(), Swap: swap})
		return err
	case uniswap.TopicModifyLiquidity:
		change, err := uniswap.ParseModifyLiquidity(log)
		b.Changes = append(b.Changes, ingest.LiquidityChange{Origin: origin(), ModifyLiquidity: change})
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

func logCount(b *ingest.Batch) int { return len(b.Pools) + len(b.Swaps) + len(b.Changes) }
