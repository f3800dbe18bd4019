package routing

import (
	"fmt"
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

// avoidTaxes refuses to trade a token that taxes transfers, and routes around such an intermediate.
func (s *Survey) avoidTaxes() error {
	var taxed []common.Address
	for _, t := range s.transfers {
		switch {
		case t.Tax == 0:
		case t.Token == s.in || t.Token == s.out:
			return fmt.Errorf("%w: a transfer of %s arrives %.3g%% off", ErrTransferTax, text.Hex(t.Token), 100*t.Tax)
		default:
			taxed = append(taxed, t.Token)
		}
	}
	s.graph.Drop(func(p uniswap.Pool) bool {
		return slices.Contains(taxed, p.Key.Currency0) || slices.Contains(taxed, p.Key.Currency1)
	})
	return nil
}
