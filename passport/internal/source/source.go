// Package source asks Sourcify, and optionally Blockscout, whether a
// contract's source code is verified. An outage is never an answer.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/go-resty/resty/v2"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// The statuses of a contract's source.
const (
	Exact       = "exact"
	Partial     = "partial"
	None        = "none"
	Unavailable = "unavailable"
)

const (
	requestTimeout = 8 * time.Second
	maxReplySize   = 8 << 20
	maxNameLength  = 80
	// Sourcify publishes no limit, and a free Blockscout key allows five a second.
	requestsPerSecond = 2
	burst             = 5
)

// ErrDisabled is the error of a Finder that has nobody to ask.
var ErrDisabled = errors.New("the chain profile names no source service")

// Answer is what a service said about a contract.
type Answer struct {
	Status             string
	Service, Name, URL string
	Deployer           common.Address
	// Functions holds the signatures of the ABI's state-changing functions.
	Functions []string
	// Asked names the services that had no source.
	Asked []string `json:",omitempty"`
}

// Verified reports whether the source is published.
func (a Answer) Verified() bool { return a.Status == Exact || a.Status == Partial }

type service struct {
	name  string
	http  *resty.Client
	limit *rate.Limiter
	ask   func(context.Context, *resty.Client, common.Address, common.Hash) (Answer, error)
}

// Finder asks the services of one chain profile. It is safe for concurrent use.
type Finder struct {
	services []service
}

// NewFinder does no I/O.
func NewFinder(p *chain.Profile, blockscoutKey string) *Finder {
	f := &Finder{}
	if p.SourcifyURL != "" {
		f.services = append(f.services, service{"Sourcify", newClient(p.SourcifyURL), limiter(p.SourcifyURL), sourcify{p.ChainID}.ask})
	}
	if p.BlockscoutURL != "" {
		base := strings.TrimSuffix(strings.TrimRight(p.BlockscoutURL, "/"), "/api/v2")
		f.services = append(f.services, service{"Blockscout", newClient(base), limiter(base), blockscout{blockscoutKey, p.ExplorerURL}.ask})
	}
	return f
}

func newClient(base string) *resty.Client {
	return resty.New().SetBaseURL(strings.TrimRight(base, "/")).SetTimeout(requestTimeout).
		SetResponseBodyLimit(maxReplySize).SetDisableWarn(true).
		SetHeader("Accept", "application/json").SetHeader("User-Agent", "hookline")
}

func limiter(base string) *rate.Limiter {
	if u, err := url.Parse(base); err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()) {
		return rate.NewLimiter(rate.Inf, 1)
	}
	return rate.NewLimiter(requestsPerSecond, burst)
}

// Enabled reports whether the profile names any service.
func (f *Finder) Enabled() bool { return len(f.services) > 0 }

// Find returns the first service's answer that verifies the code with this
// hash. The answer is None only if every service said so; if one could not be
// asked, the error says why, and holds no URL or key.
func (f *Finder) Find(ctx context.Context, address common.Address, codehash common.Hash) (Answer, error) {
	if !f.Enabled() {
		return Answer{}, ErrDisabled
	}
	var failure error
	var asked []string
	for _, s := range f.services {
		if err := s.limit.Wait(ctx); err != nil {
			return Answer{}, err
		}
		asked = append(asked, s.name)
		answer, err := s.ask(ctx, s.http, address, codehash)
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s %w", s.name, err))
		} else if answer.Verified() {
			answer.Service, answer.Name = s.name, text.Sanitize(answer.Name, maxNameLength)
			return answer, nil
		}
	}
	if failure != nil {
		return Answer{}, failure
	}
	return Answer{Status: None, Asked: asked}, nil
}

// unreachable words a transport failure without the URL, which may hold a key.
func unreachable(err error) error {
	if errors.Is(err, resty.ErrResponseBodyTooLarge) {
		return errors.New("sent a reply that is too large")
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return errors.New("did not answer in time")
	}
	return errors.New("could not be reached")
}

func unexpected(reply *resty.Response) error {
	if reply.IsSuccess() {
		return errors.New("sent a reply that could not be read")
	}
	return fmt.Errorf("answered HTTP %d", reply.StatusCode())
}
