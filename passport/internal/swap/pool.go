package swap

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/uniswap"
)

// Where the PoolManager keeps its pools, and the liquidity within each.
const (
	poolsSlot       = 6
	liquidityOffset = 3
)

// PoolSlot is the first of a pool's slots in the PoolManager, which holds its price and fees.
func PoolSlot(key uniswap.PoolKey) common.Hash {
	return crypto.Keccak256Hash(Words(key.ID(), poolsSlot))
}

// ReadPool returns a v4 pool's price, active liquidity and fees, without its ticks.
// The price is zero if there is no such pool.
func ReadPool(ctx context.Context, state *evm.State, manager common.Address, key uniswap.PoolKey) (uniswap.State, error) {
	first := PoolSlot(key)
	keys := []common.Hash{first, common.BigToHash(new(big.Int).Add(first.Big(), big.NewInt(liquidityOffset)))}
	if err := state.Load(ctx, map[common.Address][]common.Hash{manager: keys, key.Hooks: nil}); err != nil {
		return uniswap.State{}, err
	}
	slot0, err := state.Storage(ctx, manager, keys[0])
	if err != nil {
		return uniswap.State{}, err
	}
	liquidity, err := state.Storage(ctx, manager, keys[1])
	unsigned := func(b []byte) uint32 { return uint32(new(big.Int).SetBytes(b).Uint64()) }
	pool := uniswap.State{
		Protocol: uniswap.V4, TickSpacing: key.TickSpacing,
		LPFee: unsigned(slot0[3:6]), ProtocolFee: unsigned(slot0[6:9]), Tick: int32(Signed(slot0[9:12]).Int64()),
	}
	pool.SqrtPriceX96.SetBytes(slot0[12:])
	pool.Liquidity.SetBytes(liquidity[16:])
	return pool, err
}
