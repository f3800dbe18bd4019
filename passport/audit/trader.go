package audit

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// caller is an account on a call's way, from the last back to the transaction's sender.
type caller struct {
	address common.Address
	outer   *caller
}

func (c *caller) includes(address common.Address) bool {
	for c != nil && c.address != address {
		c = c.outer
	}
	return c != nil
}

// preimage is what a hash was made of, and inner are the preimages of its words.
type preimage struct {
	data  []byte
	inner []*preimage
}

// The bounds of a mapping's key that is followed: its length in bytes, and how many hashes it is nested in.
const longestKey, deepestKey = 128, 4

func (p *preimage) names(address common.Address, depth int) bool {
	return p != nil && depth > 0 &&
		(bytes.Contains(p.data, address[:]) || slices.ContainsFunc(p.inner, func(inner *preimage) bool { return inner.names(address, depth-1) }))
}

// preimages are by a hash's first bytes, since an entry's fields follow the hash.
type preimages map[[20]byte]*preimage

func (m preimages) of(hash []byte) *preimage { return m[[20]byte(hash)] }

func (m preimages) add(data []byte) {
	p := &preimage{data: bytes.Clone(data)}
	for ; len(data) >= common.HashLength; data = data[common.HashLength:] {
		if inner := m.of(data); inner != nil {
			p.inner = append(p.inner, inner)
		}
	}
	m[[20]byte(crypto.Keccak256(p.data))] = p
}

// byTrader reports whether a write changed a trader's own standing, such as a
// stake that earns a discount. Counting those would let anyone frame a hook.
// A hook may know its trader as any of the swap's callers: the account, its wallet or its router.
func (w write) byTrader(account common.Address, callers *caller) bool {
	for c := callers; c != nil; c = c.outer {
		if w.preimage.names(c.address, deepestKey) && (w.account == account || w.inTransfer || w.callers.includes(c.address)) {
			return true
		}
	}
	return false
}
