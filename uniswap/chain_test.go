package uniswap_test

import (
	"maps"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/uniswap"
)

func localChain(t *testing.T) *devnet.Chain {
	return devnettest.Isolated(t, devnet.Options{Bare: true})
}

func word(data []byte, i int) *big.Int { return new(big.Int).SetBytes(data[32*i : 32*i+32]) }

func int128(v *big.Int) uniswap.Int128 {
	w, _ := uint256.FromBig(v)
	return uniswap.Int128{Hi: int64(w[1]), Lo: w[0]}
}

// readState reads a pool from the chain. Its ticks are those of the positions.
func readState(t *testing.T, c *devnet.Chain, pool uniswap.Pool, positions []devnet.Position) *uniswap.State {
	call := func(to common.Address, signature string, args ...any) []byte {
		out, err := c.Call(t.Context(), to, signature, args...)
		require.NoError(t, err)
		return out
	}
	s := &uniswap.State{Protocol: pool.Protocol, TickSpacing: pool.Key.TickSpacing, KnownFrom: uniswap.MinTick, KnownTo: uniswap.MaxTick}
	var slot0, liquidity []byte
	if view := c.Profile.Contracts.StateView.Address; pool.Protocol == uniswap.V4 {
		slot0, liquidity = call(view, "getSlot0(bytes32)", pool.ID()), call(view, "getLiquidity(bytes32)", pool.ID())
		s.ProtocolFee, s.LPFee = uint32(word(slot0, 2).Uint64()), uint32(word(slot0, 3).Uint64())
	} else {
		slot0, liquidity, s.LPFee = call(pool.Address, "slot0()"), call(pool.Address, "liquidity()"), pool.Key.Fee
	}
	s.SqrtPriceX96.SetBytes(slot0[:32])
	s.Liquidity.SetBytes(liquidity)
	s.Tick = int32(int128(word(slot0, 1)).Int64())
	s.Ticks = ticksOf(positions)
	return s
}

func ticksOf(positions []devnet.Position) (ticks []uniswap.Tick) {
	net := map[int32]*big.Int{}
	for _, p := range positions {
		net[p.TickLower], net[p.TickUpper] = new(big.Int), new(big.Int)
	}
	for _, p := range positions {
		net[p.TickLower].Add(net[p.TickLower], p.Liquidity)
		net[p.TickUpper].Sub(net[p.TickUpper], p.Liquidity)
	}
	for _, index := range slices.Sorted(maps.Keys(net)) {
		ticks = append(ticks, uniswap.Tick{Index: index, LiquidityNet: int128(net[index])})
	}
	return ticks
}

// quoterCall asks Uniswap's own quoter. The first word of its answer is the side that is not fixed.
func quoterCall(p *chain.Profile, leg uniswap.Leg, exactOut bool, amount *big.Int) (common.Address, []byte) {
	side := map[bool]string{false: "quoteExactInputSingle", true: "quoteExactOutputSingle"}[exactOut]
	if leg.Pool.Protocol == uniswap.V3 {
		return p.Contracts.V3Quoter.Address,
			devnet.Calldata(side+"((address,address,uint256,uint24,uint160))", leg.CurrencyIn(), leg.CurrencyOut(), amount, leg.Pool.Key.Fee, 0)
	}
	return p.Contracts.V4Quoter.Address,
		devnet.Calldata(side+"(((address,address,uint24,int24,address),bool,uint128,bytes))", 32, leg.Pool.Key, leg.ZeroForOne, amount, 8*32, 0)
}
