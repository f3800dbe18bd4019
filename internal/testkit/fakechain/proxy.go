package fakechain

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// NewProxy puts a provider's limits and faults in front of a real node, such as a local chain.
func NewProxy(url string, faults Faults) *Server { return newServer(upstream(url), faults) }

// oneOff keeps no idle connection, whose reader would stop the clock of a synctest bubble for good.
var oneOff = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// upstream is a node's URL. It gets each call in a request of its own.
type upstream string

func (u upstream) answer(ctx context.Context, out []byte, r *request) ([]byte, *rpcError) {
	body := appendJSON(nil, request{"2.0", json.RawMessage("1"), r.Method, append([]json.RawMessage{}, r.Params...)})
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, string(u), bytes.NewReader(body))
	if err != nil {
		return out, badGateway(err)
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := oneOff.Do(post)
	if err != nil {
		return out, badGateway(err)
	}
	defer response.Body.Close()
	var reply struct {
		Result json.RawMessage
		Error  *rpcError
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return out, badGateway(err)
	}
	return appendJSON(out, reply.Result), reply.Error
}

func badGateway(err error) *rpcError {
	return &rpcError{Code: -32603, Message: "upstream: " + err.Error(), status: http.StatusBadGateway}
}

func (u upstream) tip(ctx context.Context) (uint64, *rpcError) {
	var head hexutil.Uint64
	result, failure := u.answer(ctx, nil, &request{Method: "eth_blockNumber"})
	if failure != nil {
		return 0, failure
	}
	if err := json.Unmarshal(result, &head); err != nil {
		return 0, badGateway(err)
	}
	return uint64(head), nil
}

func (u upstream) logs(ctx context.Context, out []byte, q logQuery, _ int) ([]byte, int, *rpcError) {
	filter := map[string]any{"fromBlock": hexutil.Uint64(q.from), "toBlock": hexutil.Uint64(q.to), "address": q.Addresses, "topics": q.Topics}
	start := len(out)
	out, failure := u.answer(ctx, out, &request{Method: "eth_getLogs", Params: []json.RawMessage{appendJSON(nil, filter)}})
	return out, bytes.Count(out[start:], []byte(`"logIndex"`)), failure
}
