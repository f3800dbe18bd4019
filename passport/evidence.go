package passport

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// listedPools is how many pools a passport shows, and draws its fee range from.
const listedPools = 50

// evidence is all that a passport is built from, apart from the hook's
// activity. Its JSON is stored.
type evidence struct {
	Block, Time uint64
	Trace       proxy.Trace
	// Slots holds the standard proxy slots that are set.
	Slots     map[common.Hash]common.Address `json:",omitempty"`
	Conflicts []common.Address               `json:",omitempty"`
	// Changed is the pin's reason while its status is changed.
	Changed string `json:",omitempty"`

	Family                     common.Hash `json:",omitzero"`
	Delegatecall, Selfdestruct bool        `json:",omitempty"`
	// Selectors holds four bytes for each.
	Selectors    hexutil.Bytes `json:",omitempty"`
	Owner, Admin *controller   `json:",omitempty"`

	Probes history
	Fees   *trust.FeeRange `json:",omitempty"`
	Source sourceReport

	// judged holds the verdicts of a live passport, which the index does not have.
	judged map[common.Hash]*poolRecord
}

func (i *Inspector) storedEvidence(ctx context.Context, hook common.Address) (*evidence, error) {
	data, err := i.store.Evidence(ctx, hook)
	if err != nil || data == nil {
		return nil, err
	}
	var e evidence
	if json.Unmarshal(data, &e) != nil || len(e.Trace.Links) == 0 {
		return nil, fmt.Errorf("the index's passport of %s is damaged", text.Hex(hook))
	}
	return &e, nil
}

// staticEvidence takes the facts of the code behind the proxies, not of their shells.
func staticEvidence(found proxy.Resolution, head chain.Header) *evidence {
	logic := found.Facts[found.Logic().Address]
	e := &evidence{
		Block: head.Number, Time: head.Time, Trace: found.Trace, Conflicts: found.Conflicts(),
		Slots: map[common.Hash]common.Address{}, Family: logic.Family, Delegatecall: len(logic.Targets) > 0,
	}
	for slot, address := range found.Standard {
		if address != (common.Address{}) {
			e.Slots[slot] = address
		}
	}
	var selectors []bytecode.Selector
	for _, link := range found.Links {
		facts := found.Facts[link.Address]
		e.Selfdestruct = e.Selfdestruct || facts.Selfdestruct
		if link.Via != proxy.ViaLibrary { // a shell's own functions can be called too
			selectors = append(selectors, facts.Selectors...)
		}
	}
	slices.SortFunc(selectors, func(a, b bytecode.Selector) int { return slices.Compare(a[:], b[:]) })
	for _, selector := range slices.Compact(selectors) {
		e.Selectors = append(e.Selectors, selector[:]...)
	}
	return e
}

func (e *evidence) selectors() (selectors []bytecode.Selector) {
	for chunk := range slices.Chunk(e.Selectors, len(bytecode.Selector{})) {
		var selector bytecode.Selector
		copy(selector[:], chunk)
		selectors = append(selectors, selector)
	}
	return selectors
}
