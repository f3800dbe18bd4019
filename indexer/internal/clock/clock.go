// Package clock tells the time of blocks from few headers.
//
// Logs on Robinhood Chain carry no usable timestamp, and a header per block costs
// too many requests. So blocks are grouped into aligned cells, and times are interpolated
// between the headers at a cell's ends. A cell that spans more than MaxError, as
// it does across a halt, is halved until its parts do not. A block's time thus
// depends on the chain alone, not on which other blocks were asked about.
package clock

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hookline/hookline/chain"
)

const (
	// MaxError bounds, in seconds, how far a time may be from the truth.
	MaxError = 60
	// CellSize is the largest power of two that, at ten blocks a second, stays
	// within MaxError.
	CellSize = 512

	maxCached = 1 << 14
)

// Clock remembers the headers that it has read, so a reorg calls for a new one.
// It is safe for concurrent use.
type Clock struct {
	client *chain.Client

	mu    sync.Mutex
	known map[uint64]uint64
}

// New returns a clock that has read nothing.
func New(client *chain.Client) *Clock {
	return &Clock{client: client, known: map[uint64]uint64{}}
}

// Note saves reading a header that the caller already has.
func (c *Clock) Note(h chain.Header) {
	c.remember(map[uint64]uint64{h.Number: h.Time})
}

func (c *Clock) remember(times map[uint64]uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.known) > maxCached {
		clear(c.known)
	}
	maps.Copy(c.known, times)
}

// Exact reads the times of blocks from their own headers, in one round trip.
func (c *Clock) Exact(ctx context.Context, blocks ...uint64) (map[uint64]uint64, error) {
	times, headers := map[uint64]uint64{}, map[uint64]*chain.Header{}
	var calls []*chain.Call
	c.mu.Lock()
	for _, block := range blocks {
		if time, ok := c.known[block]; ok {
			times[block] = time
		} else if headers[block] == nil {
			headers[block] = new(chain.Header)
			calls = append(calls, chain.HeaderAt(block, headers[block]))
		}
	}
	c.mu.Unlock()
	if len(calls) == 0 {
		return times, nil
	}

	err := c.client.Batch(ctx, calls...)
	for i := 0; err == nil && i < len(calls); i++ {
		err = calls[i].Err
	}
	if err != nil {
		return nil, fmt.Errorf("read block times: %w", err)
	}
	for block, header := range headers {
		times[block] = header.Time
	}
	c.remember(times)
	return times, nil
}

// cell is the blocks from first up to, but without, first+size. Those whose time
// is asked for are blocks, and the answers go to times.
type cell struct {
	first, size   uint64
	blocks, times []uint64
}

// end is the block whose header closes the cell.
func (c cell) end(head uint64) uint64 { return min(c.first+c.size, head) }

// cellsOf sorts rising blocks into cells of a size.
func cellsOf(size uint64, blocks, times []uint64) (cells []cell) {
	for len(blocks) > 0 {
		first := blocks[0] - blocks[0]%size
		n, _ := slices.BinarySearch(blocks, first+size)
		cells = append(cells, cell{first, size, blocks[:n], times[:n]})
		blocks, times = blocks[n:], times[n:]
	}
	return cells
}

// Times estimates the time of each block. The blocks must be in rising order,
// may repeat, and must not pass head.
func (c *Clock) Times(ctx context.Context, blocks []uint64, head uint64) ([]uint64, error) {
	times := make([]uint64, len(blocks))
	for cells := cellsOf(CellSize, blocks, times); len(cells) > 0; {
		var ends []uint64
		for _, cell := range cells {
			ends = append(ends, cell.first, cell.end(head))
		}
		exact, err := c.Exact(ctx, ends...)
		if err != nil {
			return nil, err
		}
		var halves []cell
		for _, cell := range cells {
			start, length := exact[cell.first], cell.end(head)-cell.first
			elapsed := max(start, exact[cell.end(head)]) - start
			if elapsed > MaxError && cell.size > 1 {
				halves = append(halves, cellsOf(cell.size/2, cell.blocks, cell.times)...)
				continue
			}
			for i, block := range cell.blocks {
				cell.times[i] = start + elapsed*(block-cell.first)/max(1, length)
			}
		}
		cells = halves
	}
	return times, nil
}

// BlockAt finds the block between from and head at which a time begins: no
// earlier block is as late, and it is at most MaxError too early itself.
func (c *Clock) BlockAt(ctx context.Context, time, from, head uint64) (uint64, error) {
	low, high := from-from%CellSize, head
	for step := 0; ; step++ {
		exact, err := c.Exact(ctx, low, high)
		if err != nil {
			return 0, err
		}
		switch {
		case exact[low] >= time:
			return max(from, low), nil
		case exact[high] < time, high-low <= 1:
			return max(from, high), nil
		case high-low <= CellSize && exact[high]-exact[low] <= MaxError:
			return max(from, low), nil
		}
		probe := nextProbe(low, high, float64(time-exact[low])/float64(exact[high]-exact[low]), step)
		if exact, err = c.Exact(ctx, probe); err != nil {
			return 0, err
		}
		if exact[probe] < time {
			low = probe
		} else {
			high = probe
		}
	}
}

// nextProbe picks a block strictly between low and high. While they are cells
// apart it guesses a cell's edge by proportion, which is quick on a steady chain,
// and halves now and then, which is sure on any. Inside a cell it halves as Times
// does, so that the answer does not depend on the path to it.
func nextProbe(low, high uint64, proportion float64, step int) uint64 {
	if high-low <= CellSize {
		half := uint64(CellSize / 2)
		for low+half >= high {
			half /= 2
		}
		return low + half
	}
	if step%4 == 3 {
		proportion = 0.5
	}
	guess := low + uint64(proportion*float64(high-low))
	lastEdge := (high - 1) - (high-1)%CellSize
	return min(max(guess-guess%CellSize, low+CellSize), lastEdge)
}
