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
	probe "github.com/hookline/hookline/passport/internal/nodeprobe"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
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

// gathered is fresh evidence, and what the probe in it came to.
type gathered struct {
	*evidence
	// probe is nil if there was nothing to probe.
	probe *trust.Probe
	// interrupted is true if the endpoint failed during the probe.
	interrupted bool
	// turnedBad is true if the probe is the first failure after a pass.
	turnedBad bool
}

// gather collects everything but the source, all at one block.
func (i *Inspector) gather(ctx context.Context, found proxy.Resolution, head chain.Header) (gathered, error) {
	hook := found.Root().Address
	g := gathered{evidence: staticEvidence(found, head)}
	pools, _, err := i.store.Pools(ctx, store.PoolFilter{Hook: &hook, Limit: listedPools})
	if err != nil {
		return g, err
	}
	if g.Fees, err = i.feesSeen(ctx, pools, head); err != nil {
		return g, err
	}
	probes, err := i.store.Probes(ctx, hook, memoryStart(head))
	if err != nil {
		return g, err
	}
	if found.HasCode() {
		if g.Owner, g.Admin, err = i.controllers(ctx, g.evidence); err != nil {
			return g, err
		}
	}
	if found.HasCode() && len(pools) > 0 {
		if g.probe, g.interrupted = i.probe(ctx, found.Trace, pools, head); ctx.Err() != nil {
			return g, ctx.Err()
		}
		had := func(outcome string) bool {
			return slices.ContainsFunc(probes, func(p trust.Probe) bool { return p.Outcome == outcome })
		}
		g.turnedBad = g.probe.Outcome == probe.Failed && had(probe.Clean) && !had(probe.Failed)
		probes = slices.Insert(probes, 0, *g.probe)
	}
	g.Probes = summarise(probes, found.Fingerprint())
	return g, nil
}

func (i *Inspector) feesSeen(ctx context.Context, pools []store.Pool, head chain.Header) (*trust.FeeRange, error) {
	ids := make([]common.Hash, len(pools))
	for n, pool := range pools {
		ids[n] = pool.ID()
	}
	return i.store.FeesSeen(ctx, ids, memoryStart(head))
}

// probe turns a failure of the endpoint into an inconclusive result, so that
// one hook that no endpoint can run does not hold up the rest.
func (i *Inspector) probe(ctx context.Context, code proxy.Trace, pools []store.Pool, head chain.Header) (p *trust.Probe, interrupted bool) {
	pools = slices.Clone(pools)
	slices.SortStableFunc(pools, func(a, b store.Pool) int {
		return slices.Compare([]int64{b.RecentSwaps, b.Swaps, b.Positions}, []int64{a.RecentSwaps, a.Swaps, a.Positions})
	})
	var keys []uniswap.PoolKey
	for _, pool := range pools[:min(len(pools), probe.Candidates)] {
		keys = append(keys, pool.Key)
	}
	r, err := probe.Run(ctx, i.client, i.profile.Contracts, head, keys)
	if err != nil {
		r = probe.Report{Outcome: probe.Inconclusive, Detail: "the probe could not run: " + text.Sanitize(err.Error(), 200)}
	}
	return &trust.Probe{
		Block: head.Number, Time: head.Time, Fingerprint: code.Fingerprint(),
		Outcome: r.Outcome, Detail: r.Detail, Pool: r.Pool, Pools: r.Pools,
		TakeBps: r.TakeBps, GapBps: r.GapBps, DynamicFeeBps: r.DynamicFeeBps, SellBlocked: r.SellBlocked,
		NeedsHookData: r.NeedsHookData, SwapGas: r.SwapGas, Causes: r.Causes, NotMeasured: r.NotMeasured,
	}, err != nil
}
