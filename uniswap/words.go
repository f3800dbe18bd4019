package uniswap

import (
	"errors"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
)

// wordSize is the length of an ABI word.
const wordSize = 32

var errWideWord = errors.New("a value is too wide for its type")

// wordReader takes ABI words apart. It keeps the failure, so that a parser
// checks once at its end. accounts/abi would not refuse a value that is too wide,
// and takes many times as long over each of millions of logs: see BenchmarkParseSwap.
type wordReader struct {
	data []byte
	err  error
}

// next returns the next word. The caller has checked the length of the data.
func (r *wordReader) next() []byte {
	word := r.data[:wordSize]
	r.data = r.data[wordSize:]
	return word
}

func (r *wordReader) unsigned(word []byte, bits int) (v uint256.Int) {
	if v.SetBytes32(word).BitLen() > bits {
		r.err = errWideWord
	}
	return v
}

func (r *wordReader) address(word []byte) common.Address {
	r.unsigned(word, 160)
	return common.Address(word[wordSize-common.AddressLength:])
}

func (r *wordReader) uint24(word []byte) uint32 {
	v := r.unsigned(word, 24)
	return uint32(v.Uint64())
}

func (r *wordReader) int128(word []byte) Int128 {
	var v uint256.Int
	v.SetBytes32(word)
	x := Int128{Hi: int64(v[1]), Lo: v[0]}
	if x.extend() != v {
		r.err = errWideWord
	}
	return x
}

func (r *wordReader) int24(word []byte) int32 {
	x := r.int128(word)
	if !x.IsInt64() || x.Int64() < -1<<23 || x.Int64() >= 1<<23 {
		r.err = errWideWord
	}
	return int32(x.Int64())
}
