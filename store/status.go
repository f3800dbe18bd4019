package store

import (
	"context"
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/index"
)

const (
	// MaxLag is how long the index may go without seeing the chain's head before
	// it counts as stale.
	MaxLag = time.Minute
	// maxLagBlocks is MaxLag at ten blocks a second.
	maxLagBlocks = 600
)

// Status says how far the index has come. It is cheap to read.
type Status struct {
	ChainID    uint64
	StartBlock uint64
	// HeadBlock is the newest indexed block and HeadTime its Unix time.
	HeadBlock, HeadTime uint64
	// CheckedAt is when an indexer last saw that HeadBlock was the chain's head,
	// and AdvancedAt when HeadBlock last moved.
	CheckedAt, AdvancedAt time.Time
	// History is how long raw swaps are kept; 0 keeps them all. HistoryBlock is
	// where that begins, once HistoryKnown.
	History      time.Duration
	HistoryBlock uint64
	HistoryKnown bool
	Coverage     Coverage
	// Pools counts those with a known key, and Swaps every swap ever indexed.
	Pools, Hooks, Swaps int64
}

// Status reads the index's progress.
func (s *Store) Status(ctx context.Context) (Status, error) {
	var st Status
	var checked, advanced, history int64
	type covered struct {
		stream Stream
		Range
	}
	rows, err := index.List(ctx, s.file(), func(c *covered) []any {
		return []any{
			&c.stream, &c.From, &c.To, &st.ChainID, &st.StartBlock, &st.HeadBlock, &st.HeadTime, &checked, &advanced,
			&history, &st.HistoryBlock, &st.HistoryKnown, &st.Pools, &st.Hooks, &st.Swaps,
		}
	}, `
		SELECT coalesce(stream, ''), coalesce(from_block, 0), coalesce(to_block, 0),
			chain_id, start_block, head_block, head_time, checked_at, advanced_at,
			history, coalesce(history_block, start_block), history_block IS NOT NULL, pools, (SELECT count(*) FROM hooks), swaps
		FROM meta LEFT JOIN coverage ORDER BY stream, from_block`)
	st.CheckedAt, st.AdvancedAt, st.History = time.Unix(checked, 0), time.Unix(advanced, 0), time.Duration(history)*time.Second
	st.Coverage = Coverage{}
	for _, row := range rows {
		if row.stream != "" {
			st.Coverage[row.stream] = append(st.Coverage[row.stream], row.Range)
		}
	}
	return st, err
}

// Empty reports whether no block has been indexed.
func (st Status) Empty() bool { return st.HeadTime == 0 }

// wanted is the blocks that a stream should hold.
func (st Status) wanted(stream Stream) Ranges {
	from := st.StartBlock
	if stream == Swaps {
		from = st.HistoryBlock
	}
	return Ranges{{0, st.HeadBlock}}.Within(from, st.HeadBlock)
}

// Missing is the blocks that a stream has still to read for the first time.
func (st Status) Missing(stream Stream) Ranges {
	return st.wanted(stream).Without(st.Coverage[stream]...).Without(st.Coverage[Provisional]...)
}

// Progress is the part of a stream that has been read, from 0 to 1.
func (st Status) Progress(stream Stream) float64 {
	wanted, missing := st.wanted(stream).Blocks(), st.Missing(stream).Blocks()
	switch {
	case st.Empty():
		return 0
	case missing == 0:
		return 1
	}
	return float64(wanted-missing) / float64(wanted)
}

// Lag is the time since the index was last seen to be at the chain's head.
func (st Status) Lag() time.Duration {
	return max(0, time.Since(st.CheckedAt).Truncate(time.Second))
}

// Problem is one line on why answers from the index may be out of date or
// incomplete, with the command that fixes it. It is "" for a sound index.
// chainHead is the chain's newest block, or 0 if the caller does not know it.
func (st Status) Problem(chainHead uint64) string {
	pools := min(st.Progress(V3Pools), st.Progress(V4Pools))
	switch {
	case st.Empty():
		return "The index is empty. Fill it with `indexer run`."
	case chainHead > st.HeadBlock+maxLagBlocks:
		return fmt.Sprintf("The index is stale: %d blocks behind the chain. Keep `indexer run` running.", chainHead-st.HeadBlock)
	case st.Lag() > MaxLag && (chainHead == 0 || chainHead > st.HeadBlock):
		return fmt.Sprintf("The index is stale: last updated %s ago. Keep `indexer run` running.", st.Lag())
	case pools < 1:
		return fmt.Sprintf("The index has read %d%% of the chain for pools, so a quiet old pool may be missing. Keep `indexer run` running.", int(100*pools))
	}
	return ""
}
