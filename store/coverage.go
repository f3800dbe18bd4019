package store

import "math"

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
	// V3Swaps and V3Rollups are the same for the swaps of the factory's v3 pools.
	V3Swaps   Stream = "v3_swaps"
	V3Rollups Stream = "v3_rollups"
	// SwapPrices are the blocks whose swaps a conversion left without their prices.
	// This one lists what is still to be read.
	SwapPrices Stream = "swap_prices"
	// Provisional blocks have their rows of every stream, but were read so soon
	// after they were made that they must be read again.
	Provisional Stream = "provisional"
)

// LogStreams are those that are read from the chain, each after any that it needs.
var LogStreams = []Stream{V4Pools, V3Pools, Swaps, V3Swaps}

// ProvisionalBlocks is how many, about a minute's, are read again. Nodes behind one load
// balancer have been seen some eight blocks apart.
const ProvisionalBlocks = 600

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

// Coverage is the blocks that each stream has been read for.
type Coverage map[Stream]Ranges

// V3PoolsKnown is the blocks for which every v3 pool is known: those up to the
// first that has not settled, from the chain's start block on.
func (c Coverage) V3PoolsKnown(start uint64) Ranges {
	if pools := c[V3Pools].Within(start, math.MaxInt64); len(pools) > 0 && pools[0].From == start {
		return pools[:1]
	}
	return nil
}

// first is the oldest block of some streams, or past any block if they have none.
func (c Coverage) first(streams ...Stream) uint64 {
	first := uint64(math.MaxInt64)
	for _, stream := range streams {
		if len(c[stream]) > 0 {
			first = min(first, c[stream][0].From)
		}
	}
	return first
}
