package chain

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/goccy/go-json"
)

const (
	maxTopics = 4
	// minValueJSON is well under the mean size of a log's fields. It bounds the
	// memory that a hostile list of empty values can take.
	minValueJSON = 16
)

var errIncompleteLog = errors.New("a log must have a block number, index, hashes, address, data and at most four topics, all in hex")

// logsResult receives the answer to eth_getLogs.
type logsResult []Log

// wireLog is a log as it is sent. Its fields are text so that a missing one shows:
// go-ethereum reads a missing block number or index as zero, which would file the
// log in the wrong place.
type wireLog struct {
	Address         string   `json:"address"`
	Topics          []string `json:"topics"`
	Data            string   `json:"data"`
	BlockNumber     string   `json:"blockNumber"`
	LogIndex        string   `json:"logIndex"`
	BlockHash       string   `json:"blockHash"`
	TransactionHash string   `json:"transactionHash"`
	Removed         bool     `json:"removed"`
}

// decodeLogs reads an array of logs, leaving out those marked as removed.
func decodeLogs(data []byte) ([]Log, error) {
	var wire []wireLog
	if err := unmarshalLogs(data, &wire); err != nil {
		return nil, err
	}
	return parseLogs(wire)
}

// decodeLogsReply reads a whole reply in one pass, if it is a plain success.
// That is nearly every byte of a backfill. Anything else is for decodeReplies.
func decodeLogsReply(body []byte) (logs []Log, ok bool) {
	var reply struct {
		ID     int       `json:"id"`
		Result []wireLog `json:"result"`
		Error  any       `json:"error"`
	}
	if unmarshalLogs(body, &reply) != nil || reply.ID != 1 || reply.Result == nil || reply.Error != nil {
		return nil, false
	}
	logs, err := parseLogs(reply.Result)
	return logs, err == nil
}

// unmarshalLogs leaves its strings pointing into data.
func unmarshalLogs(data []byte, into any) error {
	if bytes.Count(data, []byte(",")) > len(data)/minValueJSON+maxTopics {
		return errIncompleteLog
	}
	return json.UnmarshalWithOption(data, into, json.DecodeNoCopyString())
}

func parseLogs(wire []wireLog) ([]Log, error) {
	logs := make([]Log, 0, len(wire))
	for i := range wire {
		if wire[i].Removed {
			continue
		}
		l, err := wire[i].parse()
		if err != nil {
			return nil, err
		}
		logs = append(logs, l)
	}
	return logs, nil
}

func (w *wireLog) parse() (l Log, err error) {
	if w.Topics == nil || len(w.Topics) > maxTopics {
		return l, errIncompleteLog
	}
	l.Topics, l.Data = make([]common.Hash, len(w.Topics)), make([]byte, max(len(w.Data)/2-1, 0))
	block, blockOK := parseQuantity(w.BlockNumber, 64)
	index, indexOK := parseQuantity(w.LogIndex, 32)
	ok := blockOK && indexOK && parseHex(l.Address[:], w.Address) && parseHex(l.Data, w.Data) &&
		parseHex(l.BlockHash[:], w.BlockHash) && parseHex(l.TxHash[:], w.TransactionHash)
	for i, topic := range w.Topics {
		ok = ok && parseHex(l.Topics[i][:], topic)
	}
	if !ok {
		return l, errIncompleteLog
	}
	l.Block, l.Index = block, uint32(index)
	return l, nil
}

// parseHex reports whether text filled out exactly.
func parseHex(out []byte, text string) bool {
	digits, ok := strings.CutPrefix(text, "0x")
	if !ok || len(digits) != 2*len(out) {
		return false
	}
	_, err := hex.Decode(out, []byte(digits))
	return err == nil
}

func parseQuantity(text string, bits int) (uint64, bool) {
	digits, ok := strings.CutPrefix(text, "0x")
	n, err := strconv.ParseUint(digits, 16, bits)
	return n, ok && err == nil
}
