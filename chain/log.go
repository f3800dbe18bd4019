package chain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// Log is one event.
type Log struct {
	Block uint64
	// Index is the log's position in its block.
	Index     uint32
	BlockHash common.Hash
	TxHash    common.Hash
	Address   common.Address
	Topics    []common.Hash
	Data      []byte
}

// Filter selects logs as eth_getLogs does: any of the addresses, and at each
// topic position any of its values. An empty list matches everything.
type Filter struct {
	Addresses []common.Address
	Topics    [][]common.Hash
	// Provisional says that the caller will read the range again later, so no
	// request is spent on confirming that the answer is complete.
	Provisional bool
}

// Page holds the logs of the blocks From to To, both included, in chain order.
// None is repeated, removed, or outside the range or the filter.
type Page struct {
	From, To uint64
	Logs     []Log
}

// call builds the eth_getLogs call for a range.
func (f Filter) call(from, to uint64, out *logsResult) *Call {
	topics := make([][]common.Hash, len(f.Topics))
	for i, values := range f.Topics {
		if len(values) > 0 {
			topics[i] = values // and null otherwise, the wildcard that every node knows
		}
	}
	return newCall("eth_getLogs", out, struct {
		From      string           `json:"fromBlock"`
		To        string           `json:"toBlock"`
		Addresses []common.Address `json:"address,omitempty"`
		Topics    [][]common.Hash  `json:"topics,omitempty"`
	}{blockTag(from), blockTag(to), f.Addresses, topics})
}

func (f Filter) matches(l *Log) bool {
	if len(f.Addresses) > 0 && !slices.Contains(f.Addresses, l.Address) {
		return false
	}
	for i, values := range f.Topics {
		if len(values) > 0 && (i >= len(l.Topics) || !slices.Contains(values, l.Topics[i])) {
			return false
		}
	}
	return true
}

// split halves the filter's longest list, if it has one of two values or more.
func (f Filter) split() (a, b Filter, ok bool) {
	a, b = f, f
	longest, at := len(f.Addresses), -1
	for i, values := range f.Topics {
		if len(values) > longest {
			longest, at = len(values), i
		}
	}
	if half := longest / 2; at < 0 {
		a.Addresses, b.Addresses = f.Addresses[:half], f.Addresses[half:]
	} else {
		a.Topics, b.Topics = slices.Clone(f.Topics), slices.Clone(f.Topics)
		a.Topics[at], b.Topics[at] = f.Topics[at][:half], f.Topics[at][half:]
	}
	return a, b, longest > 1
}

// newPage keeps the logs that were asked for, in order and once each. It
// refuses an answer that mixes two versions of a block.
func newPage(f Filter, from, to uint64, logs []Log) (Page, error) {
	kept, sorted := 0, true
	for i := range logs {
		if l := &logs[i]; l.Block >= from && l.Block <= to && f.matches(l) {
			sorted = sorted && (kept == 0 || compareLogs(&logs[kept-1], l) < 0)
			if kept != i {
				logs[kept] = *l
			}
			kept++
		}
	}
	if logs = logs[:kept]; !sorted {
		slices.SortFunc(logs, func(a, b Log) int { return compareLogs(&a, &b) })
	}
	for i := 1; i < len(logs); i++ {
		a, b := &logs[i-1], &logs[i]
		if a.Block == b.Block && (a.BlockHash != b.BlockHash || a.Index == b.Index && a.TxHash != b.TxHash) {
			return Page{}, fmt.Errorf("the logs come from two versions of block %d", a.Block)
		}
	}
	if !sorted {
		logs = slices.CompactFunc(logs, func(a, b Log) bool { return compareLogs(&a, &b) == 0 })
	}
	return Page{From: from, To: to, Logs: logs}, nil
}

func compareLogs(a, b *Log) int {
	return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index))
}
