package devnet

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/uniswap"
)

const maxTick = 887272

// v3Spacing has the factory's fee tiers.
var v3Spacing = map[uint32]int32{100: 1, 500: 10, 3000: 60, 10000: 200}

// PoolSpec describes a pool for NewPool.
type PoolSpec struct {
	Protocol    uniswap.Protocol // 0: v4
	A, B        Token            // in either order
	Fee         uint32           // for v3: 100, 500, 3000 or 10000
	TickSpacing int32            // 0: that of the v3 fee tier, or else 60
	Hook        common.Address

	// SqrtPriceX96 is the opening price. If nil it follows from the tokens' USD, with A priced higher by Premium (0.01 is 1%).
	SqrtPriceX96 *big.Int
	Premium      float64

	// DepthUSD is the value of the liquidity, which goes into four ranges: from about 1% wide to the full range.
	DepthUSD  float64
	Positions []Position // added as well
	// Unlisted keeps a v4 pool out of the PositionManager's poolKeys, as when its liquidity came another way.
	Unlisted bool
}

// Position is liquidity between two ticks.
type Position struct {
	TickLower, TickUpper int32
	Liquidity            *big.Int
}

// FullRange returns the widest position that a tick spacing allows.
func FullRange(tickSpacing int32, liquidity *big.Int) Position {
	edge := maxTick / tickSpacing * tickSpacing
	return Position{-edge, edge, liquidity}
}

// NewPool creates a pool with its liquidity.
func (c *Chain) NewPool(ctx context.Context, spec PoolSpec) (uniswap.Pool, error) {
	s := c.script(ctx)
	pool := s.addPool(spec)
	return pool, s.commit()
}

// NewPools is NewPool for many pools, and much quicker.
func (c *Chain) NewPools(ctx context.Context, specs ...PoolSpec) ([]uniswap.Pool, error) {
	s := c.script(ctx)
	pools := make([]uniswap.Pool, len(specs))
	for i, spec := range specs {
		pools[i] = s.addPool(spec)
	}
	return pools, s.commit()
}

func (s *script) addPool(spec PoolSpec) uniswap.Pool {
	token0, token1 := spec.A, spec.B
	token0.USD *= 1 + spec.Premium
	if token0.Address.Cmp(token1.Address) > 0 {
		token0, token1 = token1, token0
	}
	pool := uniswap.Pool{Protocol: cmp.Or(spec.Protocol, uniswap.V4), Key: uniswap.PoolKey{
		Currency0: token0.Address, Currency1: token1.Address, Fee: spec.Fee, Hooks: spec.Hook,
		TickSpacing: cmp.Or(spec.TickSpacing, v3Spacing[spec.Fee], 60),
	}}
	if (spec.SqrtPriceX96 == nil || spec.DepthUSD > 0) && (token0.USD <= 0 || token1.USD <= 0) {
		s.fail(fmt.Errorf("pool %s/%s needs both tokens' USD, or else a SqrtPriceX96 and Positions", spec.A.Symbol, spec.B.Symbol))
		return pool
	}
	sqrtPriceX96 := spec.SqrtPriceX96
	if sqrtPriceX96 == nil {
		sqrtPriceX96 = toInt(math.Sqrt(token0.unitUSD()/token1.unitUSD()) * 0x1p96)
	}
	if pool.Protocol == uniswap.V3 {
		s.openV3(&pool, sqrtPriceX96)
	} else {
		s.openV4(pool.Key, sqrtPriceX96, spec.Unlisted)
	}
	if spec.DepthUSD > 0 {
		sqrtPrice, _ := sqrtPriceX96.Float64()
		s.addLiquidity(pool, spread(spec.DepthUSD/token1.unitUSD(), sqrtPrice/0x1p96, pool.Key.TickSpacing))
	}
	s.addLiquidity(pool, spec.Positions)
	return pool
}

func (s *script) openV3(pool *uniswap.Pool, sqrtPriceX96 *big.Int) {
	factory, key := s.Profile.Contracts.V3Factory.Address, &pool.Key
	key.TickSpacing = cmp.Or(v3Spacing[key.Fee], key.TickSpacing)
	salt := crypto.Keccak256Hash(encode(key.Currency0, key.Currency1, key.Fee))
	pool.Address = crypto.CreateAddress2(factory, salt, s.v3PoolCodehash().Bytes())
	s.call(factory, "createPool(address,address,uint24)", key.Currency0, key.Currency1, key.Fee)
	s.call(pool.Address, "initialize(uint160)", sqrtPriceX96)
}

func (s *script) openV4(key uniswap.PoolKey, sqrtPriceX96 *big.Int, unlisted bool) {
	s.call(s.Profile.Contracts.PoolManager.Address, "initialize("+keyTuple+",uint160)", key, sqrtPriceX96)
	if !unlisted {
		s.call(s.Profile.Contracts.PositionManager.Address, "list("+keyTuple+")", key)
	}
}

// spread shares out a value, counted in currency1, over lopsided ranges around the price.
func spread(value, sqrtPrice float64, spacing int32) (positions []Position) {
	const tickBase = 1.0001
	tick := 2 * math.Log(sqrtPrice) / math.Log(tickBase)
	edge := float64(FullRange(spacing, nil).TickUpper)
	for _, r := range []struct{ below, above, share float64 }{
		{2 * maxTick, 2 * maxTick, 0.3}, {1500, 1200, 0.4}, {250, 350, 0.25}, {60, 40, 0.05},
	} {
		lower := max(math.Floor((tick-r.below)/float64(spacing))*float64(spacing), -edge)
		upper := min(math.Ceil((tick+r.above)/float64(spacing))*float64(spacing), edge)
		valuePerUnit := sqrtPrice * (2 - math.Pow(tickBase, (lower-tick)/2) - math.Pow(tickBase, (tick-upper)/2))
		if liquidity := toInt(value * r.share / valuePerUnit); liquidity.Sign() > 0 {
			positions = append(positions, Position{int32(lower), int32(upper), liquidity})
		}
	}
	return positions
}

func (t Token) unitUSD() float64 { return t.USD / math.Pow10(int(t.Decimals)) }

func toInt(f float64) *big.Int {
	i, _ := big.NewFloat(f).Int(nil)
	return i
}

// AddLiquidity adds positions to a pool. Negative liquidity takes back what was added on those ticks.
func (c *Chain) AddLiquidity(ctx context.Context, pool uniswap.Pool, positions ...Position) error {
	s := c.script(ctx)
	s.addLiquidity(pool, positions)
	return s.commit()
}

func (s *script) addLiquidity(pool uniswap.Pool, positions []Position) {
	for _, p := range positions {
		if pool.Protocol == uniswap.V3 {
			s.call(desks[0], "modifyV3(address,int24,int24,int256)", pool.Address, p.TickLower, p.TickUpper, p.Liquidity)
		} else {
			s.call(desks[0], "modifyV4("+keyTuple+",int24,int24,int256)", pool.Key, p.TickLower, p.TickUpper, p.Liquidity)
		}
	}
}

// SetProtocolFee sets a pool's protocol fee in each direction. For v4 these are millionths of the input,
// up to 1000. For v3 they are the n of "one n-th of the LP fee": 0, or 4 to 10.
func (c *Chain) SetProtocolFee(ctx context.Context, pool uniswap.Pool, zeroForOne, oneForZero uint32) error {
	s := c.script(ctx)
	s.setProtocolFee(pool, zeroForOne, oneForZero)
	return s.commit()
}

func (s *script) setProtocolFee(pool uniswap.Pool, zeroForOne, oneForZero uint32) {
	if pool.Protocol == uniswap.V3 {
		s.call(pool.Address, "setFeeProtocol(uint8,uint8)", zeroForOne, oneForZero)
	} else {
		s.call(s.Profile.Contracts.PoolManager.Address, "setProtocolFee("+keyTuple+",uint24)", pool.Key, oneForZero<<12|zeroForOne)
	}
}
