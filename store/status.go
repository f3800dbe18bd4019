package store

import (
	"context"
	"math"
	"time"

	"github.com/hookline/hookline/internal/index"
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
	// AliveAt is when an indexer was last running, and Failures is its work that kept failing.
	AliveAt  time.Time
	Failures []Failure
	// History is how long raw swaps are kept; 0 keeps them all. HistoryBlock is
	// where that begins, once HistoryKnown.
	History      time.Duration
	HistoryBlock uint64
	HistoryKnown bool
	Coverage     Coverage
	// Pools counts those with a known key. Swaps and V3Swaps count those ever
	// indexed of v4 and of v3.
	Pools, Hooks, Swaps, V3Swaps int64

	maxBlockAge time.Duration
	// v3From is where the counting of v3 swaps begins in a converted index.
	v3From uint64
}

// Status reads the index's progress.
func (s *Store) Status(ctx context.Context) (Status, error) {
	st := Status{maxBlockAge: time.Duration(s.file().Profile().MaxBlockAgeSeconds) * time.Second}
	var checked, advanced, alive, history int64
	var failing bool
	type covered struct {
		stream Stream
		Range
	}
	rows, err := index.List(ctx, s.file(), func(c *covered) []any {
		return []any{
			&c.stream, &c.From, &c.To, &st.ChainID, &st.StartBlock, &st.HeadBlock, &st.HeadTime, &checked, &advanced,
			&history, &st.HistoryBlock, &st.HistoryKnown, &st.Pools, &st.Hooks, &st.Swaps, &st.V3Swaps, &st.v3From, &alive, &failing,
		}
	}, `
		SELECT coalesce(stream, ''), coalesce(from_block, 0), coalesce(to_block, 0),
			chain_id, start_block, head_block, head_time, checked_at, advanced_at,
			history, coalesce(history_block, start_block), history_block IS NOT NULL, pools, (SELECT count(*) FROM hooks), swaps,
			v3_swaps, v3_from, alive_at, EXISTS (SELECT 1 FROM failures)
		FROM meta LEFT JOIN coverage ORDER BY stream, from_block`)
	st.CheckedAt, st.AdvancedAt, st.History = time.Unix(checked, 0), time.Unix(advanced, 0), time.Duration(history)*time.Second
	st.AliveAt, st.Coverage = time.Unix(alive, 0), Coverage{}
	for _, row := range rows {
		if row.stream != "" {
			st.Coverage[row.stream] = append(st.Coverage[row.stream], row.Range)
		}
	}
	if failing {
		st.Failures, err = index.List(ctx, s.file(), func(f *Failure) []any { return []any{&f.Job, &f.Cause, (*unixTime)(&f.Since), &f.Error} },
			`SELECT job, cause, since, error FROM failures ORDER BY job`)
	}
	return st, err
}

type unixTime time.Time

func (t *unixTime) Scan(src any) error {
	seconds, _ := src.(int64)
	*t = unixTime(time.Unix(seconds, 0).UTC())
	return nil
}

// FirstSwapHour is the Unix time of the oldest hour in the totals, or 0 if there is none.
func (s *Store) FirstSwapHour(ctx context.Context) (uint64, error) {
	start, _, err := index.Find(ctx, s.file(), index.Column[uint64], `SELECT coalesce(min(hour), 0) * 3600 FROM hours`)
	return start, err
}

// Empty reports whether no block has been indexed.
func (st Status) Empty() bool { return st.HeadTime == 0 }

// wanted is the blocks that a stream should hold. For swaps that is the kept
// history, and before it whatever the totals lack since they began: an outage
// longer than the history would leave a hole in them.
func (st Status) wanted(stream Stream) Ranges {
	all := Ranges{{0, st.HeadBlock}}.Within(st.StartBlock, st.HeadBlock)
	counted, from := Rollups, st.Coverage.first(Rollups, Provisional)
	switch stream {
	case Swaps:
	case V3Swaps:
		counted, from = V3Rollups, min(max(from, st.v3From), st.Coverage.first(V3Rollups))
	default:
		return all
	}
	done := st.Coverage[counted].Without(Range{st.HistoryBlock, math.MaxInt64})
	return all.Within(min(from, st.HistoryBlock), st.HeadBlock).Without(done...)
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

// SwapProgress is the Progress of v4's or v3's swaps, whichever is less.
func (st Status) SwapProgress() float64 { return min(st.Progress(Swaps), st.Progress(V3Swaps)) }
