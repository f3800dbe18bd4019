package fakechain

import (
	"encoding/json"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
)

type request struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id"`
	Method  string            `json:"method"`
	Params  []json.RawMessage `json:"params"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
	// status replaces HTTP 200 when the call came alone.
	status int
}

var errNoHeader = &rpcError{Code: -32000, Message: "header not found"}

func errNoMethod(method string) *rpcError {
	return &rpcError{Code: -32601, Message: fmt.Sprintf("the method %s does not exist/is not available", method)}
}

func appendJSON(out []byte, v any) []byte {
	if raw, ok := v.(json.RawMessage); ok && len(raw) > 0 {
		return append(out, raw...)
	}
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(err) // only this package's own values are encoded
	}
	return append(out, encoded...)
}

// bind reads the first parameters. Those that were not sent are left alone.
func (r *request) bind(into ...any) *rpcError {
	for i, param := range r.Params[:min(len(into), len(r.Params))] {
		if err := json.Unmarshal(param, into[i]); err != nil {
			return &rpcError{Code: -32602, Message: fmt.Sprintf("invalid argument %d: %v", i, err)}
		}
	}
	return nil
}

// blockParam says which parameter of a method names a block.
var blockParam = map[string]int{
	"eth_getBlockByNumber": 0, "eth_call": 1, "eth_estimateGas": 1, "eth_getCode": 1,
	"eth_getBalance": 1, "eth_getTransactionCount": 1, "eth_getStorageAt": 2,
}

// block returns the block that the request names, or else the head.
func (r *request) block(head uint64) uint64 {
	var tag string
	if i, ok := blockParam[r.Method]; ok && i < len(r.Params) && json.Unmarshal(r.Params[i], &tag) == nil {
		return blockNumber(tag, head)
	}
	return head
}

func blockNumber(tag string, head uint64) uint64 {
	if n, err := hexutil.DecodeUint64(tag); err == nil {
		return n
	}
	if tag == "earliest" {
		return 0
	}
	return head
}

type logQuery struct {
	chain.Filter
	from, to uint64
}

// oneOrMany reads a value, a list of them or null.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*l = make([]T, 1)
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]T)(l))
}

func (r *request) logQuery(head uint64) (logQuery, *rpcError) {
	var wire struct {
		FromBlock, ToBlock string
		Address            oneOrMany[common.Address]
		Topics             []oneOrMany[common.Hash]
	}
	if failure := r.bind(&wire); failure != nil {
		return logQuery{}, failure
	}
	q := logQuery{chain.Filter{Addresses: wire.Address}, blockNumber(wire.FromBlock, head), blockNumber(wire.ToBlock, head)}
	for _, values := range wire.Topics {
		q.Topics = append(q.Topics, values)
	}
	if q.from > q.to {
		return q, &rpcError{Code: -32602, Message: "invalid block range params"}
	}
	return q, nil
}

// selectors counts the filter's values, and says whether any position has several.
func (q logQuery) selectors() (count int, several bool) {
	count, several = len(q.Addresses), len(q.Addresses) > 1
	for _, values := range q.Topics {
		count, several = count+len(values), several || len(values) > 1
	}
	return count, several
}
