package audit

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"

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

// judgeState runs the swap again in its place, at the same prices, without what
// anything but swaps had changed in the block. If that is cheaper, the state at
// the block's end tells an ambush from a change of fee.
func (r *replay) judgeState(ctx context.Context, at position) (finding, error) {
	actual, in := r.swapAt(at), r.runs[at.tx].inputs[at.call]
	var earlier []write
	for _, tx := range r.runs[:at.tx] {
		earlier = append(earlier, tx.writes...)
	}
	patches := undo(r.manager, r.txs[at.tx].From, actual, in.reads, append(earlier, r.runs[at.tx].writes[:in.writesBefore]...))
	if len(patches) == 0 {
		return asQuoted, nil
	}
	quoted, err := r.rerun(ctx, at, patches)
	gap := gapBps(actual, quoted)
	if err != nil || !quoted.Failed && gap < minGapBps {
		return asQuoted, err
	}

	changed, err := r.setToBlockEnd(ctx, patches)
	if err != nil {
		return finding{}, err
	}
	later, err := r.rerun(ctx, at, patches)
	switch relief := gapBps(actual, later); {
	case err != nil:
		return finding{}, err
	case later.Failed || quoted.Failed && relief >= minGapBps:
		return finding{verdict: fills.Inconclusive, detail: "the swap runs only with changes made during its block"}, nil
	case quoted.Failed:
		return asQuoted, nil // the pool opened in this block
	case relief < minGapBps || 2*relief < gap:
		return finding{fills.AsQuoted, 0, fmt.Sprintf("a lasting change earlier in the block had raised its cost by %g%%", percent(gap)), true}, nil
	}
	return finding{verdict: fills.Worse, gapBps: gap, detail: fmt.Sprintf(
		"a change to the storage of %s, made before the swap and undone within its block, left the trader %g%% short of a quote", text.Hex(changed), percent(gap))}, nil
}

// setToBlockEnd gives the patches the values that their slots had at the end of
// the block. It returns the contract of a slot that was put back, if any was.
func (r *replay) setToBlockEnd(ctx context.Context, patches map[slot]patch) (restored common.Address, err error) {
	accounts := map[common.Address][]common.Hash{}
	for s := range patches {
		accounts[s.address] = append(accounts[s.address], s.key)
	}
	if err := r.end.Load(ctx, accounts); err != nil {
		return restored, err
	}
	for i, address := range slices.SortedFunc(maps.Keys(accounts), common.Address.Cmp) {
		for _, key := range accounts[address] {
			value, err := r.end.Storage(ctx, address, key)
			if err != nil {
				return restored, err
			}
			p := patches[slot{address, key}]
			if i == 0 || p.apply(value) == value {
				restored = address
			}
			patches[slot{address, key}] = patch{p.bytes, value}
		}
	}
	return restored, nil
}

// rerun repeats a swap's transaction, and patches storage at the moment that the swap begins.
func (r *replay) rerun(ctx context.Context, at position, patches map[slot]patch) (swap.Swap, error) {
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
