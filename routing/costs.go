package routing

import (
	"cmp"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// needsLoan reports whether a hook might take more of the input from the PoolManager than it now holds.
func (s *Survey) needsLoan() bool {
	if s.in == snapshot.Ether || s.req.From == (common.Address{}) {
		return false
	}
	sold := snapshot.Float(s.req.Amount)
	if s.req.ExactOutput {
		sold = 2 * s.graph.Sought()
	}
	short := sold == 0 || snapshot.Float(s.session.Reserve) < sold
	return short && slices.ContainsFunc(s.graph.Pools(), func(p *snapshot.Pool) bool {
		takes := uniswap.HookFlags(p.Key.Hooks).Has(uniswap.BeforeSwapReturnDelta | uniswap.AfterSwapReturnDelta)
		return takes && slices.Contains(p.Assets[:], s.in)
	})
}

// gasCost returns the price of one gas in the token whose amount the quote seeks.
func (s *Survey) gasCost() float64 {
	fixed, sought := s.in, s.out
	if s.req.ExactOutput {
		fixed, sought = sought, fixed
	}
	wei := snapshot.Float(s.session.GasPrice)
	inUnitsOf := func(asset common.Address) float64 {
		switch {
		case asset == snapshot.Ether:
			return wei
		case s.prices[asset].USD == 0:
			return 0
		}
		return wei * s.prices[snapshot.Ether].USD / s.prices[asset].USD
	}
	// With no price for either token, a leg must at least earn about half a basis point.
	const unpricedSharePerGas = 0.5e-4 / graph.V4Gas
	result := s.graph.Sought()
	return cmp.Or(inUnitsOf(sought), inUnitsOf(fixed)*result/snapshot.Float(s.req.Amount), result*unpricedSharePerGas)
}
