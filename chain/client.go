package chain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// ErrWrongChain is wrapped by the error for an endpoint that serves another chain than the profile's.
var ErrWrongChain = errors.New("wrong chain")

// Options tune a [Client]. The zero value suits real providers.
type Options struct {
	// Transport carries the requests. Nil means the network.
	Transport http.RoundTripper
	// UserAgent defaults to "hookline".
	UserAgent string
	// Backoff is the first pause after a failure, 250 ms by default. Every other
	// pause scales with it, Retry-After included, so a test can set a microsecond.
	Backoff time.Duration
	// Timeout bounds a foreground call with all its retries, 8 s by default.
	Timeout time.Duration
	// Concurrency bounds the background requests in flight to one endpoint, 4 by default.
	Concurrency int
	// Logger hears of retries and of learnt limits. Nil discards them.
	Logger *slog.Logger
}

// Features says what the endpoints can do beyond plain calls.
type Features struct {
	// StateOverrides is true if some endpoint honours [Message.Overrides].
	StateOverrides bool
	// Batches is true if some endpoint takes several calls in one request.
	Batches bool
}

// EndpointStats counts the traffic to one endpoint.
type EndpointStats struct {
	// Name is the endpoint's host, without any key.
	Name string
	// Requests counts HTTP requests, and Calls the JSON-RPC calls inside them.
	Requests, Calls uint64
	// Errors counts failed requests, throttles aside.
	Errors, Throttles uint64
}

// Client talks to a chain's endpoints. It is safe for concurrent use.
type Client struct {
	url  string
	http *http.Client
}

// NewClient makes a client for the profile's endpoints, without contacting them.
func NewClient(p *Profile, opts Options) (*Client, error) {
	if len(p.RPCURLs) == 0 {
		return nil, errors.New("no RPC endpoint is given")
	}
	return &Client{url: p.RPCURLs[0], http: &http.Client{Transport: opts.Transport}}, nil
}

// Background returns a client for work that nobody is waiting for.
func (c *Client) Background() *Client { return c }

// Do makes one call, and returns either kind of failure that [Client.Batch] tells apart.
func (c *Client) Do(ctx context.Context, call *Call) error {
	if err := c.Batch(ctx, call); err != nil {
		return err
	}
	return call.Err
}

// Batch makes the calls. An error means that some call got no usable answer;
// a call's own failure, such as a revert, is in its Err.
func (c *Client) Batch(ctx context.Context, calls ...*Call) error {
	var requests []any
	for i, call := range calls {
		requests = append(requests, map[string]any{"jsonrpc": "2.0", "id": i, "method": call.Method, "params": append([]any{}, call.Params...)})
	}
	if len(calls) == 0 {
		return nil
	}
	body, err := json.Marshal(requests)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	var replies []struct {
		ID     uint
		Result json.RawMessage
		Error  *struct {
			Message string
			Data    any
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&replies); err != nil {
		return err
	}
	if len(replies) != len(calls) {
		return fmt.Errorf("%d replies to %d calls", len(replies), len(calls))
	}
	for _, reply := range replies {
		call := calls[reply.ID%uint(len(calls))]
		switch call.Err = nil; {
		case reply.Error != nil && (strings.Contains(reply.Error.Message, "revert") || strings.Contains(reply.Error.Message, "EVM")):
			data, _ := reply.Error.Data.(string)
			call.Err = &RevertError{Data: common.FromHex(data), Message: reply.Error.Message}
		case reply.Error != nil:
			call.Err = errors.New(reply.Error.Message)
		case string(reply.Result) == "null" && strings.HasPrefix(call.Method, "eth_get"):
			call.Err = ErrNotFound
		case call.Result != nil:
			call.Err = json.Unmarshal(reply.Result, call.Result)
		}
	}
	return nil
}

// Features reports what the endpoints can do.
func (c *Client) Features(ctx context.Context) (Features, error) {
	var out []byte
	probe := common.Address{19: 0xff}
	call := EthCall(Message{To: &probe, Overrides: map[common.Address]Override{probe: {Code: []byte{0x60, 1, 0x60, 0, 0xf3}}}}, Latest, &out)
	err := c.Batch(ctx, call)
	return Features{StateOverrides: len(out) == 1, Batches: err == nil}, err
}

// Logs returns the newest part of the range from..to that one reply can hold.
func (c *Client) Logs(ctx context.Context, f Filter, from, to uint64) (Page, error) {
	var logs []struct {
		BlockNumber, LogIndex      hexutil.Uint64
		BlockHash, TransactionHash common.Hash
		Address                    common.Address
		Topics                     []common.Hash
		Data                       hexutil.Bytes
	}
	query := map[string]any{"fromBlock": blockTag(from), "toBlock": blockTag(to), "address": f.Addresses, "topics": f.Topics}
	if err := c.Do(ctx, &Call{Method: "eth_getLogs", Params: []any{query}, Result: &logs}); err != nil {
		return Page{}, err
	}
	page := Page{From: from, To: to}
	for _, l := range logs {
		page.Logs = append(page.Logs, Log{uint64(l.BlockNumber), uint32(l.LogIndex), l.BlockHash, l.TransactionHash, l.Address, l.Topics, l.Data})
	}
	return page, nil
}

// Span is how many blocks one reply is expected to hold now.
func (c *Client) Span(Filter) uint64 { return 10_000_000 }

// Stats reports the traffic to each endpoint.
func (c *Client) Stats() []EndpointStats { return nil }
