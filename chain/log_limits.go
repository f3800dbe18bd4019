package chain

import (
	"hash/maphash"
	"math/bits"
	"time"

	"github.com/hookline/hookline/chain/internal/adapt"
)

const (
	// maxDensities bounds the memory that a caller with ever new filters can take.
	maxDensities = 256
	// prunedMemory is how long an endpoint is taken to lack old logs.
	prunedMemory = 10 * time.Minute
	// narrowRatio is how much wider another endpoint's ranges must be to win over the profile's order.
	narrowRatio = 8
)

// logLimits is what is known of one endpoint's eth_getLogs. The endpoint's lock guards it.
type logLimits struct {
	ceilings  map[shape]*adapt.Ceiling
	densities map[uint64]*adapt.Density
	// A range that began at prunedAt was not served.
	prunedAt    uint64
	prunedUntil time.Time
	// wholeHistory says that the profile's start block was there at the last check.
	wholeHistory   bool
	historyChecked time.Time
}

// shape is what providers set their range caps by.
type shape struct{ addressed, severalValues bool }

// filterKey files what is learnt about a filter.
type filterKey struct {
	shape
	// kind is the same for filters that are likely to be equally dense: it covers
	// the contracts and events, but only the number of values at later positions.
	kind uint64
}

var keySeed = maphash.MakeSeed()

func (f Filter) key() filterKey {
	key := filterKey{shape: shape{addressed: len(f.Addresses) > 0, severalValues: len(f.Addresses) > 1}}
	var h maphash.Hash
	h.SetSeed(keySeed)
	for _, address := range f.Addresses {
		maphash.WriteComparable(&h, address)
	}
	for i, values := range f.Topics {
		key.severalValues = key.severalValues || len(values) > 1
		maphash.WriteComparable(&h, bits.Len(uint(len(values)))/4+min(len(values), 1))
		if i == 0 {
			for _, event := range values {
				maphash.WriteComparable(&h, event)
			}
		}
	}
	key.kind = h.Sum64()
	return key
}

func (l *logLimits) ceiling(key filterKey) *adapt.Ceiling {
	if l.ceilings == nil {
		l.ceilings = map[shape]*adapt.Ceiling{}
	}
	if l.ceilings[key.shape] == nil {
		l.ceilings[key.shape] = adapt.NewCeiling(adapt.MaxSpan)
	}
	return l.ceilings[key.shape]
}

func (l *logLimits) density(key filterKey) *adapt.Density {
	if l.densities[key.kind] == nil {
		if l.densities == nil || len(l.densities) >= maxDensities {
			l.densities = map[uint64]*adapt.Density{}
		}
		l.densities[key.kind] = adapt.NewDensity()
	}
	return l.densities[key.kind]
}

// span is how many blocks one reply is expected to hold.
func (e *endpoint) span(key filterKey) uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return min(e.ceiling(key).Size(), e.density(key).Span())
}

// rangeCap is how many blocks the endpoint allows, however few logs they hold.
func (e *endpoint) rangeCap(key filterKey) uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ceiling(key).Size()
}

// lacks says whether the endpoint has lately failed to serve logs from this block.
func (e *endpoint) lacks(block uint64) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return block <= e.prunedAt && time.Now().Before(e.prunedUntil)
}

func (e *endpoint) notePruned(block uint64) {
	if !e.lacks(block) {
		e.locked(func() { e.prunedAt, e.prunedUntil = block, time.Now().Add(e.scale(prunedMemory)) })
	}
}

// logsPenalty says how badly an endpoint suits a range: it may lack the blocks,
// or take many requests for what another serves in one.
func (c *Client) logsPenalty(e *endpoint, key filterKey, from, to uint64) int {
	if len(c.endpoints) == 1 {
		return 0
	}
	if e.lacks(newestPart(from, to, e.span(key))) {
		return penaltyPruned
	}
	if e.trails() && e.lastHead() < to {
		return penaltyTrailing
	}
	for _, other := range c.endpoints {
		points, _ := c.standing(other, true)
		if points == 0 && !other.lacks(from) && min(other.span(key), to-from+1) > narrowRatio*e.rangeCap(key) {
			return penaltyNarrow
		}
	}
	return 0
}

// newestPart returns where the last span blocks of a range begin.
func newestPart(from, to, span uint64) uint64 {
	return to - min(to-from, span-1)
}
