package trade

import (
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/routing"
)

// size is what a trade counts as against the caps, or nil if neither token has a
// price. Sold USDG counts at par. Otherwise the larger side counts, at the higher of
// its prices, since whoever can push one down could slip a large trade under a cap.
func (s *Service) size(t *priced) *policy.USD {
	usdg, q := s.cfg.Profile.Contracts.USDG.Address, t.quote
	if t.in.Address == usdg {
		return new(policy.AtPar(t.maxIn, t.in.Decimals))
	}
	highest := func(price routing.Price, reference routing.Reference) float64 {
		if reference.Checked {
			return max(price.USD, reference.USD)
		}
		return price.USD
	}
	sold := policy.SpendUSD(worth(t.maxIn, highest(q.PriceIn, q.ReferenceIn)))
	bought := policy.SpendUSD(worth(q.AmountOut, highest(q.PriceOut, q.ReferenceOut)))
	if t.out.Address == usdg {
		bought = policy.AtPar(q.AmountOut, t.out.Decimals)
	}
	if sold == 0 && bought == 0 {
		return nil
	}
	return new(max(sold, bought))
}

// spend is the size, or zero if that is unknown.
func (t *priced) spend() policy.USD {
	if t.facts.Size == nil {
		return 0
	}
	return *t.facts.Size
}
