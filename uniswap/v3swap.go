package uniswap

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
)

// TopicV3Swap is the first topic of a v3 pool's Swap event. Forks of v3 use it too.
var TopicV3Swap = topic("Swap(address,address,int256,int256,uint160,uint128,int24)")

// V3Swap is a v3 pool's Swap event.
type V3Swap struct {
	// Pool wrote the log, and Sender called it.
	Pool, Sender common.Address
	// Amount0 and Amount1 are in two's complement, and have the trader's signs as
	// in v4: negative is paid in. The log has the pool's.
	Amount0, Amount1 uint256.Int
	// SqrtPriceX96 and Liquidity describe the pool after the swap.
	SqrtPriceX96, Liquidity uint256.Int
}

// ParseV3Swap reads a v3 Swap log.
func ParseV3Swap(log *chain.Log) (V3Swap, error) {
	if err := checkShape(log, "v3 Swap", TopicV3Swap, 3, 5); err != nil {
		return V3Swap{}, err
	}
	swap := V3Swap{Pool: log.Address, Sender: common.BytesToAddress(log.Topics[1][:])}
	for i, word := range []*uint256.Int{&swap.Amount0, &swap.Amount1, &swap.SqrtPriceX96, &swap.Liquidity} {
		word.SetBytes32(log.Data[32*i:])
	}
	swap.Amount0.Neg(&swap.Amount0)
	swap.Amount1.Neg(&swap.Amount1)
	return swap, nil
}
