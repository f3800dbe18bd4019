package passport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// Accept makes the reviewed code the pin, and no other: an upgrade since is a
// change. A hook is probed, and need not wait for its trust age; one that has
// not passed stays New, which is no error.
func (v *Review) Accept(ctx context.Context) (err error) {
	const attempts = 3
	found := reading{head: v.state.Header()}
	if v.indexed {
		pools := slices.Collect(maps.Keys(v.pools))
		if found, err = v.inspector.read(ctx, v.state, visit{v.hook, true, pools}, v.found); err != nil {
			return err
		}
	}
	for range attempts {
		if err = v.accept(ctx, found); !errors.Is(err, trust.ErrPinMoved) {
			break
		}
	}
	return err
}

func (v *Review) accept(ctx context.Context, found reading) error {
	i, head := v.inspector, found.head
	records, err := i.recordsAndReports(ctx, i.subject(v.Address))
	if err != nil {
		return err
	}
	r := records[0]
	if r.changedAfter(v.Block, v.found.Trace) {
		return fmt.Errorf("the code of %s changed again after block %d, and nothing was accepted", text.Hex(v.Address), v.Block)
	}
	// A change that no indexer saw belongs in the history too. The operator needs no alert.
	r.observe(v.found.Trace, head)
	for _, report := range r.reports {
		r.takeReport(report, head)
	}
	r.alerts = nil
	r.accept(v.found.Trace, head, "accepted by the operator")

	pools, err := i.poolRecords(ctx, slices.AppendSeq(found.poolIDs(), maps.Keys(v.pools))...)
	if err != nil {
		return err
	}
	for id, code := range v.pools {
		pools[id].accept(v.Address, code)
	}
	for n := range found.probes {
		if _, accepted := v.pools[found.indexed[n].ID()]; accepted {
			found.probes[n].moved = ""
		}
	}
	return i.conclude(ctx, r, pools, found, head.Time)
}

// accept makes some code the pool's pin. It needs a new probe.
func (p *poolRecord) accept(hook common.Address, code proxy.Callees) {
	p.row.Hook, p.Own, p.Changed, p.Probed, p.Shared, p.Empty = hook, code, "", "", nil, nil
}

// changedAfter reports whether anyone has seen other code since a block.
func (r *record) changedAfter(block uint64, code proxy.Trace) bool {
	for _, report := range r.reports {
		if report.Block > block && report.Pool == (common.Hash{}) && r.exists() && proxy.Difference(r.pinned, code) == "" {
			return true
		}
	}
	return r.trust.SeenBlock > block && proxy.Difference(code, r.seen) != ""
}
