package fakechain

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Server is a JSON-RPC endpoint: an http.Handler, and an http.RoundTripper for
// use without sockets. It is safe for concurrent use.
type Server struct {
	node node

	mu     sync.Mutex
	faults Faults
	dice   dice
	counts Counts
	done   int // the deepest round trip that has been answered
}

// Counts is the traffic since the server started, or since Reset.
type Counts struct {
	// Requests are HTTP requests, and Calls the JSON-RPC calls inside them.
	Requests, Calls int
	// RoundTrips is the longest chain of requests of which each began after the one
	// before had been answered. Set a Latency, so that concurrent requests do overlap.
	RoundTrips int
	// Refused counts the requests and calls turned away by a cap, and Throttled those throttled.
	Refused, Throttled int
	// PastHead counts the log queries that reached beyond the chain's head.
	PastHead int
	// Logs counts the logs served.
	Logs    int
	Methods map[string]int
}

// NewServer serves a chain. Several servers may serve one.
func NewServer(c *Chain, faults Faults) *Server { return newServer(c, faults) }

func newServer(n node, faults Faults) *Server {
	s := &Server{node: n}
	s.SetFaults(faults)
	s.Reset()
	return s
}

// SetFaults replaces the faults, for requests from now on.
func (s *Server) SetFaults(f Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.dice = f, newDice(f.Seed, forFault, 1)
}

// Counts returns the traffic so far.
func (s *Server) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := s.counts
	counts.Methods = maps.Clone(counts.Methods)
	return counts
}

// Reset sets the counts to zero.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts, s.done = Counts{Methods: map[string]int{}}, 0
}

func (s *Server) count(change func(*Counts)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.counts)
}

// exchange is one HTTP request under the faults that held when it arrived.
type exchange struct {
	server *Server
	Faults
	dice  dice
	depth int
}

// response is nil for a connection that is dropped.
type response struct {
	status     int
	retryAfter int
	body       []byte
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	reply := s.respond(r.Context(), r.Body, (*buffer)[:0])
	if reply == nil {
		panic(http.ErrAbortHandler)
	}
	*buffer = reply.body
	maps.Copy(w.Header(), reply.header())
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body) // the client has left
}

func (r *response) header() http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Content-Length": {strconv.Itoa(len(r.body))}}
	if r.retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(r.retryAfter))
	}
	return header
}

func (s *Server) respond(ctx context.Context, body io.Reader, out []byte) *response {
	calls, isBatch, err := readCalls(body)
	x := s.begin(calls)
	defer s.finish(x)
	if x.Hang {
		<-ctx.Done()
	}
	if x.Latency > 0 {
		select {
		case <-time.After(x.Latency):
		case <-ctx.Done():
		}
	}
	switch {
	case ctx.Err() != nil, x.Down, x.dice.chance(x.Dropped):
		return nil
	case err != nil:
		return x.failure(out, refuse(http.StatusBadRequest, -32700, "parse error"))
	case x.dice.chance(x.Throttled):
		s.count(func(c *Counts) { c.Throttled++ })
		reply := x.failure(out, x.Wording.throttle())
		if reply.retryAfter = x.RetryAfter; reply.status == http.StatusTooManyRequests && x.dice.chance(0.3) {
			reply.body = out
		}
		return reply
	case isBatch && x.MaxBatch != 0 && (len(calls) > x.MaxBatch || x.MaxBatch == 1):
		return x.failure(out, x.refused(x.Wording.batchError(x.MaxBatch)))
	}
	reply := x.answerAll(ctx, out, calls, isBatch)
	if x.dice.chance(x.Broken) {
		x.spoil(reply)
	}
	return reply
}

func readCalls(body io.Reader) (calls []*request, isBatch bool, err error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, false, err
	}
	if isBatch = bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")); !isBatch {
		data = append(append([]byte("["), data...), ']')
	}
	var values []request
	err = json.Unmarshal(data, &values)
	for i := range values {
		calls = append(calls, &values[i])
	}
	return calls, isBatch, err
}

func (s *Server) begin(calls []*request) *exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	x := &exchange{server: s, Faults: s.faults, dice: dice(s.dice.next()), depth: s.done + 1}
	s.counts.Requests++
	s.counts.Calls += len(calls)
	s.counts.RoundTrips = max(s.counts.RoundTrips, x.depth)
	for _, call := range calls {
		s.counts.Methods[call.Method]++
	}
	return x
}

func (s *Server) finish(x *exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done = max(s.done, min(x.depth, s.counts.RoundTrips))
}

// failure refuses a request as a whole, with no id.
func (x *exchange) failure(out []byte, e *rpcError) *response {
	return &response{status: e.status, body: append(appendJSON(append(out, `{"jsonrpc":"2.0","error":`...), e), '}')}
}

func (x *exchange) refused(e *rpcError) *rpcError {
	x.server.count(func(c *Counts) { c.Refused++ })
	return e
}

func (x *exchange) answerAll(ctx context.Context, out []byte, calls []*request, isBatch bool) *response {
	if x.Shuffle {
		shuffle(&x.dice, calls)
	}
	status := http.StatusOK
	if isBatch {
		out = append(out, '[')
	}
	for i, call := range calls {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendJSON(append(out, `{"jsonrpc":"2.0","id":`...), call.ID)
		answered, failure := x.answer(ctx, append(out, `,"result":`...), call)
		if failure != nil {
			if answered = appendJSON(append(answered[:len(out)], `,"error":`...), failure); !isBatch {
				status = max(status, failure.status)
			}
		}
		out = append(answered, '}')
	}
	if isBatch {
		out = append(out, ']')
	}
	return &response{status: status, body: out}
}

func shuffle[T any](d *dice, values []T) {
	for i := range values {
		j := d.below(i + 1)
		values[i], values[j] = values[j], values[i]
	}
}

// spoil breaks a reply in one of the ways seen under load.
func (x *exchange) spoil(r *response) {
	switch x.dice.below(4) {
	case 0:
		r.status, r.body = http.StatusOK, r.body[:0]
	case 1:
		r.status, r.body = http.StatusOK, append(r.body[:0], "{}"...)
	case 2:
		r.status, r.body = pick(&x.dice, 200, 502, 503), append(r.body[:0], "<html><body>Something went wrong</body></html>"...)
	default:
		r.body = r.body[:x.dice.below(len(r.body))]
	}
}
