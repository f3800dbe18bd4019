package fakechain

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/hookline/hookline/chain"
)

var errReset = errors.New("connection reset by peer")

// RoundTrip answers a request in process.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	reply := s.respond(r.Context(), r.Body, nil)
	if reply == nil {
		return nil, cmp.Or(r.Context().Err(), errReset)
	}
	return &http.Response{
		StatusCode: reply.status, Header: reply.header(), Request: r,
		Body: io.NopCloser(bytes.NewReader(reply.body)), ContentLength: int64(len(reply.body)),
	}, nil
}

// network routes requests by host.
type network map[string]http.RoundTripper

func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	return n[r.URL.Host].RoundTrip(r)
}

// Connect returns a client of a profile's chain whose endpoints are these
// servers, named rpc1.invalid and onwards, and reached without sockets. Unless
// the options say otherwise its backoff is tiny and its timeout is long.
// It panics if there is no server, or an option is invalid.
func Connect(p *chain.Profile, opts chain.Options, servers ...http.RoundTripper) *chain.Client {
	local, hosts := *p, network{}
	local.RPCURLs, local.LogURLs = nil, nil
	for i, server := range servers {
		host := fmt.Sprintf("rpc%d.invalid", i+1)
		hosts[host], local.RPCURLs = server, append(local.RPCURLs, "http://"+host)
	}
	opts.Transport = hosts
	opts.Backoff, opts.Timeout = cmp.Or(opts.Backoff, time.Microsecond), cmp.Or(opts.Timeout, time.Minute)
	client, err := chain.NewClient(&local, opts)
	if err != nil {
		panic(err)
	}
	return client
}
