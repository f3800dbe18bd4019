package chain

import "github.com/ethereum/go-ethereum/common"

// Log is one event. The Topics and Data of a page's logs share a few large
// allocations, so copy what must outlive the page.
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
