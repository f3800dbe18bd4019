package chain

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	defaultBackoff     = 250 * time.Millisecond
	defaultTimeout     = 10 * time.Second
	defaultConcurrency = 4
	// foregroundConcurrency lets a quote's calls go out together where there are no batches.
	foregroundConcurrency = 32
)

// ErrWrongChain is wrapped by the error of any call when every endpoint serves
// another chain than the profile's. Trying again cannot help. While a good
// endpoint remains, a wrong one is logged and left out.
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
	// Timeout is how long a foreground call may go without progress, retries
	// included, 10 s by default. One background request gets three times as long.
	Timeout time.Duration
	// Concurrency bounds the background requests in flight to one endpoint, 4 by
	// default. Urgent jobs have as many again.
	Concurrency int
	// LimitsFile is where learnt rate limits are kept for the next run. It holds no
	// key, and is written only when an endpoint has throttled. Empty keeps nothing.
	LimitsFile string
	// Logger hears of wrong endpoints, and at debug level of every failed request. Nil discards them.
	Logger *slog.Logger
}

// EndpointStats counts the traffic to one endpoint.
type EndpointStats struct {
	// Name is the endpoint's host, without any key. No two endpoints share one.
	Name string
	// Requests counts HTTP requests, and Calls the JSON-RPC calls inside them.
	Requests, Calls uint64
	// Errors and Throttles count the requests that failed in whole or in part,
	// each under one of the two. A revert is neither.
	Errors, Throttles uint64
	// Failure is why the endpoint last failed. It is empty once a call has succeeded.
	Failure string
	// Head is the latest block that it has shown. Stuck says that this stands still
	// while another endpoint is further.
	Head  uint64
	Stuck bool
	// RateLimit is in units a second (see [JobStats]). Zero is none known.
	RateLimit float64
}

// Client talks to a chain's endpoints. It is safe for concurrent use.
type Client struct {
	opts        Options
	http        *http.Client
	chainID     uint64
	startBlock  uint64
	contracts   Contracts
	maxBlockAge time.Duration
	endpoints   []*endpoint // those for logs only come last
	limits      *limitsFile
	features    *featureCache
	background  bool
}

// network is shared by all clients, so that a client needs no closing.
var network = sync.OnceValue(func() http.RoundTripper {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: foregroundConcurrency,
		IdleConnTimeout:     time.Minute,
		// Without pings, one dead connection would swallow every later request.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
})

// NewClient makes a client for the profile's endpoints, without contacting
// them. Each endpoint's chain id is checked before its first use.
func NewClient(p *Profile, opts Options) (*Client, error) {
	if len(p.RPCURLs) == 0 {
		return nil, errors.New("no RPC endpoint is given")
	}
	if opts.Backoff < 0 || opts.Timeout < 0 || opts.Concurrency < 0 {
		return nil, errors.New("the RPC backoff, timeout and concurrency must not be negative")
	}
	opts.UserAgent = cmp.Or(opts.UserAgent, "hookline")
	opts.Backoff = cmp.Or(opts.Backoff, defaultBackoff)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	opts.Concurrency = cmp.Or(opts.Concurrency, defaultConcurrency)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if opts.Transport == nil {
		opts.Transport = network()
	}
	c := &Client{
		opts: opts, chainID: p.ChainID, startBlock: p.StartBlock, contracts: p.Contracts, features: new(featureCache),
		maxBlockAge: p.maxBlockAge(), limits: &limitsFile{path: opts.LimitsFile, log: opts.Logger},
		// A redirect would turn the POST into a GET and hand the URL to another host as the referrer.
		http: &http.Client{Transport: opts.Transport, CheckRedirect: func(*http.Request, []*http.Request) error {
			return http.ErrUseLastResponse
		}},
	}
	learnt := c.limits.read()
	for i, raw := range slices.Concat(p.RPCURLs, p.LogURLs) {
		u, err := parseURL(raw)
		if err != nil {
			return nil, fmt.Errorf("RPC endpoint %d %w", i+1, err)
		}
		e := newEndpoint(u, opts, p.RateLimits[strings.ToLower(u.Host)], learnt)
		e.logsOnly = i >= len(p.RPCURLs)
		if slices.ContainsFunc(c.endpoints, func(other *endpoint) bool { return other.name == e.name }) {
			e.name = fmt.Sprintf("%s#%d", e.name, i+1)
		}
		c.endpoints = append(c.endpoints, e)
	}
	return c, nil
}

// Background returns a client for work that nobody is waiting for. It shares
// the endpoints and what is known of them, is paced as a [Job] is, and gives up
// only after minutes of failure.
func (c *Client) Background() *Client {
	background := *c
	background.background = true
	return &background
}

// only returns a client that uses one of the endpoints.
func (c *Client) only(e *endpoint) *Client {
	narrow := *c
	narrow.endpoints, narrow.features = []*endpoint{e}, new(featureCache)
	return &narrow
}

// callEndpoints leaves out the endpoints kept for logs, unless the client has no other.
func (c *Client) callEndpoints() []*endpoint {
	if i := slices.IndexFunc(c.endpoints, func(e *endpoint) bool { return e.logsOnly }); i > 0 {
		return c.endpoints[:i]
	}
	return c.endpoints
}

// Stats reports the traffic to each endpoint, in the profile's order.
func (c *Client) Stats() []EndpointStats {
	stats := make([]EndpointStats, len(c.endpoints))
	for i, e := range c.endpoints {
		e.mu.Lock()
		stats[i] = e.stats
		stats[i].Head, stats[i].Stuck, stats[i].RateLimit = e.head, e.trailing && e.latest.StandsStill(), e.limit.Rate
		e.mu.Unlock()
		stats[i].Name = e.name
	}
	return stats
}

// ChainID is the id of the profile's chain.
func (c *Client) ChainID() uint64 { return c.chainID }
