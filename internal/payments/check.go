package payments

import (
	"context"
	"fmt"

	"github.com/hookline/hookline/internal/payments/provider"
)

// Probe is the outcome of one step of Check.
type Probe struct {
	Provider string `json:"provider"`
	Step     string `json:"step"`
	OK       bool   `json:"ok"`
	Detail   string `json:"detail"`
}

// Check shows whether the real providers still speak as this package expects. It
// reads their lists and previews a swap of ether from Base, each way. It uses
// placeholders, creates no order and touches no ledger.
func (s *Service) Check(ctx context.Context) (probes []Probe) {
	c := s.catalog(ctx)
	for _, f := range c.failures {
		probes = append(probes, Probe{f.Provider, "lists", false, f.Message})
	}
	for _, l := range c.listings {
		probes = append(probes, Probe{l.Name(), "lists", true, fmt.Sprintf("%d chains", len(l.chains))})
		probes = append(probes, s.probe(ctx, c, l.Lister, "robinhood")...)
	}
	if s.private != nil {
		probes = append(probes, s.probe(ctx, c, s.private, "arbitrum")...)
	}
	return probes
}

func (s *Service) probe(ctx context.Context, c catalog, p provider.Provider, toChain string) []Probe {
	const ether = "0.1" // above every provider's minimum
	try := func(step string, swap Swap) Probe {
		swap.FromChain, swap.ToChain = "base", toChain
		r, err := c.request(ctx, swap, "", "")
		if err != nil {
			return Probe{p.Name(), step, false, err.Error()}
		}
		q, err := s.rank(ctx, r, []provider.Provider{p}, nil)
		if err != nil {
			return Probe{p.Name(), step, false, err.Error()}
		}
		return Probe{p.Name(), step, true, fmt.Sprintf("%s ETH on base for %s ETH on %s", q.Routes[0].AmountIn, q.Routes[0].AmountOut, toChain)}
	}
	return []Probe{try("exact input", Swap{Amount: ether}), try("exact output", Swap{AmountOut: ether})}
}
