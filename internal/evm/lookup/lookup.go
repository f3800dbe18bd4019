// Package lookup asks the Uniswap contracts about pools directly, where waiting
// for their logs would take too long or tell too little.
package lookup

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const wordSize = common.HashLength

var (
	poolKeys = crypto.Keccak256([]byte("poolKeys(bytes25)"))[:4]
	getPool  = crypto.Keccak256([]byte("getPool(address,address,uint24)"))[:4]
	extsload = crypto.Keccak256([]byte("extsload(bytes32[])"))[:4]
)

func word(n int) []byte { return uint256.NewInt(uint64(n)).PaddedBytes(wordSize) }

// Chain is where the questions go.
type Chain struct {
	Client    *chain.Client
	Contracts chain.Contracts
}

// Found is a pool, and the block that created it if that is known.
type Found struct {
	uniswap.Pool
	Block uint64
}

// Keys asks the PositionManager for the keys of v4 pools. It knows those in
// which someone has minted a position. A key counts only if it hashes to the id.
func (c Chain) Keys(ctx context.Context, ids []common.Hash) (found []Found, err error) {
	manager := c.Contracts.PositionManager.Address
	if manager == (common.Address{}) || len(ids) == 0 {
		return nil, nil
	}
	reads := make([]evm.Read, len(ids))
	for i, id := range ids {
		reads[i] = evm.Read{To: manager, Data: slices.Concat(poolKeys, id[:25], make([]byte, 7)), Gas: 20_000}
	}
	replies, _, err := evm.ReadAll(ctx, c.Client, chain.Latest, reads)
	for i, reply := range replies {
		if len(reply.Data) == 5*wordSize && crypto.Keccak256Hash(reply.Data) == ids[i] {
			part := func(n int) *uint256.Int { return new(uint256.Int).SetBytes32(reply.Data[wordSize*n:]) }
			found = append(found, Found{Pool: uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{
				Currency0: part(0).Bytes20(), Currency1: part(1).Bytes20(),
				Fee: uint32(part(2).Uint64()), TickSpacing: int32(part(3).Uint64()), Hooks: part(4).Bytes20(),
			}}})
		}
	}
	return found, err
}

// Search looks through blocks, newest first, for the creation of v4 pools, until
// it has found them all or made that many requests. It may miss some, and it
// returns what it found before an error.
func (c Chain) Search(ctx context.Context, ids []common.Hash, blocks store.Ranges, requests int) (found []Found, err error) {
	filter := chain.Filter{
		Addresses:   []common.Address{c.Contracts.PoolManager.Address},
		Topics:      [][]common.Hash{{uniswap.TopicInitialize}, ids},
		Provisional: true,
	}
	for ; len(blocks) > 0 && len(found) < len(ids) && requests > 0; requests-- {
		newest := blocks[len(blocks)-1]
		page, err := c.Client.Logs(ctx, filter, newest.From, newest.To)
		if err != nil {
			return found, err
		}
		for i := range page.Logs {
			pool, err := uniswap.ParseInitialize(&page.Logs[i])
			if err != nil {
				return found, err
			}
			found = append(found, Found{pool, page.Logs[i].Block})
		}
		blocks = blocks.Without(store.Range{From: page.From, To: page.To})
	}
	return found, nil
}

// v3Tiers are the usual fees with their tick spacings. Only logs tell of others.
var v3Tiers = map[uint32]int32{100: 1, 500: 10, 3000: 60, 10000: 200}

// V3Pools asks the v3 factory for the pools of some pairs. ETH stands for WETH.
func (c Chain) V3Pools(ctx context.Context, block uint64, pairs [][2]common.Address) (found []Found, err error) {
	var keys []uniswap.PoolKey
	var reads []evm.Read
	for _, pair := range pairs {
		for i := range pair {
			if pair[i] == (common.Address{}) {
				pair[i] = c.Contracts.WETH.Address
			}
		}
		slices.SortFunc(pair[:], common.Address.Cmp)
		for fee, spacing := range v3Tiers {
			keys = append(keys, uniswap.PoolKey{Currency0: pair[0], Currency1: pair[1], Fee: fee, TickSpacing: spacing})
			data := slices.Concat(getPool, common.LeftPadBytes(pair[0][:], wordSize), common.LeftPadBytes(pair[1][:], wordSize), word(int(fee)))
			reads = append(reads, evm.Read{To: c.Contracts.V3Factory.Address, Data: data, Gas: 20_000, MaxReply: wordSize})
		}
	}
	replies, _, err := evm.ReadAll(ctx, c.Client, block, reads)
	for i, reply := range replies {
		if address := reply.Uint(); address != nil && address.Sign() != 0 {
			found = append(found, Found{Pool: uniswap.Pool{Protocol: uniswap.V3, Key: keys[i], Address: common.BigToAddress(address)}})
		}
	}
	return found, err
}
