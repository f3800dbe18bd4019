package privilege

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/control"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/passport/internal/swap"
)

const maxFacets = 32

var diamondCut = bytecode.SelectorOf("diamondCut((address,uint8,bytes4[])[],address,bytes)")

// facets returns the code that a table in storage picks for the token, as far as
// calls show it and an EIP-2535 diamond lists it.
func (m market) facets(ctx context.Context, state *evm.State) (facets []common.Address, err error) {
	code, err := proxy.Resolve(ctx, state, m.Token)
	if err != nil || !code.IsUnresolved() {
		return nil, err
	}
	callees, err := proxy.TokenCallees(ctx, state, code.Trace, m.victim)
	for _, c := range callees {
		if c.Via == proxy.ViaDelegatecall && c.From != (proxy.Pointer{}) {
			facets = append(facets, c.Address)
		}
	}
	if len(facets) == 0 {
		return nil, err
	}
	const arrayHead = 2 * common.HashLength
	listed, ok, err := proxy.Call(ctx, state.Fork(), m.victim, m.Token, swap.Calldata("facetAddresses()"))
	if ok && len(listed) > arrayHead {
		for word := range slices.Chunk(listed[arrayHead:], common.HashLength) {
			facets = append(facets, common.BytesToAddress(word))
		}
	}
	slices.SortFunc(facets, common.Address.Cmp)
	facets = slices.Compact(facets)
	return facets[:min(len(facets), maxFacets)], err
}

// throughFacets widens a search to the facets' functions, and to calls that replace the facet of transfer.
func (m market) throughFacets(s *control.Search, facets []common.Address) {
	if len(facets) == 0 {
		return
	}
	const word, replace = common.HashLength, 1
	transfer := common.Hash(common.RightPadBytes(swap.Calldata("transfer(address,uint256)"), word))
	cut := swap.Words(3*word, 0, 10*word, 1, word, m.logic, replace, 3*word, 1, transfer, 0) // with no initialiser
	s.Facets, s.Selectors, s.Subjects = facets, []bytecode.Selector{diamondCut}, append(s.Subjects, transfer[:], cut)
}
