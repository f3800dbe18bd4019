package uniswap_test

import (
	"fmt"
	"log"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

// Price a swap from a pool's state, and encode it for the router.
func Example() {
	contracts := chain.Robinhood().Contracts
	pool := uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{Currency1: contracts.USDG.Address, Fee: 100, TickSpacing: 1}}
	state := uniswap.State{
		Protocol: uniswap.V4, LPFee: 100, TickSpacing: 1,
		SqrtPriceX96: *uint256.MustFromDecimal("4339505179874779489431521"), Tick: -196_257, // $3,000
		Liquidity: *uint256.NewInt(1e17), KnownFrom: -197_000, KnownTo: -195_000,
	}
	fill, err := state.ExactIn(true, uint256.NewInt(1e18))
	if err != nil {
		log.Fatal(err)
	}

	leg := uniswap.Leg{Pool: pool, ZeroForOne: true, AmountIn: fill.In.ToBig(), AmountOut: fill.Out.ToBig()}
	call, err := uniswap.Encode(
		uniswap.Plan{TokenOut: contracts.USDG.Address, Legs: []uniswap.Leg{leg}},
		uniswap.Terms{
			Recipient: common.HexToAddress("0xabc"), WETH: contracts.WETH.Address,
			MaxIn: leg.AmountIn, MinOut: big.NewInt(2990e6), Deadline: 1_800_000_000,
		})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(leg.AmountOut, call.Commands)
	// Output: 2998058060 [V4_SWAP SWEEP SWEEP]
}
