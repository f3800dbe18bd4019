package curve

import (
	"math"
	"sort"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/uniswap"
)

// tickGas is about what crossing an initialised tick costs.
const tickGas = 20_000

var halfLogTick = math.Log1p(1e-4) / 2

// Spot returns a pool's price as output per unit of input, fees apart.
func Spot(s *uniswap.State, zeroForOne bool) float64 {
	return Price(s.SqrtPriceX96.Float64(), zeroForOne)
}

// Price is Spot at any price.
func Price(sqrtPriceX96 float64, zeroForOne bool) float64 {
	root := math.Ldexp(sqrtPriceX96, -96)
	if zeroForOne {
		return root * root
	}
	return 1 / (root * root)
}

// Kept returns the part of the input that is left after the pool's fees.
func Kept(s *uniswap.State, zeroForOne bool) float64 {
	return 1 - float64(s.Fee(zeroForOne))/1e6
}

// Horizon returns the marginal rate, after fees, at which the known ticks end.
// It is zero when they reach the end of the pool.
func Horizon(s *uniswap.State, zeroForOne bool) float64 {
	end := knownEnd(s, zeroForOne)
	if end == uniswap.MinTick || end == uniswap.MaxTick {
		return 0
	}
	root := rootAt(end, zeroForOne)
	return Kept(s, zeroForOne) / (root * root)
}

// FromState returns the curve from input to output of a pool without a hook, as far as its ticks are known.
func FromState(s *uniswap.State, zeroForOne bool) *Curve {
	t := tracer{kept: Kept(s, zeroForOne), liquidity: s.Liquidity}
	if t.kept <= 0 || s.SqrtPriceX96.IsZero() {
		return &Curve{}
	}
	t.root = 1 / math.Sqrt(Spot(s, zeroForOne))

	next, step := sort.Search(len(s.Ticks), func(i int) bool { return s.Ticks[i].Index > s.Tick }), 1
	if zeroForOne {
		next, step = next-1, -1
	}
	for ; next >= 0 && next < len(s.Ticks); next += step {
		t.moveTo(rootAt(s.Ticks[next].Index, zeroForOne))
		t.cross(s.Ticks[next].LiquidityNet, zeroForOne)
	}
	t.moveTo(rootAt(knownEnd(s, zeroForOne), zeroForOne))
	return &Curve{pieces: t.pieces, limit: t.x * (1 - margin)}
}

// Feeless is FromState for the same pool without its fees.
func Feeless(s *uniswap.State, zeroForOne bool) *Curve {
	free := *s
	free.LPFee, free.ProtocolFee = 0, 0
	return FromState(&free, zeroForOne)
}

func knownEnd(s *uniswap.State, zeroForOne bool) int32 {
	if zeroForOne {
		return max(s.KnownFrom, uniswap.MinTick)
	}
	return min(s.KnownTo, uniswap.MaxTick)
}

// rootAt returns the square root of the input paid per unit of output at a tick. A swap raises it.
func rootAt(tick int32, zeroForOne bool) float64 {
	if zeroForOne {
		tick = -tick
	}
	return math.Exp(float64(tick) * halfLogTick)
}

// tracer follows a swap through a pool and leaves a piece for each range with liquidity.
type tracer struct {
	kept, root float64
	liquidity  uint256.Int // exact, so that an empty range is really empty
	x, y, gas  float64
	pieces     []piece
}

func (t *tracer) moveTo(root float64) {
	if root <= t.root {
		return
	}
	if l := t.liquidity.Float64(); l > 0 && t.liquidity.BitLen() <= 128 {
		t.pieces = append(t.pieces, piece{
			x: t.x, y: t.y, rate: t.kept / (t.root * t.root), bend: t.kept / (l * t.root), gas: t.gas,
		})
		t.x += l * (root - t.root) / t.kept
		t.y += l * (1/t.root - 1/root)
	}
	t.root = root
}

func (t *tracer) cross(net uniswap.Int128, zeroForOne bool) {
	sign := uint64(net.Hi >> 63)
	change := uint256.Int{net.Lo, uint64(net.Hi), sign, sign}
	if zeroForOne {
		change.Neg(&change)
	}
	t.liquidity.Add(&t.liquidity, &change)
	t.gas += tickGas
}
