// Package near is the client of NEAR Intents' 1Click API.
package near

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"slices"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

const (
	title      = "NEAR Intents"
	defaultURL = "https://1click.chaindefuser.com"
)

// Client implements provider.Lister.
type Client struct {
	api    *provider.Client
	chains provider.Cache[[]provider.Chain]
	signer ed25519.PublicKey
}

// New makes a client. signingKey replaces NEAR's published key, for another deployment.
func New(e provider.Endpoint, signingKey string) (*Client, error) {
	e.URL = strings.TrimRight(cmp.Or(e.URL, defaultURL), "/")
	signer, err := parseKey(cmp.Or(signingKey, publishedKey))
	if err != nil {
		return nil, err
	}
	return &Client{api: provider.NewClient(title, e, "HOOKLINE_NEAR_TOKEN", "Authorization", "Bearer "), signer: signer}, nil
}

// Name is the provider's name in tool calls.
func (*Client) Name() string { return "near" }

// bitcoinIDs are one asset. 1Click may echo either for the other, and sign either.
var bitcoinIDs = []string{"nep141:btc.omft.near", "1cs_v1:btc:native:coin"}

// spellings are the ids of the asset that id names.
func spellings(id string) []string {
	if slices.Contains(bitcoinIDs, id) {
		return bitcoinIDs
	}
	return []string{id}
}

func sameAsset(a, b string) bool { return slices.Contains(spellings(a), b) }

type listedToken struct {
	AssetID, Blockchain, Symbol, ContractAddress string
	Decimals                                     *int
	Price                                        float64
}

// Chains derives the chains from the token list, as 1Click has no list of chains.
func (c *Client) Chains(ctx context.Context) ([]provider.Chain, error) {
	return c.chains.Get(ctx, title, func(ctx context.Context) (chains []provider.Chain, err error) {
		var reply text.List[listedToken]
		if err := c.api.Do(ctx, provider.Call{Path: "/v0/tokens"}, &reply); err != nil {
			return nil, err
		}
		position := map[string]int{}
		for _, listed := range reply {
			n, t, ok := listed.token()
			if !ok {
				continue
			}
			if _, seen := position[n.Key]; !seen {
				position[n.Key] = len(chains)
				chains = append(chains, provider.Chain{Network: n, Send: true, Receive: true})
			}
			chain := &chains[position[n.Key]]
			if _, seen := chain.Find(t.Address); !seen {
				chain.Tokens = append(chain.Tokens, t)
			}
		}
		if len(chains) == 0 {
			return nil, provider.Errorf(provider.BadReply, "NEAR Intents lists no usable tokens")
		}
		return chains, nil
	})
}

func (l listedToken) token() (n network.Network, t provider.Token, ok bool) {
	n, known := network.Find(func(n network.Network) bool { return n.Near == l.Blockchain })
	t, ok = provider.NewToken("", l.Symbol, l.Symbol, l.Decimals)
	if !known || !ok || l.AssetID == "" {
		return n, t, false
	}
	t.ID, t.Verified, t.Send = l.AssetID, true, true
	t.USD = provider.Dollars(strconv.FormatFloat(l.Price, 'g', -1, 64))
	// Bitcoin's newer id is listed with the contract "coin".
	ownID := sameAsset(l.AssetID, "nep141:"+n.Near+".omft.near")
	if l.ContractAddress != "" && (l.ContractAddress != "coin" || !ownID) {
		var err error
		t.Address, err = n.Format.CheckToken(l.ContractAddress)
		return n, t, err == nil
	}
	// A missing contract is not enough to make it the native coin. The symbol is
	// not needed either: Robinhood Chain's ether is listed as HOOD.
	native := n.IsCoin(l.Symbol) || ownID
	t.Symbol, t.Name = n.Coin, n.Coin
	return n, t, native && t.Decimals == n.Decimals
}

// Search finds nothing: 1Click swaps only the tokens that it lists.
func (*Client) Search(context.Context, provider.Chain, string) ([]provider.Token, error) {
	return nil, nil
}
