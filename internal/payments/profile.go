package payments

import (
	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/payments/network"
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

// fromProfile returns the profile's tokens on a chain, as offers that deliver nothing.
func (c catalog) fromProfile(n network.Network) (offers []offer) {
	for _, a := range c.known {
		if a.Network.Key == n.Key {
			offers = append(offers, offer{Token: a.Token})
		}
	}
	return offers
}
