package lookup

import (
	"context"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

// The PoolManager's pools are a mapping at poolsSlot, of structs with these fields.
const (
	poolsSlot = 6

	slot0Field     = 0 // from the top: LP fee, protocol fees, tick, price
	liquidityField = 3
	ticksField     = 4
	bitmapField    = 5
)

func poolSlot(id common.Hash) (base uint256.Int) {
	base.SetBytes(crypto.Keccak256(id[:], word(poolsSlot)))
	return base
}

func field(base uint256.Int, offset uint64) common.Hash {
	return base.AddUint64(&base, offset).Bytes32()
}

// entry is the slot of a key in a field that is a mapping from signed integers.
func entry(base uint256.Int, offset uint64, key int) common.Hash {
	extension := uint64(int64(key) >> 63)
	padded, mapping := (&uint256.Int{uint64(key), extension, extension, extension}).Bytes32(), field(base, offset)
	return crypto.Keccak256Hash(padded[:], mapping[:])
}

func slot0Tick(w common.Hash) int32 { return int32(int8(w[9]))<<16 | int32(w[10])<<8 | int32(w[11]) }

// managerSlots reads the PoolManager's storage, and returns the block that it read.
func (c Chain) managerSlots(ctx context.Context, block uint64, slots []common.Hash) (words []common.Hash, at uint64, err error) {
	const slotsPerRead, arrayHead = 500, 2 * wordSize
	if len(slots) == 0 {
		return nil, block, nil
	}
	var reads []evm.Read
	for part := range slices.Chunk(slots, slotsPerRead) {
		data := slices.Concat(extsload, word(wordSize), word(len(part)))
		for _, slot := range part {
			data = append(data, slot[:]...)
		}
		reads = append(reads, evm.Read{To: c.Contracts.PoolManager.Address, Data: data, Gas: 1_500_000, MaxReply: len(data) - len(extsload)})
	}
	replies, at, err := evm.ReadAll(ctx, c.Client, block, reads)
	for i, reply := range replies {
		if !reply.OK || len(reply.Data) != reads[i].MaxReply {
			return nil, 0, errors.New("the PoolManager did not return the slots that it was asked for")
		}
		for w := range slices.Chunk(reply.Data[arrayHead:], wordSize) {
			words = append(words, common.Hash(w))
		}
	}
	return words, at, err
}

// Depth is a pool's liquidity at its present tick.
type Depth struct {
	Liquidity float64
	Tick      int32
}

// Depths reads the depth of v4 pools.
func (c Chain) Depths(ctx context.Context, ids []common.Hash) (depths []Depth, err error) {
	var slots []common.Hash
	for _, id := range ids {
		base := poolSlot(id)
		slots = append(slots, field(base, slot0Field), field(base, liquidityField))
	}
	words, _, err := c.managerSlots(ctx, chain.Latest, slots)
	for pair := range slices.Chunk(words, 2) {
		depths = append(depths, Depth{new(uint256.Int).SetBytes(pair[1][16:]).Float64(), slot0Tick(pair[0])})
	}
	return depths, err
}
