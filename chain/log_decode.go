package chain

import (
	"math"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain/internal/jsonscan"
)

const (
	maxTopics = 4
	// swapJSON is a little under the size of a swap log, and sizes the first allocations.
	swapJSON = 900
)

// logsResult receives the answer to eth_getLogs.
type logsResult []Log

// The fields that a log must have. go-ethereum's decoder reads a missing block
// number or index as zero, which would file the log in the wrong place.
const (
	hasAddress = 1 << iota
	hasTopics
	hasData
	hasBlock
	hasIndex
	hasBlockHash
	hasTxHash
	hasAll = 1<<iota - 1
)

// decodeLogs reads an array of logs, leaving out those marked as removed.
func decodeLogs(data []byte) ([]Log, error) {
	s := jsonscan.New(data)
	logs := scanLogs(s, len(data))
	return logs, s.End()
}

// decodeLogsReply reads a whole reply in one pass, if it is a plain success.
// That is nearly every byte of a backfill. Anything else is for decodeReplies.
func decodeLogsReply(body []byte) (logs []Log, ok bool) {
	s := jsonscan.New(body)
	ours := false
	for key := range s.Fields {
		switch string(key) {
		case "result":
			logs = scanLogs(s, len(body))
		case "id":
			ours = string(s.Raw()) == "1"
		case "error":
			return nil, false
		default:
			s.Raw()
		}
	}
	return logs, ours && logs != nil && s.End() == nil
}

func scanLogs(s *jsonscan.Scanner, size int) []Log {
	expected := size/swapJSON + 1
	d := logDecoder{Scanner: s}
	d.topics.block, d.data.block = 3*expected, 192*expected
	logs := make([]Log, 0, expected)
	for range d.Elements {
		logs = append(logs, Log{})
		fields, removed := d.scan(&logs[len(logs)-1])
		if removed {
			logs = logs[:len(logs)-1]
		} else if fields != hasAll {
			d.Fail("a log with a block number, index, hashes, address, topics and data")
		}
	}
	return logs
}

type logDecoder struct {
	*jsonscan.Scanner
	topics arena[common.Hash]
	data   arena[byte]
}

func (d *logDecoder) scan(l *Log) (fields int, removed bool) {
	for key := range d.Fields {
		switch string(key) {
		case "address":
			d.Fixed(l.Address[:])
			fields |= hasAddress
		case "topics":
			l.Topics = d.scanTopics()
			fields |= hasTopics
		case "data":
			l.Data = d.Bytes(d.data.alloc)
			fields |= hasData
		case "blockNumber":
			l.Block = d.Quantity()
			fields |= hasBlock
		case "logIndex":
			index := d.Quantity()
			if index > math.MaxUint32 {
				d.Fail("a log index of 32 bits")
			}
			l.Index = uint32(index)
			fields |= hasIndex
		case "blockHash":
			d.Fixed(l.BlockHash[:])
			fields |= hasBlockHash
		case "transactionHash":
			d.Fixed(l.TxHash[:])
			fields |= hasTxHash
		case "removed":
			removed = string(d.Raw()) == "true"
		default:
			d.Raw()
		}
	}
	return fields, removed
}

func (d *logDecoder) scanTopics() []common.Hash {
	var topics [maxTopics]common.Hash
	n := 0
	for range d.Elements {
		if n == maxTopics {
			d.Fail("at most four topics")
			break
		}
		d.Fixed(topics[n][:])
		n++
	}
	out := d.topics.alloc(n)
	copy(out, topics[:n])
	return out
}

// arena carves small slices out of large ones.
type arena[T any] struct {
	free  []T
	block int
}

func (a *arena[T]) alloc(n int) []T {
	if n > len(a.free) {
		a.free = make([]T, max(n, a.block))
		a.block = max(a.block/4, 16) // the first block was sized for the whole reply
	}
	out := a.free[:n:n]
	a.free = a.free[n:]
	return out
}
