package store

import (
	"cmp"
	"slices"
)

// Stream is a kind of rows whose progress is kept by itself.
type Stream string

// The streams, as v_coverage names them.
const (
	V3Pools Stream = "v3_pools"
	V4Pools Stream = "v4_pools"
	// Swaps are the raw Swap and ModifyLiquidity rows, which age out.
	Swaps Stream = "swaps"
	// Rollups are the blocks whose swaps have been counted, which stay.
	Rollups Stream = "rollups"
	// Provisional blocks have their rows of every stream, but were read so soon
	// after they were made that they must be read again.
	Provisional Stream = "provisional"
)

// Range is the blocks From to To, both included.
type Range struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

// Ranges is a set of blocks: ranges in rising order that do not touch.
type Ranges []Range

// Blocks counts the blocks in the set.
func (rs Ranges) Blocks() (n uint64) {
	for _, r := range rs {
		n += r.To - r.From + 1
	}
	return n
}

// Without is the set less the given blocks.
func (rs Ranges) Without(cuts ...Range) Ranges {
	for _, cut := range cuts {
		var rest Ranges
		for _, r := range rs {
			if r.From < cut.From {
				rest = append(rest, Range{r.From, min(r.To, cut.From-1)})
			}
			if r.To > cut.To {
				rest = append(rest, Range{max(r.From, cut.To+1), r.To})
			}
		}
		rs = rest
	}
	return rs
}

// Within is the part of the set between two blocks.
func (rs Ranges) Within(from, to uint64) (part Ranges) {
	for _, r := range rs {
		if r = (Range{max(r.From, from), min(r.To, to)}); r.From <= r.To {
			part = append(part, r)
		}
	}
	return part
}

func (rs Ranges) with(more ...Range) (union Ranges) {
	all := slices.Concat(rs, more)
	slices.SortFunc(all, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	for _, r := range all {
		if last := len(union) - 1; last >= 0 && r.From <= union[last].To+1 {
			union[last].To = max(union[last].To, r.To)
		} else {
			union = append(union, r)
		}
	}
	return union
}

func (rs Ranges) contains(block uint64) bool {
	return slices.ContainsFunc(rs, func(r Range) bool { return r.From <= block && block <= r.To })
}

// Coverage is the blocks that each stream has been read for.
type Coverage map[Stream]Ranges

// agedOut is the blocks whose swaps are in the rollups but have no raw rows.
func (c Coverage) agedOut() Ranges {
	return c[Rollups].Without(c[Swaps]...)
}

const coverageQuery = `SELECT stream, from_block, to_block FROM coverage ORDER BY stream, from_block`

type coverageRow struct {
	stream Stream
	Range
}

func (r *coverageRow) fields() []any { return []any{&r.stream, &r.From, &r.To} }

func coverageOf(rows []coverageRow) Coverage {
	c := Coverage{}
	for _, row := range rows {
		c[row.stream] = append(c[row.stream], row.Range)
	}
	return c
}

func (t *txn) coverage() Coverage {
	return coverageOf(rowsOf(t, (*coverageRow).fields, coverageQuery))
}

func (t *txn) saveCoverage(c Coverage) {
	t.exec(`DELETE FROM coverage`)
	for stream, ranges := range c {
		for _, r := range ranges {
			t.exec(`INSERT INTO coverage VALUES (?, ?, ?)`, string(stream), r.From, r.To)
		}
	}
}
