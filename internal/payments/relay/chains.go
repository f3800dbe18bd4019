package relay

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

const searchLimit = 20

type currency struct {
	ChainID               uint64
	Address, Symbol, Name string
	Decimals              *int
	Metadata              struct{ Verified bool }
}

type listedChain struct {
	ID                        uint64
	Name, DisplayName, VMType string
	Disabled                  bool
	DepositEnabled            *bool // whether it may be a destination
	Currency                  currency

	SolverCurrencies, FeaturedTokens, ERC20Currencies text.List[currency]
}

// Chains lists the chains that Relay serves and whose addresses can be checked.
func (c *Client) Chains(ctx context.Context) ([]provider.Chain, error) {
	return c.chains.Get(ctx, title, func(ctx context.Context) (chains []provider.Chain, err error) {
		var reply struct{ Chains text.List[listedChain] }
		if err := c.api.Do(ctx, provider.Call{Path: "/chains"}, &reply); err != nil {
			return nil, err
		}
		for _, listed := range reply.Chains {
			n, ok := listed.network()
			if _, taken := provider.ChainOf(chains, n.Key); ok && !taken && !listed.Disabled {
				chains = append(chains, listed.chain(n))
			}
		}
		if len(chains) == 0 {
			return nil, provider.Errorf(provider.BadReply, "Relay lists no usable chains")
		}
		return chains, nil
	})
}

var slug = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

// network finds the chain in our table. Any other EVM chain is welcome too,
// under a key that cannot be mistaken for one in the table.
func (l listedChain) network() (network.Network, bool) {
	if l.ID == 0 || network.IsTestnet(l.ID) {
		return network.Network{}, false
	}
	if n, ok := network.Find(func(n network.Network) bool { return n.Relay == l.ID }); ok {
		return n, true
	}
	coin, ok := provider.NewToken("", l.Currency.Symbol, "", l.Currency.Decimals)
	key := strings.ToLower(l.Name)
	if _, taken := network.Named(key); taken || !slug.MatchString(key) {
		key = fmt.Sprintf("eip155:%d", l.ID)
	}
	return network.Network{
		Key: key, Name: text.Sanitize(cmp.Or(l.DisplayName, key), 32), Format: address.EVM, ChainID: l.ID,
		Coin: coin.Symbol, Decimals: coin.Decimals, Aliases: network.Aliases{Relay: l.ID},
	}, ok && l.VMType == "evm"
}

// chain marks only the solver's currencies as fit to deposit: any other token
// sent to a deposit address is normally lost.
func (l listedChain) chain(n network.Network) provider.Chain {
	c := provider.Chain{Network: n, Receive: l.DepositEnabled == nil || *l.DepositEnabled}
	for i, listed := range slices.Concat(l.SolverCurrencies, text.List[currency]{l.Currency}, l.FeaturedTokens, l.ERC20Currencies) {
		t, ok := listed.token(n, l.Currency.Address)
		if _, seen := c.Find(t.Address); !ok || seen {
			continue
		}
		t.Verified, t.Send = true, i < len(l.SolverCurrencies)
		c.Send = c.Send || t.Send
		c.Tokens = append(c.Tokens, t)
	}
	return c
}

func (c currency) token(n network.Network, nativeID string) (t provider.Token, ok bool) {
	if c.Address == "" {
		return t, false
	}
	var usual string
	// An EVM chain's gas may be paid in a token, which is still sent by transfer.
	native := n.Format.IsNative(c.Address) || n.Format != address.EVM && n.Format.Same(c.Address, nativeID)
	if !native {
		var err error
		if usual, err = n.Format.CheckToken(c.Address); err != nil {
			return t, false
		}
	}
	t, ok = provider.NewToken(usual, c.Symbol, c.Name, c.Decimals)
	t.ID, t.Verified = c.Address, c.Metadata.Verified
	return t, ok && (!native || t.Decimals == n.Decimals)
}

// Search asks Relay for tokens by symbol, name or address.
func (c *Client) Search(ctx context.Context, chain provider.Chain, query string) (tokens []provider.Token, err error) {
	body := map[string]any{"chainIds": []uint64{chain.Relay}, "limit": searchLimit}
	if _, err := chain.Format.CheckToken(query); err == nil {
		body["address"], body["useExternalSearch"] = query, true
	} else {
		body["term"] = query
	}
	var reply text.List[currency]
	if err := c.api.Do(ctx, provider.Call{Path: "/currencies/v2", Body: body}, &reply); err != nil {
		return nil, err
	}
	native, _ := chain.Find("")
	for _, found := range reply {
		if t, ok := found.token(chain.Network, native.ID); ok && found.ChainID == chain.Relay {
			tokens = append(tokens, t)
		}
	}
	return tokens, nil
}
