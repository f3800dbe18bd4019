package chain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// codeReverted is the error code that the execution API gives a revert.
const codeReverted = 3

// resolve hands each call its reply. It returns the calls that got no final
// answer, and the worst of their faults.
func (e *endpoint) resolve(calls []*Call, status int, body []byte) (left []*Call, worst *fault) {
	if out, ok := calls[0].Result.(*logsResult); ok && len(calls) == 1 {
		if *out, ok = decodeLogsReply(body); ok {
			calls[0].Err = nil
			return nil, nil
		}
	}
	replies, err := decodeReplies(body)
	if err != nil {
		return failAll(calls, e.unreadable(status, body))
	}
	byID := make([]*reply, len(calls)+1)
	var general *replyError // an error that names no call is about them all
	for i, r := range replies {
		lone := len(replies) == 1 && len(calls) > 1 && r.err != nil && r.err.revert == nil && r.err.code != codeReverted
		switch {
		case r.id >= 1 && r.id <= len(calls) && !lone:
			if byID[r.id] != nil {
				return failAll(calls, e.fault(refusal.Broken, "two replies have the id %d", r.id))
			}
			byID[r.id] = &replies[i]
		case r.err != nil:
			general = r.err
		}
	}
	for i, call := range calls {
		var f *fault
		switch r := byID[i+1]; {
		case r != nil && r.err != nil:
			f = e.resolveError(call, status, r.err)
		case r != nil && r.result != nil:
			f = e.resolveResult(call, r.result)
		case general != nil && len(calls) == 1:
			f = e.resolveError(call, status, general)
		case general != nil:
			f = e.refused(status, general)
			f.whole = true
		default:
			f = e.unreadable(status, nil)
		}
		if f != nil {
			call.Err = f
			left, worst = append(left, call), worse(worst, f)
		}
	}
	return left, worst
}

func failAll(calls []*Call, f *fault) ([]*Call, *fault) {
	for _, call := range calls {
		call.Err = f
	}
	return calls, f
}

// unreadable explains a reply that holds no JSON-RPC answer. Plain text may
// still name the cause; a web page or a broken document would only mislead.
func (e *endpoint) unreadable(status int, body []byte) *fault {
	var message string
	if body = bytes.TrimSpace(body); len(body) > 0 && !bytes.ContainsAny(body[:1], "<{[") {
		message = string(body[:min(len(body), 1024)])
	}
	if status == http.StatusOK && message == "" {
		message = "the reply is not JSON-RPC"
	}
	f := e.refused(status, &replyError{message: message})
	if f.Kind == refusal.Unknown || f.Kind == refusal.Reverted {
		f.Kind = refusal.Broken
	}
	f.whole = true
	return f
}

func (e *endpoint) refused(status int, r *replyError) *fault {
	message := r.message
	if r.detail != "" && !strings.Contains(message, r.detail) {
		message += ": " + r.detail
	}
	shown := cmp.Or(message, http.StatusText(status))
	if status != http.StatusOK {
		shown = fmt.Sprintf("HTTP %d: %s", status, shown)
	} else if message == "" {
		shown = fmt.Sprintf("error %d", r.code)
	}
	return &fault{Refusal: refusal.Classify(status, r.code, message), endpoint: e.name, message: e.clean(shown)}
}

// resolveError returns nil if the error is the call's own, and so final.
func (e *endpoint) resolveError(call *Call, status int, r *replyError) *fault {
	f := e.refused(status, r)
	executes := call.Method == "eth_call" || call.Method == "eth_estimateGas"
	sends := strings.HasPrefix(call.Method, "eth_send")
	switch {
	case executes && (f.Kind == refusal.Reverted || r.code == codeReverted && r.revert != nil):
		call.Err = &RevertError{Data: r.revert, Message: e.clean(cmp.Or(r.message, "execution reverted"))}
	case f.Kind == refusal.Invalid, sends && (f.Kind == refusal.Unknown || f.Kind == refusal.Reverted):
		call.Err = f
	default:
		if f.Kind == refusal.Reverted {
			f.Kind = refusal.Unknown
		}
		return f
	}
	return nil
}

func (e *endpoint) resolveResult(call *Call, result []byte) *fault {
	call.Err = nil
	if call.Result == nil {
		return nil
	}
	if string(result) == "null" {
		return e.resolveNull(call)
	}
	var err error
	if logs, ok := call.Result.(*logsResult); ok {
		*logs, err = decodeLogs(result)
	} else {
		err = json.Unmarshal(result, call.Result)
	}
	if err != nil {
		return e.fault(refusal.Broken, "unreadable answer to %s: %v", call.Method, err)
	}
	e.noteHead(call)
	return nil
}

func (e *endpoint) resolveNull(call *Call) *fault {
	if _, sender := call.Result.(*senderResult); sender || call.Method == "eth_getBlockByNumber" && !slices.Contains(call.Params, "pending") {
		// Callers ask for these because they have seen them, so the node may only be late.
		f := e.fault(refusal.Behind, "%s found nothing", call.Method)
		f.null = true
		return f
	}
	switch {
	case strings.HasPrefix(call.Method, "eth_getTransactionBy"), strings.HasPrefix(call.Method, "eth_getBlock"), call.Method == "eth_getTransactionReceipt":
		call.Err = ErrNotFound
	case strings.HasPrefix(call.Method, "eth_"):
		return e.fault(refusal.Broken, "the answer to %s is null", call.Method) // which must not read as "no code" or "no logs"
	}
	return nil
}

// noteHead remembers how far the endpoint has been seen to reach, which saves Logs from asking.
func (e *endpoint) noteHead(call *Call) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch result := call.Result.(type) {
	case *headerResult:
		if result.asked == Latest || result.out.Number > e.head {
			e.head = result.out.Number
		}
		if result.asked == Latest {
			e.latest.Saw(time.Now(), result.out.Number, time.Unix(int64(result.out.Time), 0))
		}
	case *hexutil.Uint64:
		if call.Method == "eth_blockNumber" {
			e.head = uint64(*result)
		}
	}
}
