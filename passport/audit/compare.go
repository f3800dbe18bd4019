package audit

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/swap"
)

// minGapBps is the least gap that counts. Rounding and the last digits of an oracle stay below it.
const minGapBps = 5

// finding is the outcome of a comparison.
type finding struct {
	verdict    fills.Verdict
	gapBps     int
	detail     string
	feeChanged bool
}

var asQuoted = finding{verdict: fills.AsQuoted}

// gapBps is how far a swap's rate fell short of that of another run of it.
func gapBps(actual, other swap.Swap) int {
	if actual.In.Sign() <= 0 || other.Out.Sign() <= 0 {
		return 0
	}
	return int(math.Round(1e4 * max(0, 1-actual.Rate()/math.Abs(other.Rate()))))
}

// chargeGapBps is the part of a gap that is the hook's take and the pool's fee, and not
// the pool's price. It is not ok if the hook filled either swap itself.
func chargeGapBps(actual, other swap.Swap) (gap int, ok bool) {
	left := func(s swap.Swap) (float64, bool) {
		take, ok := s.Take()
		if ok && take == 0 {
			take = 1 - s.Rate()*swap.Float(s.PoolIn)/swap.Float(s.PoolOut) // a rebate
		}
		return (1 - take) * (1 - float64(s.Fee)/1e6), ok
	}
	got, measured := left(actual)
	due, ok := left(other)
	if !measured || !ok || got >= due {
		return 0, measured && ok
	}
	return int(math.Round(1e4 * (1 - got/due))), true
}

// undone reports whether most of a gap was gone by the block's end.
func undone(gap, relief int) bool { return min(gap, relief) >= minGapBps && 2*relief >= gap }

func percent(bps int) float64 { return float64(bps) / 100 }

// judge compares a trader's swap with what could have been quoted for it.
func (r *replay) judge(ctx context.Context, at position) (finding, error) {
	if r.swapAt(at).Key.Hooks == (common.Address{}) {
		return asQuoted, nil
	}
	found, err := r.judgeState(ctx, at)
	if err == nil && found == asQuoted && r.runs[at.tx].inputs[at.call].readsBlock {
		found, err = r.judgeChance(ctx, at)
	}
	if evm.CannotRun(err) {
		return finding{verdict: fills.Inconclusive, detail: "it cannot be run as quoted: " + err.Error()}, nil
	}
	return found, err
}

// judgeState looks for an ambush among what anything but swaps had changed in the block.
func (r *replay) judgeState(ctx context.Context, at position) (finding, error) {
	in := r.runs[at.tx].inputs[at.call]
	var earlier []write
	for _, tx := range r.runs[:at.tx] {
		earlier = append(earlier, tx.writes...)
	}
	return r.compare(ctx, at, undo(r.manager, r.txs[at.tx].From, r.swapAt(at), in, append(earlier, r.runs[at.tx].writes[:in.writesBefore]...)))
}

// compare runs a swap again in its place, at the same prices, without some changes.
// If that is cheaper, the state at the block's end tells an ambush from a change of fee.
func (r *replay) compare(ctx context.Context, at position, changes map[slot]change) (finding, error) {
	if len(changes) == 0 {
		return asQuoted, nil
	}
	actual := r.swapAt(at)
	quoted, err := rerun(ctx, r, at, changes)
	gap := gapBps(actual, quoted)
	if err != nil || !quoted.Failed && gap < minGapBps {
		return asQuoted, err
	}

	ends, err := r.endings(ctx, at, changes)
	if err != nil {
		return finding{}, err
	}
	later, err := rerun(ctx, r, at, ends)
	switch relief := gapBps(actual, later); {
	case err != nil:
		return finding{}, err
	case later.Failed || quoted.Failed && relief >= minGapBps:
		return finding{verdict: fills.Inconclusive, detail: "the swap runs only with changes made during its block"}, nil
	case quoted.Failed:
		return asQuoted, nil // the pool opened in this block
	case !undone(gap, relief):
		return finding{fills.AsQuoted, 0, fmt.Sprintf("a lasting change earlier in the block had raised its cost by %g%%", percent(gap)), true}, nil
	}

	// Where the gap is not a charge, any slot that swaps write may be a reserve.
	chargeGap, measured := chargeGapBps(actual, quoted)
	chargeRelief, _ := chargeGapBps(actual, later)
	charged, certain := undone(chargeGap, chargeRelief), maps.Clone(changes)
	maps.DeleteFunc(certain, func(s slot, _ change) bool { return ends[s].unclear || !charged && ends[s].moved != 0 })
	switch {
	case len(certain) < len(changes):
		found, err := r.compare(ctx, at, certain)
		if err != nil || found.verdict != fills.AsQuoted || measured && !charged {
			return found, err
		}
		return finding{verdict: fills.Inconclusive, detail: "its cost rose and fell within its block, which swaps may have done"}, nil
	case measured && !charged:
		return finding{verdict: fills.Inconclusive, detail: "the hook moved the pool's price for this swap, and charged no more"}, nil
	}
	return finding{verdict: fills.Worse, gapBps: gap, detail: fmt.Sprintf(
		"a change to the storage of %s, made before the swap and undone within its block, left the trader %g%% short of a quote", text.Hex(culprit(ends)), percent(gap))}, nil
}

// rerun repeats a swap's transaction, and patches storage at the moment that the swap begins.
func rerun[P interface{ apply(common.Hash) common.Hash }](ctx context.Context, r *replay, at position, patches map[slot]P) (swap.Swap, error) {
	watcher := swap.NewWatcher(r.manager)
	tx := r.txs[at.tx].local()
	tx.Tracer = watcher.Hooks()
	var db vm.StateDB
	tx.Tracer.OnTxStart = func(env *tracing.VMContext, _ *types.Transaction, _ common.Address) { db = env.StateDB.(vm.StateDB) }
	watch := tx.Tracer.OnEnter
	tx.Tracer.OnEnter = func(depth int, kind byte, from, to common.Address, input []byte, gas uint64, value *big.Int) {
		begun := len(watcher.Swaps())
		if watch(depth, kind, from, to, input, gas, value); begun == at.call && len(watcher.Swaps()) > begun {
			for s, p := range patches {
				db.SetState(s.address, s.key, p.apply(db.GetState(s.address, s.key)))
			}
		}
	}
	if _, err := r.runs[at.tx].before.Call(ctx, tx); err != nil {
		return r.swapAt(at), err
	}
	return watcher.Swaps()[at.call], nil
}
