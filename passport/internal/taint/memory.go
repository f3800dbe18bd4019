package taint

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
)

const (
	wordSize = common.HashLength
	// maxShadow is how much of a memory is followed.
	maxShadow = 1 << 16
)

// cell says that a byte is the nth of a node's value.
type cell struct {
	ref ref
	nth uint8
}

// shadow lies over memory, calldata or returned data. Past its end nothing depends on an input.
type shadow []cell

// clip turns an offset or a size from the stack into one within maxShadow.
func clip(n *uint256.Int) int {
	if n.GtUint64(maxShadow) {
		return maxShadow
	}
	return int(n.Uint64())
}

// view returns the cells of a range, which may be fewer than its size.
func (s shadow) view(at, size int) shadow {
	if at >= len(s) {
		return nil
	}
	return s[at:min(at+size, len(s))]
}

// write replaces a range with the cells, and clears whatever they leave of it.
func (s *shadow) write(at, size int, cells shadow) {
	cells = cells[:min(len(cells), size)]
	if end := at + len(cells); end > len(*s) && len(cells) > 0 {
		*s = append(withRoom(*s, end-len(*s)), make(shadow, end-len(*s))...)
	}
	target := s.view(at, size)
	clear(target[copy(target, cells):])
}

// store puts the last size bytes of a value at an offset.
func (s *shadow) store(at, size int, r ref) {
	if r == 0 {
		clear(s.view(at, size))
		return
	}
	var cells [wordSize]cell
	for i := range cells {
		cells[i] = cell{r, uint8(i)}
	}
	s.write(at, size, cells[wordSize-size:])
}

// parts gathers the cells into runs.
func (s shadow) parts() (parts []part) {
	for at, c := range s {
		if c.ref == 0 {
			continue
		}
		if n := len(parts) - 1; n >= 0 && parts[n].ref == c.ref && parts[n].at+parts[n].size == at && parts[n].from+parts[n].size == int(c.nth) {
			parts[n].size++
		} else {
			parts = append(parts, part{ref: c.ref, at: at, from: int(c.nth), size: 1})
		}
	}
	return parts
}

// withRoom makes room for more items in one large step. Append alone grows a long list in many small ones.
func withRoom[S ~[]E, E any](list S, more int) S {
	if len(list)+more <= cap(list) {
		return list
	}
	return slices.Grow(list, max(more, 3*len(list)))
}

// bytesAt copies a range of data, with zeros past its end.
func bytesAt(data []byte, at, size int) []byte {
	return slices.Clone(common.RightPadBytes(data[min(at, len(data)):min(at+size, len(data))], size))
}
