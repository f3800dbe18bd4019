package payments

import (
	"slices"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/payments/paycode"
	"github.com/hookline/hookline/internal/payments/provider"
)

// profileTokens are the tokens whose symbol and decimals need no provider.
func profileTokens(p *chain.Profile) []provider.Asset {
	if p == nil {
		return nil
	}
	n, ok := network.Find(func(n network.Network) bool { return n.ChainID != 0 && n.ChainID == p.ChainID })
	if !ok {
		return nil
	}
	token := func(c chain.Contract, symbol string, decimals uint8) provider.Asset {
		return provider.Asset{Network: n, Token: provider.Token{Address: c.Address.Hex(), Symbol: symbol, Name: symbol, Decimals: decimals, Verified: true}}
	}
	return []provider.Asset{token(p.Contracts.USDG, "USDG", 6), token(p.Contracts.WETH, "WETH", 18)}
}

// needsNoProvider reports whether a code asks for a token of the profile, or the coin of a chain in our table.
func (s *Service) needsNoProvider(code paycode.Code) bool {
	n, ok := network.Named(code.Chain)
	if !ok {
		return false
	}
	token, err := tokenAddress(n, code.Token)
	return err == nil && (token == "" || slices.ContainsFunc(s.known, func(a provider.Asset) bool {
		return a.Network.Key == n.Key && n.Format.Same(a.Address, token)
	}))
}

// fromProfile returns the profile's tokens on a chain, as offers that deliver nothing.
func (c catalog) fromProfile(n network.Network) (offers []offer) {
	for _, a := range c.known {
		if a.Network.Key == n.Key {
			offers = append(offers, offer{Token: a.Token})
		}
	}
	return offers
}
