package passport

import (
	"sync"
	"time"

	"github.com/hookline/hookline/chain"
)

// clock is chain time, run on by the wall clock while no block arrives. A change
// in the last block before a pause is thus noticed without another.
type clock struct {
	mu   sync.Mutex
	head chain.Header
	seen time.Time
}

// now takes in the newest head, and returns the time by it.
func (c *clock) now(head chain.Header) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if head.Hash != c.head.Hash {
		c.head, c.seen = head, time.Now()
	}
	return c.time()
}

// latest returns the last head that a job read and the time by it, or zeros.
func (c *clock) latest() (head chain.Header, now uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen.IsZero() {
		return head, 0
	}
	return c.head, c.time()
}

func (c *clock) time() uint64 { return c.head.Time + uint64(time.Since(c.seen)/time.Second) }
