package uniswap

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
)

// The first topics of the PoolManager's events, and of the v3 factory's PoolCreated.
var (
	TopicInitialize      = topic("Initialize(bytes32,address,address,uint24,int24,address,uint160,int24)")
	TopicSwap            = topic("Swap(bytes32,address,int128,int128,uint160,uint128,int24,uint24)")
	TopicModifyLiquidity = topic("ModifyLiquidity(bytes32,address,int24,int24,int256,bytes32)")
	TopicPoolCreated     = topic("PoolCreated(address,address,uint24,int24,address)")
)

func topic(signature string) common.Hash { return crypto.Keccak256Hash([]byte(signature)) }

// Swap is the PoolManager's Swap event.
type Swap struct {
	PoolID common.Hash
	// Sender called the PoolManager. It is usually a router.
	Sender common.Address
	// Amount0 and Amount1 are the swapper's: negative is paid in, the reverse of
	// v3. They leave out a hook's own part, so both are 0 when it fills the swap.
	Amount0, Amount1 Int128
	// SqrtPriceX96, Liquidity and Tick describe the pool after the swap.
	SqrtPriceX96, Liquidity uint256.Int
	Tick                    int32
	// Fee is this swap's rate in millionths, LP and protocol together.
	Fee uint32
}

// ModifyLiquidity is the PoolManager's ModifyLiquidity event.
type ModifyLiquidity struct {
	PoolID               common.Hash
	Sender               common.Address
	TickLower, TickUpper int32
	// Delta is negative for a withdrawal and 0 when only fees are collected.
	Delta *big.Int
	Salt  common.Hash
}

// ParseInitialize returns the v4 pool that an Initialize log announces.
//
// Like the other parsers it refuses whatever the contract cannot have written,
// but leaves it to the caller to check which contract the log is from.
func ParseInitialize(log *chain.Log) (Pool, error) {
	if err := checkShape(log, "Initialize", TopicInitialize, 4, 5); err != nil {
		return Pool{}, err
	}
	r := wordReader{data: log.Data}
	key := PoolKey{
		Currency0:   r.address(log.Topics[2][:]),
		Currency1:   r.address(log.Topics[3][:]),
		Fee:         r.uint24(r.next()),
		TickSpacing: r.int24(r.next()),
		Hooks:       r.address(r.next()),
	}
	r.unsigned(r.next(), 160) // the first price
	r.int24(r.next())         // and its tick
	err := r.err
	if err == nil && key.ID() != log.Topics[1] {
		err = errors.New("the pool id is not the hash of the key")
	}
	if err != nil {
		return Pool{}, malformed(log, "Initialize", err)
	}
	return Pool{Protocol: V4, Key: key}, nil
}

// ParsePoolCreated returns the v3 pool that a PoolCreated log announces.
func ParsePoolCreated(log *chain.Log) (Pool, error) {
	if err := checkShape(log, "PoolCreated", TopicPoolCreated, 4, 2); err != nil {
		return Pool{}, err
	}
	r := wordReader{data: log.Data}
	pool := Pool{
		Protocol: V3,
		Key: PoolKey{
			Currency0:   r.address(log.Topics[1][:]),
			Currency1:   r.address(log.Topics[2][:]),
			Fee:         r.uint24(log.Topics[3][:]),
			TickSpacing: r.int24(r.next()),
		},
		Address: r.address(r.next()),
	}
	if r.err != nil {
		return Pool{}, malformed(log, "PoolCreated", r.err)
	}
	return pool, nil
}

// ParseSwap reads a v4 Swap log without allocating.
func ParseSwap(log *chain.Log) (Swap, error) {
	if err := checkShape(log, "Swap", TopicSwap, 3, 6); err != nil {
		return Swap{}, err
	}
	r := wordReader{data: log.Data}
	swap := Swap{
		PoolID:       log.Topics[1],
		Sender:       r.address(log.Topics[2][:]),
		Amount0:      r.int128(r.next()),
		Amount1:      r.int128(r.next()),
		SqrtPriceX96: r.unsigned(r.next(), 160),
		Liquidity:    r.unsigned(r.next(), 128),
		Tick:         r.int24(r.next()),
		Fee:          r.uint24(r.next()),
	}
	if r.err != nil {
		return Swap{}, malformed(log, "Swap", r.err)
	}
	return swap, nil
}

// ParseModifyLiquidity reads a ModifyLiquidity log.
func ParseModifyLiquidity(log *chain.Log) (ModifyLiquidity, error) {
	if err := checkShape(log, "ModifyLiquidity", TopicModifyLiquidity, 3, 4); err != nil {
		return ModifyLiquidity{}, err
	}
	r := wordReader{data: log.Data}
	change := ModifyLiquidity{
		PoolID:    log.Topics[1],
		Sender:    r.address(log.Topics[2][:]),
		TickLower: r.int24(r.next()),
		TickUpper: r.int24(r.next()),
		Delta:     r.int128(r.next()).Big(), // declared int256, but the contract casts it to int128 first
		Salt:      common.Hash(r.next()),
	}
	if r.err != nil {
		return ModifyLiquidity{}, malformed(log, "ModifyLiquidity", r.err)
	}
	return change, nil
}

func checkShape(log *chain.Log, event string, first common.Hash, topics, words int) error {
	switch {
	case len(log.Topics) == 0 || log.Topics[0] != first:
		return malformed(log, event, errors.New("its first topic is that of another event"))
	case len(log.Topics) != topics:
		return malformed(log, event, fmt.Errorf("%d topics, want %d", len(log.Topics), topics))
	case len(log.Data) != words*wordSize:
		return malformed(log, event, fmt.Errorf("%d bytes of data, want %d", len(log.Data), words*wordSize))
	}
	return nil
}

func malformed(log *chain.Log, event string, cause error) error {
	return fmt.Errorf("log %d of block %d is not a valid %s: %w", log.Index, log.Block, event, cause)
}
