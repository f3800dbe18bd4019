package taint

import (
	"bytes"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/holiman/uint256"
)

// maxFieldSteps is how many shifts and masks may cut a field from a slot.
const maxFieldSteps = 4

var addressMask = bytes.Repeat([]byte{0xff}, common.AddressLength)

// AddressFields returns each slot from which a field as wide as an address was
// cut, with the number of bytes before that field.
func (t *Trace) AddressFields() map[Slot]uint8 {
	fields := map[Slot]uint8{}
	for r := range t.nodes {
		if n := &t.nodes[r]; n.op != vm.AND && n.op != vm.SHR && n.op != vm.DIV {
			continue
		}
		if f, ok := t.field(ref(r), maxFieldSteps); ok {
			mask := f.bits.Bytes32()
			if bytes.Equal(bytes.Trim(mask[:], "\x00"), addressMask) {
				fields[f.leaf.Slot] = uint8(bytes.Index(mask[:], addressMask))
			}
		}
	}
	return fields
}

// field is a value made of some bits of a slot, moved down by a shift.
type field struct {
	leaf  *Leaf
	bits  uint256.Int
	shift int
}

func (t *Trace) field(r ref, steps int) (f field, ok bool) {
	n := &t.nodes[r]
	if n.leaf != nil {
		return field{leaf: n.leaf, bits: *new(uint256.Int).SetAllOne()}, n.leaf.Input == Storage
	}
	value, constant := n.args[0], &t.nodes[n.args[1]]
	if constant.inputs != 0 && n.op != vm.DIV {
		value, constant = n.args[1], &t.nodes[n.args[0]]
	}
	if steps == 0 || constant.inputs != 0 {
		return f, false
	}
	if f, ok = t.field(value, steps-1); !ok {
		return f, false
	}
	kept, by := new(uint256.Int).SetAllOne(), &constant.value
	switch {
	case n.op == vm.AND:
		kept.Set(by)
	case n.op == vm.SHR && value == n.args[1]:
		f.shift += clip(by)
	case n.op == vm.SHL && value == n.args[1]:
		f.shift -= clip(by)
	case n.op == vm.DIV && !by.IsZero(): // compilers divide by powers of 256
		f.shift += by.BitLen() - 1
	default:
		return f, false
	}
	if f.shift >= 0 {
		kept.Lsh(kept, uint(f.shift))
	} else {
		kept.Rsh(kept, uint(-f.shift))
	}
	f.bits.And(&f.bits, kept)
	return f, true
}
