package evm

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
)

// Unused declares that nobody has ever used an address, as is true of a random
// one. Its account then reads as empty without a fetch, and so does every entry
// that a contract keeps under it in a mapping.
func (s *State) Unused(address common.Address) {
	if !slices.Contains(s.unused, address) {
		s.unused = append(slices.Clip(s.unused), address)
	}
}

// maxFields is how many slots of a mapping's entry are taken to follow its hash.
const maxFields = 256

// AddPreimage notes the hashes that come from an owner, or from another such hash.
func (db *stateDB) AddPreimage(hash common.Hash, preimage []byte) {
	const longestKey, mostHashes = 8 * common.HashLength, 256
	if len(preimage) > longestKey || len(db.entries) == mostHashes || slices.Contains(db.entries, hash) {
		return
	}
	if slices.ContainsFunc(db.owners, func(a common.Address) bool { return bytes.Contains(preimage, a[:]) }) ||
		slices.ContainsFunc(db.entries, func(h common.Hash) bool { return bytes.Contains(preimage, h[:30]) }) {
		db.entries = append(db.entries, hash)
	}
}

// owned reports whether a key is of an owner's account, or of an entry kept under its address.
func (db *stateDB) owned(k key) bool {
	if slices.Contains(db.owners, k.address) {
		return k.kind <= slotKind
	}
	return k.kind == slotKind && slices.ContainsFunc(db.entries, func(hash common.Hash) bool {
		var slot, entry uint256.Int
		return slot.Sub(slot.SetBytes32(k.word[:]), entry.SetBytes32(hash[:])).LtUint64(maxFields)
	})
}
