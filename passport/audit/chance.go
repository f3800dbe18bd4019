package audit

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/passport/internal/swap"
)

// laterBlocks gives odds of 1 in 100 a 95% chance to come up again.
const laterBlocks = 300

// judgeChance finds a cost that fell on the swap by its block's luck: the same
// transactions are cheaper one block earlier and one later, and in some later
// block the cost comes and goes again. A schedule or a decay does not do that.
func (r *replay) judgeChance(ctx context.Context, at position) (finding, error) {
	gap, ok, err := r.gapIn(ctx, at, -1)
	if !ok || gap < minGapBps {
		return asQuoted, err
	}
	struckAgain := false
	for shift := int64(1); shift <= laterBlocks; shift++ {
		relief, ok, err := r.gapIn(ctx, at, shift)
		spared := 4*relief >= 3*gap
		switch {
		case !ok || shift == 1 && !spared:
			return asQuoted, err
		case spared && struckAgain:
			return finding{verdict: fills.Worse, gapBps: gap, detail: fmt.Sprintf(
				"it cost %g%% more than in the blocks before and after, as it would by chance in other blocks", percent(gap))}, nil
		}
		struckAgain = struckAgain || 4*relief <= gap
	}
	return asQuoted, nil
}

// gapIn compares a swap with itself in another block. It is not ok unless the
// same swaps lead up to it there, for a fee may rightly react to those.
func (r *replay) gapIn(ctx context.Context, at position, shift int64) (gap int, ok bool, err error) {
	there, err := r.shifted(ctx, shift)
	if err != nil {
		return 0, false, err
	}
	actual := r.swapAt(at)
	onHook := func(swaps []swap.Swap) []swap.Swap {
		return slices.DeleteFunc(slices.Clone(swaps), func(s swap.Swap) bool { return s.Own || s.Undone || s.Key.Hooks != actual.Key.Hooks })
	}
	var want, got []swap.Swap
	for i, tx := range r.runs[:at.tx] {
		want, got = append(want, onHook(tx.watcher.Swaps())...), append(got, onHook(there[i])...)
	}
	want, got = append(want, onHook(r.runs[at.tx].watcher.Swaps()[:at.call+1])...), append(got, onHook(there[at.tx])...)
	if len(got) < len(want) || !slices.EqualFunc(want, got[:len(want)], func(a, b swap.Swap) bool {
		return a.Key == b.Key && a.ZeroForOne == b.ZeroForOne && a.Amount.Cmp(b.Amount) == 0
	}) {
		return 0, false, nil
	}
	return gapBps(actual, got[len(want)-1]), true, nil
}

// shifted returns each transaction's swaps, had the block come that many blocks and seconds later.
func (r *replay) shifted(ctx context.Context, shift int64) ([][]swap.Swap, error) {
	if swaps, ok := r.shifts[shift]; ok {
		return swaps, nil
	}
	state := r.start.Fork()
	b := &state.Block
	b.Number, b.Height, b.Time = b.Number+uint64(shift), b.Height+uint64(shift), b.Time+uint64(shift)
	if !state.Nitro() {
		b.Random = crypto.Keccak256Hash(b.Random[:], big.NewInt(shift).Append(nil, 10))
	}
	swaps := make([][]swap.Swap, len(r.runs))
	for i, t := range r.txs[:len(r.runs)] {
		watcher, tx := swap.NewWatcher(r.manager), t.local()
		tx.Tracer = watcher.Hooks()
		if _, err := apply(ctx, state, t, tx); err != nil {
			return nil, err
		}
		swaps[i] = watcher.Swaps()
	}
	r.shifts[shift] = swaps
	return swaps, nil
}
