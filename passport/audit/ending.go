package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/passport/internal/swap"
)

// ending is what became of a change between a swap's start and its block's end.
type ending struct {
	// patch leads to the slot's last value, but for what swaps did beside the change.
	patch
	// moved is what swaps wrote, the audited one among them.
	moved byteSet
	// restored is true if the change was taken back exactly.
	restored bool
	// unclear is true if swaps may have taken it back in their ordinary course.
	unclear bool
}

// endings follows the changes that were made before a swap to the end of its block.
func (r *replay) endings(ctx context.Context, at position, changes map[slot]change) (map[slot]ending, error) {
	accounts := map[common.Address][]common.Hash{}
	for s := range changes {
		accounts[s.address] = append(accounts[s.address], s.key)
	}
	if err := r.end.Load(ctx, accounts); err != nil {
		return nil, err
	}
	later, complete, err := r.writesFrom(ctx, at)
	if err != nil {
		return nil, err
	}
	key := r.swapAt(at).Key
	pool := slot{r.manager, swap.PoolSlot(key)}
	moved := map[slot]byteSet{pool: ^lpFeeBytes}
	for _, w := range later {
		if w.bySwap(key.Hooks) {
			moved[w.slot] |= changedBytes(w.before, w.after)
		}
	}
	ends := map[slot]ending{}
	for s, c := range changes {
		last, err := r.end.Storage(ctx, s.address, s.key)
		if err != nil {
			return nil, err
		}
		e, overwritten := ending{patch: patch{c.bytes | ^moved[s], last}, moved: moved[s]}, moved[s]&c.bytes != 0
		e.restored = e.apply(c.met) == c.apply(c.met)
		if overwritten && !e.restored && s != pool {
			e.bytes = ^byteSet(0) // part of a number that swaps moved would make a value that never was
		}
		// A switch that its victim's swap turns off ends where it began. So does a balance that anyone may add to.
		e.unclear = !e.restored && (overwritten || !complete) || overwritten && c.inTransfer
		ends[s] = e
	}
	return ends, nil
}

// writesFrom returns the block's writes from a swap's start. They are complete if no swap's are missing.
func (r *replay) writesFrom(ctx context.Context, at position) (writes []write, complete bool, err error) {
	if r.rest == nil {
		txs := slices.Concat(r.txs[len(r.runs):], r.later)
		for len(txs) > 0 && !slices.ContainsFunc(txs[len(txs)-1].logs, r.mayBeSwap) {
			txs = txs[:len(txs)-1]
		}
		rest := &replay{block: &block{header: r.header, txs: txs}, manager: r.manager, feeds: r.feeds, start: r.reached}
		if r.diverged == "" {
			if err := rest.play(ctx); err != nil {
				return nil, false, err
			}
		}
		r.rest = rest
	}
	for _, tx := range slices.Concat(r.runs[at.tx:], r.rest.runs) {
		writes = append(writes, tx.writes...)
	}
	return writes[r.runs[at.tx].inputs[at.call].writesBefore:], len(r.rest.runs) == len(r.rest.txs), nil
}

func (r *replay) mayBeSwap(l types.Log) bool { return l.Address == r.manager || isTransfer(&l) }

// culprit returns the contract of a slot that was put back, if any was.
func culprit(ends map[slot]ending) common.Address {
	slots := slices.SortedFunc(maps.Keys(ends), func(a, b slot) int { return a.address.Cmp(b.address) })
	return slots[max(0, slices.IndexFunc(slots, func(s slot) bool { return ends[s].restored }))].address
}
