package routing

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing/internal/onchain"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// transferTests tries each token of the graph, bar ETH and USDG, with each protocol
// that holds it. Some tokens tax only transfers from or to a particular pool.
func (s *Survey) transferTests() (tests []*onchain.Transfer) {
	for _, p := range s.graph.Pools() {
		if p.Protocol == uniswap.V3 && p.State.Liquidity.IsZero() {
			continue // it would not lend
		}
		for _, token := range p.Assets {
			tested := slices.ContainsFunc(tests, func(t *onchain.Transfer) bool {
				return t.Token == token && t.Holder.Protocol == p.Protocol
			})
			if !tested && token != snapshot.Ether && token != s.router.profile.Contracts.USDG.Address {
				tests = append(tests, &onchain.Transfer{Token: token, Holder: p.Pool})
			}
		}
	}
	return tests
}

// allowForTransfers refuses to trade a token that taxes transfers, makes room for one that
// rounds them, and routes around an intermediate that does either.
func (s *Survey) allowForTransfers(noV3Sale bool) error {
	var avoided []common.Address
	s.rounding, s.tax = map[common.Address]float64{}, map[common.Address]float64{}
	for _, t := range s.transfers {
		switch traded := t.Token == s.in || t.Token == s.out; {
		case t.Tax == 0 && t.Rounding == 0:
		case !traded:
			avoided = append(avoided, t.Token)
		case t.Tax > 0 && s.req.Taxed:
			s.tax[t.Token] = max(s.tax[t.Token], t.Tax)
		case t.Tax > 0:
			return fmt.Errorf("%w: a transfer of %s arrives %.3g%% off", ErrTransferTax, text.Hex(t.Token), 100*t.Tax)
		default: // both the amount and the balance that it joins are rounded
			s.rounding[t.Token] = max(s.rounding[t.Token], 2*t.Rounding)
		}
	}
	if s.req.ExactOutput { // for the transfers to the router and from it
		s.graph.Amount = new(big.Int).Add(s.req.Amount, snapshot.Int(2*s.rounding[s.out]))
	}
	s.graph.InputRounds = s.rounding[s.in] > 0
	s.graph.Drop(func(p uniswap.Pool) bool {
		holds := func(token common.Address) bool { return p.Key.Currency0 == token || p.Key.Currency1 == token }
		// A v3 pool reverts if its input arrives a unit short.
		return slices.ContainsFunc(avoided, holds) || (noV3Sale || s.graph.InputRounds) && p.Protocol == uniswap.V3 && holds(s.in)
	})
	return nil
}
