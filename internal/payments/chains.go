package payments

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/payments/network"
)

// ChainsInput is the input of list_chains.
type ChainsInput struct {
	Query string `json:"query,omitempty" max:"32" jsonschema:"Part of a chain's key, name or native coin, or its chain id."`
}

// Chains is the result of list_chains.
type Chains struct {
	Chains      []Chain   `json:"chains"`
	Unavailable []Failure `json:"unavailable,omitempty" jsonschema:"Providers whose chains are missing from this answer."`
}

// Chain is a chain that some provider serves.
type Chain struct {
	Key     string `json:"key"`
	Name    string `json:"name"`
	VM      string `json:"vm"`
	ChainID uint64 `json:"chainId,omitempty"`
	Native  struct {
		Symbol   string `json:"symbol"`
		Decimals uint8  `json:"decimals"`
	} `json:"native"`
	CanSend    bool     `json:"canSend" jsonschema:"A swap can start here."`
	CanReceive bool     `json:"canReceive" jsonschema:"A swap can end here."`
	Providers  []string `json:"providers"`
}

// ListChains merges the providers' chains.
func (s *Service) ListChains(ctx context.Context, in ChainsInput) (Chains, error) {
	c := s.catalog(ctx)
	if len(c.listings) == 0 {
		return Chains{}, allFailed(c.failures...)
	}
	out := Chains{Unavailable: c.failures}
	for _, l := range c.listings {
		for _, served := range l.chains {
			if !served.Send && !served.Receive || !served.Is(in.Query) && !served.IsCoin(in.Query) && !mentions(in.Query, served.Key, served.Name, served.Coin) {
				continue
			}
			i := slices.IndexFunc(out.Chains, func(c Chain) bool { return c.Key == served.Key })
			if i < 0 {
				i, out.Chains = len(out.Chains), append(out.Chains, chainOf(served.Network))
			}
			merged := &out.Chains[i]
			merged.CanSend, merged.CanReceive = merged.CanSend || served.Send, merged.CanReceive || served.Receive
			merged.Providers = append(merged.Providers, l.Name())
		}
	}
	slices.SortFunc(out.Chains, func(a, b Chain) int { return cmp.Compare(a.Key, b.Key) })
	return out, nil
}

func chainOf(n network.Network) Chain {
	c := Chain{Key: n.Key, Name: n.Name, VM: n.VM(), ChainID: n.ChainID}
	c.Native.Symbol, c.Native.Decimals = n.Coin, n.Decimals
	return c
}

func mentions(query string, fields ...string) bool {
	query = strings.ToLower(strings.TrimSpace(query))
	return slices.ContainsFunc(fields, func(f string) bool { return strings.Contains(strings.ToLower(f), query) })
}
