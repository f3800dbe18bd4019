package audit

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/swap"
)

// byteSet is some of a word's 32 bytes. Changes are undone byte by byte, since
// one slot may hold both a fee that a keeper sets and a price that swaps move.
type byteSet uint32

// lpFeeBytes is where a pool's first word holds its LP fee.
const lpFeeBytes byteSet = 0b111 << 3

func changedBytes(a, b common.Hash) (changed byteSet) {
	for i := range a {
		if a[i] != b[i] {
			changed |= 1 << i
		}
	}
	return changed
}

// patch sets some bytes of a slot.
type patch struct {
	bytes byteSet
	value common.Hash
}

func (p patch) apply(word common.Hash) common.Hash {
	for i := range word {
		if p.bytes>>i&1 != 0 {
			word[i] = p.value[i]
		}
	}
	return word
}

// bySwap reports whether a write was part of some swap, as a given hook's trader sees it.
// A hook's storage has no reason to change during a swap that is not its own.
func (w write) bySwap(hook common.Address) bool {
	return w.inTransfer && w.swapped || w.inSwap && (w.address != hook || w.hook == hook)
}

// change is what anything but swaps had done to a slot before a swap. Its patch takes that back.
type change struct {
	patch
	// met is the slot as the swap found it.
	met common.Hash
	// inTransfer is true if a transfer of tokens had a part in it.
	inTransfer bool
}

// undo returns the changes that the block's earlier writes made to the slots that a swap read.
func undo(manager, account common.Address, s swap.Swap, in *inputs, earlier []write) map[slot]change {
	pool := slot{manager, swap.PoolSlot(s.Key)}
	changes, moved, met := map[slot]change{}, map[slot]byteSet{}, map[slot]common.Hash{}
	for _, w := range earlier {
		if in.reads[w.slot] {
			met[w.slot] = w.after
		}
	}
	for _, w := range slices.Backward(earlier) {
		changed := changedBytes(w.before, w.after)
		switch {
		case w.slot == pool && w.before == common.Hash{}:
			return nil // the pool is new in this block, so nobody was quoted without these writes
		case !in.reads[w.slot] || w.address == s.Sender:
		case w.address == manager && !w.approves && (w.slot != pool || changed&^lpFeeBytes != 0):
			// Liquidity comes and goes without the hook's say.
		case w.bySwap(s.Key.Hooks) || w.byTrader(account, in.callers):
			moved[w.slot] |= changed
		case changed&moved[w.slot] == 0:
			c := changes[w.slot]
			changes[w.slot] = change{patch{c.bytes | changed, patch{changed, w.before}.apply(c.value)}, met[w.slot], c.inTransfer || w.inTransfer}
		}
	}
	return changes
}
