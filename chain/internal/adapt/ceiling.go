// Package adapt learns an endpoint's limits from what it serves and refuses.
// Its types do no I/O and read no clock, and are not safe for concurrent use.
package adapt

const (
	// A ceiling is probed after this many full-sized successes: soon at first,
	// seldom once the endpoint has stated it, and ever more seldom as probes fail.
	firstPatience  = 2
	statedPatience = 64
	maxPatience    = 256
)

// Ceiling learns the largest size of request that an endpoint takes: blocks in
// a range, or calls in a batch. Limits change, so it keeps probing upwards.
type Ceiling struct {
	size, most       uint64
	served, refused  uint64 // the largest size served and the smallest refused; zero is none
	streak, patience int
	unguessed        uint64 // size before Guessed first cut it; zero if it has not
}

// NewCeiling starts at the most that will ever be asked for.
func NewCeiling(most uint64) *Ceiling {
	return &Ceiling{size: most, most: most, patience: firstPatience}
}

// Size is the most to ask for now.
func (c *Ceiling) Size() uint64 { return c.size }

// Served records a success.
func (c *Ceiling) Served(size uint64) {
	c.served = max(c.served, size)
	if c.refused != 0 && size >= c.refused {
		c.refused, c.patience = 0, firstPatience
	}
	if size*2 <= c.size {
		return // says nothing about the ceiling
	}
	if c.streak++; c.streak < c.patience {
		return
	}
	c.streak = 0
	if c.refused > c.size+c.size/8+1 {
		c.size = min(c.size*2, (c.size+c.refused)/2)
	} else {
		c.size = min(c.size*2, c.most)
	}
}

// Refused records that size was too much, and the limit that the endpoint
// stated, if any. A limit that the request was already within is not believed.
func (c *Ceiling) Refused(size, stated uint64) {
	if size > c.size {
		return // sent before the last refusal was known
	}
	c.refused, c.streak, c.unguessed = size, 0, 0
	switch {
	case stated != 0 && stated < size:
		c.size, c.refused = stated, stated+1
		c.patience = min(max(c.patience*2, statedPatience), maxPatience)
	case c.served != 0 && c.served < size && c.served >= Shrink(size):
		c.size, c.patience = c.served, min(c.patience*2, maxPatience)
	default:
		c.size, c.patience = Shrink(size), firstPatience
	}
	c.served = min(c.served, c.size)
}

// Guessed records that a request failed for no stated reason at one size and
// then worked at a smaller one, which may have been chance.
func (c *Ceiling) Guessed(worked, failed uint64) {
	if failed > c.size {
		return
	}
	if c.refused != 0 {
		c.patience = min(c.patience*2, maxPatience)
	}
	c.unguessed = max(c.unguessed, c.size)
	c.size, c.refused, c.streak = worked, failed, 0
	if c.served < failed {
		c.size = max(worked, c.served)
	}
	c.served = c.size
}

// Cleared records that even the smallest request failed for no stated reason. So
// size was not the cause, and the guess is taken back.
func (c *Ceiling) Cleared() {
	if c.unguessed > c.size {
		c.size, c.refused, c.patience, c.streak = c.unguessed, 0, firstPatience, 0
	}
	c.unguessed = 0
}

// Shrink is the size to try when size failed and nothing says by how much.
// Halving all the way from millions would waste a dozen requests.
func Shrink(size uint64) uint64 {
	if size > 10_000 {
		return size / 8
	}
	return max(size/2, 1)
}
