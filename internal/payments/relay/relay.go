// Package relay is the client of Relay's deposit-address swaps.
package relay

import (
	"cmp"

	"github.com/hookline/hookline/internal/payments/provider"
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
