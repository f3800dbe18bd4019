package payments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/internal/payments/monero"
	"github.com/hookline/hookline/internal/payments/provider"
)

// quoteLifeSeconds is how long a quote is worth showing. Nothing holds its price.
const quoteLifeSeconds = 25

// QuoteInput is the input of get_quote.
type QuoteInput struct {
	Swap
	Recipient string `json:"recipient,omitempty" jsonschema:"Who receives, on toChain. Optional for a quote."`
	RefundTo  string `json:"refundTo,omitempty" jsonschema:"The sender's own address on fromChain. Optional for a quote."`
}

// Quote is the result of get_quote.
type Quote struct {
	From            Side      `json:"from"`
	To              Side      `json:"to"`
	ExactOutput     bool      `json:"exactOutput"`
	SlippageBps     int       `json:"slippageBps"`
	Routes          []Route   `json:"routes" jsonschema:"The best first."`
	Unavailable     []Failure `json:"unavailable,omitempty" jsonschema:"Providers that gave no route, and why."`
	ValidForSeconds int       `json:"validForSeconds"`
	Warnings        []string  `json:"warnings"`
}

// Quote asks the providers side by side and ranks their routes. It reserves nothing.
func (s *Service) Quote(ctx context.Context, in QuoteInput) (Quote, error) {
	var private provider.Provider
	if in.Privacy == privacyMonero {
		var err error
		if private, err = s.provider(monero.Name); err != nil {
			return Quote{}, err
		}
	}
	c := s.catalog(ctx)
	r, err := c.request(ctx, in.Swap, in.Recipient, in.RefundTo)
	if err != nil {
		return Quote{}, err
	}
	if private != nil {
		return s.rank(ctx, r, []provider.Provider{private}, nil)
	}
	return s.rankPublic(ctx, c, r)
}

// rankPublic does not wait a second time for a provider whose lists just failed.
func (s *Service) rankPublic(ctx context.Context, c catalog, r provider.Request) (Quote, error) {
	var providers []provider.Provider
	for _, l := range c.listings {
		providers = append(providers, l.Lister)
	}
	return s.rank(ctx, r, providers, c.failures)
}

func (s *Service) rank(ctx context.Context, r provider.Request, providers []provider.Provider, skipped []Failure) (Quote, error) {
	// Only this copy of the request ever has a placeholder to pay or to refund.
	r.Recipient = cmp.Or(r.Recipient, r.To.Network.Format.Placeholder())
	r.RefundTo = cmp.Or(r.RefundTo, r.From.Network.Format.Placeholder())
	routes, failures := askAll(ctx, s.timeout, providers, func(ctx context.Context, p provider.Provider) (Route, error) {
		q, err := p.Quote(ctx, r)
		if err != nil {
			return Route{}, err
		}
		return routeOf(p.Name(), r, q), nil
	})
	failures = append(failures, skipped...)
	if len(routes) == 0 {
		return Quote{}, allFailed(failures...)
	}
	slices.SortStableFunc(routes, better)
	return Quote{
		From: sideOf(r.From), To: sideOf(r.To), ExactOutput: r.ExactOutput, SlippageBps: r.SlippageBps,
		Routes: routes, Unavailable: failures, ValidForSeconds: quoteLifeSeconds, Warnings: unverified(r.From, r.To),
	}, nil
}

func unverified(assets ...provider.Asset) (warnings []string) {
	for _, a := range assets {
		if !a.Verified {
			warnings = append(warnings, fmt.Sprintf("No provider vouches for the token %s, which calls itself %q. It may be an impostor.", a.Address, a.Symbol))
		}
	}
	return warnings
}
