package chain

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain/internal/jsonscan"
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

// reply is one JSON-RPC response. Its result points into the body.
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

// decodeReplies reads a response or an array of them, leaving results unparsed.
func decodeReplies(body []byte) ([]reply, error) {
	s := jsonscan.New(body)
	var replies []reply
	if s.Peek() == '[' {
		for range s.Elements {
			if replies = append(replies, scanReply(s)); len(replies) > 4*maxBatch {
				return nil, errors.New("more replies than calls")
			}
		}
	} else {
		replies = append(replies, scanReply(s))
	}
	return replies, s.End()
}

func scanReply(s *jsonscan.Scanner) (r reply) {
	var bare []byte
	for key := range s.Fields {
		switch value := s.Raw(); string(key) {
		case "id":
			r.id, _ = strconv.Atoi(string(bytes.Trim(value, `"`)))
		case "result":
			r.result = value
		case "error":
			r.err = decodeError(value)
		case "message":
			bare = value // gateways answer {"message": ...} with no envelope
		}
	}
	if r.result == nil && r.err == nil {
		r.err = decodeError(bare)
	}
	return r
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
