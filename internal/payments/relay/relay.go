// Package relay is the client of Relay's deposit-address swaps.
package relay

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strconv"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

const (
	title      = "Relay"
	defaultURL = "https://api.relay.link"
	keySetting = "HOOKLINE_RELAY_API_KEY"
)

// Client implements provider.Lister.
type Client struct {
	api    *provider.Client
	keyed  bool
	chains provider.Cache[[]provider.Chain]
}

// New makes a client. With a key it quotes on /quote/v3, without one on the retiring /quote/v2.
func New(e provider.Endpoint) *Client {
	e.URL = cmp.Or(e.URL, defaultURL)
	return &Client{api: provider.NewClient(title, e, keySetting, "x-api-key", ""), keyed: e.Key != ""}
}

// Name is the provider's name in tool calls.
func (*Client) Name() string { return "relay" }

var requestID = regexp.MustCompile(`^[0-9A-Za-z_-]{1,128}$`)

// Status reports on an order by its request id.
func (c *Client) Status(ctx context.Context, id string) (provider.Status, error) {
	if !requestID.MatchString(id) {
		return provider.Status{}, provider.Errorf(provider.NotFound, "%q is not the id of a Relay order", text.Sanitize(id, 48))
	}
	var reply struct {
		Status, Details      string
		InTxHashes, TxHashes []string
	}
	call := provider.Call{Path: "/intents/status/v3", Query: url.Values{"requestId": {id}}}
	if err := c.api.Do(ctx, call, &reply); err != nil {
		return provider.Status{}, err
	}
	s := provider.Status{
		State: provider.Pending, Stage: text.Sanitize(reply.Status, 32),
		InTxs: provider.Hashes(reply.InTxHashes...), OutTxs: provider.Hashes(reply.TxHashes...),
	}
	switch reply.Status {
	case "waiting", "depositing", "pending", "submitted":
	case "success":
		s.State = provider.Success
	case "refund":
		s.State, s.Detail = provider.Refunded, "Relay returned the deposit to the refund address, less gas."
	case "failure":
		s.State, s.Detail = provider.Failed, "Relay did not fill the order and reports no refund. Contact Relay's support with this id."
	default:
		s.Detail = "Relay reports a status that is not known here. Check the id, and do not send again."
	}
	if reply.Details != "" && s.Detail != "" {
		s.Detail += " Relay says: " + strconv.Quote(text.Sanitize(reply.Details, 160))
	}
	return s, nil
}
