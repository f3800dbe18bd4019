package trade

import (
	"math/big"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/routing"
)

// allBps is the whole, in basis points.
const allBps = 10_000

// portion is floor(amount × bps / 10000).
func portion(amount *big.Int, bps int) *big.Int {
	scaled := new(big.Int).Mul(amount, big.NewInt(int64(bps)))
	return scaled.Quo(scaled, big.NewInt(allBps))
}

// worth is the value in dollars of an amount, or 0 without a price.
func worth(amount *big.Int, price routing.Price) float64 {
	return units.Float(amount, 0) * price.USD
}

// lossPct is by how much the output is worth less than the input, or nil
// without both prices.
func (t *priced) lossPct() *float64 {
	sold, bought := worth(t.quote.AmountIn, t.quote.PriceIn), worth(t.net, t.quote.PriceOut)
	if sold <= 0 || t.quote.PriceOut.USD <= 0 {
		return nil
	}
	return new(100 * (1 - bought/sold))
}

// size is what a trade counts as against the caps, or nil if what it sells has
// no price. Sold USDG counts at par. Otherwise the larger side counts, since
// whoever can push down the price of the sold token could slip a large trade
// under a cap.
func (s *Service) size(t *priced) *policy.USD {
	in, out, maxIn, q := t.in, t.out, t.maxIn, t.quote
	usdg := s.cfg.Profile.Contracts.USDG.Address
	if in.Address == usdg {
		return new(policy.AtPar(maxIn, in.Decimals))
	}
	if q.PriceIn.USD <= 0 {
		return nil
	}
	bought := policy.SpendUSD(worth(q.AmountOut, q.PriceOut))
	if out.Address == usdg {
		bought = policy.AtPar(q.AmountOut, out.Decimals)
	}
	return new(max(policy.SpendUSD(worth(maxIn, q.PriceIn)), bought))
}

// spend is the size, or zero if that is unknown.
func (t *priced) spend() policy.USD {
	if t.facts.Size == nil {
		return 0
	}
	return *t.facts.Size
}
