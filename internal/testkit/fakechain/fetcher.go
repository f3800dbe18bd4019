package fakechain

import (
	"encoding/binary"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// fetcherRoom tells the fetcher's input from the reader's, which asks for less.
const fetcherRoom = 1 << 20

// lensFetcher follows the formats in internal/evm/Fetcher.sol. No account holds ETH, and no block has a hash.
func (s state) lensFetcher(items []byte) ([]byte, bool) {
	const account, accountAndCode, slot, itemSize = 0, 1, 2, 53
	out := binary.BigEndian.AppendUint64(nil, s.block)
	for ; len(items) >= itemSize; items = items[itemSize:] {
		switch kind, address := items[0], common.Address(items[1:]); kind {
		case account, accountAndCode:
			var codehash common.Hash
			code := s.code(address)
			if code != nil {
				codehash = crypto.Keccak256Hash(code)
			}
			if kind == account {
				code = nil
			}
			out = append(binary.BigEndian.AppendUint32(append(out, join(codehash, common.Hash{})...), uint32(len(code))), code...)
		case slot:
			out = append(out, s.storage(address, common.Hash(items[21:])).Bytes()...)
		default:
			out = append(out, join(common.Hash{})...)
		}
	}
	return out, len(items) == 0
}

// beaconCode answers every call with the Stock Tokens' implementation, also in a local EVM.
var beaconCode = append(append([]byte{0x73}, stockImplementation[:]...), 0x5f, 0x52, 0x60, 0x20, 0x5f, 0xf3)
