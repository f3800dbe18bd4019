package fakechain

import (
	"bytes"
	"encoding/binary"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// runOverride stands in for the two programs that are sent as code overrides
// without a market to run on: the client's probe and the lens reader.
func (s state) runOverride(overrides map[common.Address]override, to common.Address, input []byte) ([]byte, bool) {
	if len(input) > 0 {
		return s.lensReader(input, overrides)
	}
	account := overrides[to]
	sum := account.StateDiff[common.Hash{}].Big()
	if account.Balance != nil {
		sum.Add(sum, account.Balance.ToInt())
	}
	return join(common.BigToHash(sum)), true
}

// runCreation stands in for the deployless lens, whose constructor's arguments
// are the lens and its input.
func (s state) runCreation(data []byte) ([]byte, bool) {
	start := bytes.Index(data, join(intWord(64)))
	if start < 0 {
		return nil, false
	}
	out, ok := s.lensReader(arguments(data[start:]).bytes(1), nil)
	return append([]byte{flag(ok)}, out...), true
}

// lensReader follows the formats in internal/evm/Reader.sol. Any other input reverts.
func (s state) lensReader(input []byte, standIns map[common.Address]override) ([]byte, bool) {
	const readHead, replyHead = 28, 39
	if len(input) < 4 {
		return nil, false
	}
	room := int(binary.BigEndian.Uint32(input))
	if room == fetcherRoom {
		return s.lensFetcher(input[4:])
	}
	if room == 0 || room > fetcherRoom {
		return nil, false
	}
	out := binary.BigEndian.AppendUint64(nil, s.block)
	for input = input[4:]; len(input) > 0; {
		if len(input) < readHead || len(input) < readHead+int(binary.BigEndian.Uint16(input[26:])) {
			return nil, false
		}
		to, most := common.Address(input), int(binary.BigEndian.Uint16(input[24:]))
		data := input[readHead:][:binary.BigEndian.Uint16(input[26:])]
		if len(out)+replyHead+most > room {
			break
		}
		var codehash common.Hash
		var reply []byte
		code, ok := s.code(to), false
		switch standIn := standIns[to].Code != nil; {
		case standIn && len(data) == common.HashLength:
			reply, ok = s.storage(to, common.Hash(data)).Bytes(), true
		case standIn && len(data) >= common.AddressLength:
			reply, ok = s.call(common.Address(data), data[common.AddressLength:])
		case code != nil:
			if codehash = crypto.Keccak256Hash(code); len(data) > 0 {
				reply, ok = s.call(to, data)
			}
		}
		reply = reply[:min(len(reply), most)]
		out = append(append(out, flag(ok)), codehash[:]...)
		out = binary.BigEndian.AppendUint32(out, uint32(len(code)))
		out = append(binary.BigEndian.AppendUint16(out, uint16(len(reply))), reply...)
		input = input[readHead+len(data):]
	}
	return out, true
}

func flag(ok bool) byte {
	if ok {
		return 1
	}
	return 0
}

// arguments is ABI-encoded input. As in the EVM, it reads as zeros past its end.
type arguments []byte

func (a arguments) word(i int) (w common.Hash) {
	copy(w[:], a[min(32*i, len(a)):])
	return w
}

func (a arguments) address(i int) common.Address { return common.BytesToAddress(a.word(i).Bytes()) }

func (a arguments) number(i int) int {
	return int(new(big.Int).SetBytes(a.word(i).Bytes()[29:]).Int64())
}

// follow goes to the offset that a word holds.
func (a arguments) follow(i int) arguments { return a[min(a.number(i), len(a)):] }

func (a arguments) list(i int) (count int, elements arguments) {
	at := a.follow(i)
	elements = at[min(32, len(at)):]
	return min(at.number(0), len(elements)), elements
}

func (a arguments) bytes(i int) []byte {
	size, data := a.list(i)
	return data[:size]
}

func join(words ...common.Hash) []byte {
	var e Event
	e.words(words...)
	return e.Data
}

// dynamic encodes bytes or a string, without the offset that leads to it.
func dynamic(b []byte) []byte {
	return append(join(intWord(int64(len(b)))), common.RightPadBytes(b, (len(b)+31)/32*32)...)
}
