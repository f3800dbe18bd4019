package bytecode

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
)

// value is what is known about a stack cell. The zero value knows nothing.
type value struct {
	origin Origin
	// label marks a constant that was pushed as it is and names a JUMPDEST.
	label bool
	word  int32 // an index into words, counted from 1
}

// asBeacon stands for the answer of the contract that v names.
func (v value) asBeacon() value {
	switch v.origin {
	case Constant:
		return value{origin: ConstantBeacon, word: v.word}
	case Stored:
		return value{origin: StoredBeacon, word: v.word}
	}
	return value{}
}

// words holds each 256-bit constant once, which keeps stacks small and cheap to compare.
type words struct {
	list  []uint256.Int
	index map[uint256.Int]int32
}

func (w *words) constant(word *uint256.Int) value {
	if w.index == nil {
		w.index = map[uint256.Int]int32{}
	}
	if w.index[*word] == 0 {
		w.list = append(w.list, *word)
		w.index[*word] = int32(len(w.list))
	}
	return value{origin: Constant, word: w.index[*word]}
}

func (w *words) constantOf(data []byte) value { return w.constant(new(uint256.Int).SetBytes(data)) }

func (w *words) of(v value) uint256.Int {
	if v.word == 0 {
		return uint256.Int{}
	}
	return w.list[v.word-1]
}

func (w *words) hash(v value) common.Hash {
	word := w.of(v)
	return word.Bytes32()
}

func (w *words) is(v value, n uint64) bool {
	return v.origin == Constant && w.of(v) == uint256.Int{n}
}

// keepsAddress reports whether an AND with v leaves the low 160 bits alone.
func (w *words) keepsAddress(v value) bool {
	word := w.of(v)
	return v.origin == Constant && ^word[0] == 0 && ^word[1] == 0 && ^uint32(word[2]) == 0
}

// compute covers the arithmetic that compilers use to name a slot or to clean an address.
func (w *words) compute(op byte, a, b value) value {
	switch {
	case a.origin == Constant && (b.origin == Constant || op == opNot || op == opIszero):
		return w.fold(op, a, b)
	case op == opAnd && w.keepsAddress(a), op == opShr && w.is(a, 0):
		return b
	case op == opAnd && w.keepsAddress(b), op == opDiv && w.is(b, 1):
		return a
	}
	return value{}
}

func (w *words) fold(op byte, a, b value) value {
	x, y := w.of(a), w.of(b)
	var z uint256.Int
	switch {
	case op == opAdd:
		z.Add(&x, &y)
	case op == opSub:
		z.Sub(&x, &y)
	case op == opDiv:
		z.Div(&x, &y)
	case op == opExp && y.LtUint64(256):
		z.Exp(&x, &y)
	case op == opAnd:
		z.And(&x, &y)
	case op == opOr:
		z.Or(&x, &y)
	case op == opIszero:
		if x.IsZero() {
			z.SetOne()
		}
	case op == opNot:
		z.Not(&x)
	case op == opShl && x.LtUint64(256):
		z.Lsh(&y, uint(x.Uint64()))
	case op == opShr && x.LtUint64(256):
		z.Rsh(&y, uint(x.Uint64()))
	default:
		return value{}
	}
	result := w.constant(&z)
	// solc masks the address of an internal function before it jumps there.
	result.label = op == opAnd && (a.label && result.word == a.word || b.label && result.word == b.word)
	return result
}
