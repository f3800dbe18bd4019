package payments

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/payments/provider"
)

// askAll puts one question to the providers side by side, each under the timeout.
// Answers and failures both keep the providers' order.
func askAll[P provider.Provider, T any](ctx context.Context, timeout time.Duration, providers []P, ask func(context.Context, P) (T, error)) (answers []T, failures []Failure) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	values, errs := make([]T, len(providers)), make([]error, len(providers))
	var asking sync.WaitGroup
	for i, p := range providers {
		asking.Go(func() { values[i], errs[i] = ask(ctx, p) })
	}
	asking.Wait()
	for i, err := range errs {
		if err != nil {
			failures = append(failures, failureOf(providers[i], err))
		} else {
			answers = append(answers, values[i])
		}
	}
	return answers, failures
}

// catalog is what the providers serve, as of one call.
type catalog struct {
	listings []listing
	failures []Failure
	known    []provider.Asset
	timeout  time.Duration
}

type listing struct {
	provider.Lister
	chains []provider.Chain
}

func (s *Service) catalog(ctx context.Context) catalog { return s.catalogWithin(ctx, s.timeout) }

func (s *Service) catalogWithin(ctx context.Context, timeout time.Duration) catalog {
	listings, failures := askAll(ctx, timeout, s.public, func(ctx context.Context, p provider.Lister) (listing, error) {
		chains, err := p.Chains(ctx)
		return listing{p, chains}, err
	})
	return catalog{listings, failures, s.known, s.timeout}
}

// network finds a chain that some provider serves.
func (c catalog) network(name string) (network.Network, error) {
	for _, l := range c.listings {
		if i := slices.IndexFunc(l.chains, func(chain provider.Chain) bool { return chain.Is(name) }); i >= 0 {
			return l.chains[i].Network, nil
		}
	}
	return network.Network{}, missing(c.failures, CodeUnknownChain, "no provider serves the chain %q; list_chains has the keys", shown(name))
}

// missing words the absence of something from the lists. While a provider cannot
// be asked, that proves nothing, and its failure leads.
func missing(failures []Failure, code, format string, args ...any) *Error {
	e := errorf(code, format, args...)
	if len(failures) > 0 {
		cause := allFailed(failures...)
		cause.Message += "; without that, " + e.Message
		return cause
	}
	return e
}

// offer is a token in one provider's list.
type offer struct {
	provider.Token
	provider string
	chain    provider.Chain
}

// listed returns the providers' default tokens on a chain.
func (c catalog) listed(n network.Network) (offers []offer) {
	for _, l := range c.listings {
		chain, _ := provider.ChainOf(l.chains, n.Key)
		for _, t := range chain.Tokens {
			offers = append(offers, offer{t, l.Name(), chain})
		}
	}
	return offers
}

// search asks the providers that serve a chain for tokens beyond their lists.
func (c catalog) search(ctx context.Context, n network.Network, query string) ([]offer, []Failure) {
	found, failures := askAll(ctx, c.timeout, c.listings, func(ctx context.Context, l listing) (offers []offer, err error) {
		chain, ok := provider.ChainOf(l.chains, n.Key)
		if !ok {
			return nil, nil
		}
		tokens, err := l.Search(ctx, chain, query)
		for _, t := range tokens {
			offers = append(offers, offer{t, l.Name(), chain})
		}
		return offers, err
	})
	return slices.Concat(found...), slices.Concat(c.failures, failures)
}

// asset is a token that at least one provider knows.
type asset struct {
	provider.Asset
	deliverable bool
}

// tokenAddress checks a token argument. The native coin is the empty string.
func tokenAddress(n network.Network, token string) (string, error) {
	token = strings.TrimSpace(token)
	if n.Format.IsNative(token) {
		return "", nil
	}
	usual, err := n.Format.CheckToken(token)
	if err != nil {
		return "", errorf(CodeUnknownToken, "a token goes by its address, which search_tokens finds, or is left out for the native coin: %v", err)
	}
	return usual, nil
}

// asset finds a token's decimals and price.
func (c catalog) asset(ctx context.Context, n network.Network, token string) (asset, error) {
	token, err := tokenAddress(n, token)
	if err != nil {
		return asset{}, err
	}
	other := func(o offer) bool { return !n.Format.Same(o.Address, token) }
	offers, failures := slices.DeleteFunc(c.listed(n), other), c.failures
	if len(offers) == 0 && token == "" {
		coin := provider.Token{Symbol: n.Coin, Name: n.Coin, Decimals: n.Decimals, Verified: true}
		return asset{Asset: provider.Asset{Network: n, Token: coin}}, nil
	}
	if len(offers) == 0 {
		offers, failures = c.search(ctx, n, token)
		offers = slices.DeleteFunc(offers, other)
	}
	if offers = append(offers, slices.DeleteFunc(c.fromProfile(n), other)...); len(offers) == 0 {
		return asset{}, missing(failures, CodeUnknownToken, "no provider knows the token %s on %s", token, n.Key)
	}
	a := asset{Asset: provider.Asset{Network: n, Token: offers[0].Token}}
	for _, o := range offers {
		if o.Decimals != a.Decimals {
			return asset{}, errorf(string(provider.Mismatch), "the providers disagree on the decimals of %q on %s, so no amount of it can be trusted", a.Symbol, n.Key)
		}
		a.USD, a.Verified = max(a.USD, o.USD), a.Verified || o.Verified
		a.deliverable = a.deliverable || o.chain.Receive
	}
	return a, nil
}

func (c catalog) resolve(ctx context.Context, chain, token string) (asset, error) {
	n, err := c.network(chain)
	if err != nil {
		return asset{}, err
	}
	return c.asset(ctx, n, token)
}
