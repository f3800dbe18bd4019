package chain

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/goccy/go-json"
)

// encodeRequest numbers the calls from 1. A lone call is not sent as a batch,
// which some endpoints refuse.
func encodeRequest(calls []*Call) ([]byte, error) {
	type request struct {
		Version string `json:"jsonrpc"`
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  []any  `json:"params"`
	}
	requests := make([]request, len(calls))
	for i, call := range calls {
		requests[i] = request{"2.0", i + 1, call.Method, append([]any{}, call.Params...)}
	}
	if len(requests) == 1 {
		return json.Marshal(requests[0])
	}
	return json.Marshal(requests)
}

// reply is one JSON-RPC response.
type reply struct {
	id     int // zero if missing or not one of ours
	result []byte
	err    *replyError
}

type replyError struct {
	code    int
	message string
	// revert is the data of a failed execution, and detail any other text in the data field.
	revert []byte
	detail string
}

// wireReply takes any type in any field, as providers differ in all of them.
type wireReply struct {
	ID     json.RawMessage `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
	// Gateways answer {"message": ...} with no envelope.
	Message json.RawMessage `json:"message"`
}

// decodeReplies reads a response or an array of them, leaving results unparsed.
func decodeReplies(body []byte) (replies []reply, err error) {
	var wire [2 * maxBatch]*wireReply // an array, so that a flood of replies is dropped unread
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		err = json.Unmarshal(body, &wire)
	} else {
		err = json.Unmarshal(body, &wire[0])
	}
	for _, w := range wire {
		if w == nil {
			continue
		}
		r := reply{result: w.Result, err: decodeError(w.Error)}
		r.id, _ = strconv.Atoi(string(bytes.Trim(w.ID, `"`)))
		if r.result == nil && r.err == nil {
			r.err = decodeError(w.Message)
		}
		replies = append(replies, r)
	}
	return replies, err
}

// decodeError takes the shapes met in the wild: the standard object, with a
// code of any type, or a bare string.
func decodeError(raw []byte) *replyError {
	var value any
	if json.Unmarshal(raw, &value) != nil || value == nil {
		return nil
	}
	fields, ok := value.(map[string]any)
	if !ok {
		fields = map[string]any{"message": value}
	}
	e := new(replyError)
	e.message, _ = fields["message"].(string)
	if code, ok := fields["code"].(float64); ok {
		e.code = int(code)
	}
	data := fields["data"]
	if nested, ok := data.(map[string]any); ok {
		if data = nested["data"]; data == nil {
			data = nested["message"]
		}
	}
	if detail, ok := data.(string); ok {
		var err error
		if e.revert, err = hexutil.Decode(strings.TrimPrefix(detail, "Reverted ")); err != nil {
			e.detail = detail
		}
	}
	return e
}
