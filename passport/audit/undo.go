package audit

import (
	"bytes"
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

// byTrader reports whether a write changed a trader's own standing, such as a
// stake that earns a discount. Counting those would let anyone frame a hook.
func (w write) byTrader(trader common.Address) bool {
	return (w.account == trader || w.inTransfer) && bytes.Contains(w.preimage, trader[:])
}

// undo returns the patches that take back what anything but swaps had done, in
// the block's earlier writes, to the slots that a swap read.
func undo(manager, trader common.Address, s swap.Swap, reads map[slot]bool, earlier []write) map[slot]patch {
	pool := slot{manager, swap.PoolSlot(s.Key)}
	patches, moved := map[slot]patch{}, map[slot]byteSet{}
	for _, w := range slices.Backward(earlier) {
		changed := changedBytes(w.before, w.after)
		switch {
		case w.slot == pool && w.before == common.Hash{}:
			return nil // the pool is new in this block, so nobody was quoted without these writes
		case !reads[w.slot] || w.address == s.Sender:
		case w.address == manager && (w.slot != pool || changed&^lpFeeBytes != 0):
			// Liquidity comes and goes without the hook's say.
		case w.bySwap(s.Key.Hooks) || w.byTrader(trader):
			moved[w.slot] |= changed
		case changed&moved[w.slot] == 0:
			p := patches[w.slot]
			patches[w.slot] = patch{p.bytes | changed, patch{changed, w.before}.apply(p.value)}
		}
	}
	return patches
}
