package uniswap

import (
	"errors"
	"sort"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/uniswap/internal/swapmath"
)

// ticksPerWord is how many usable ticks share a word of the pool's bitmap. A
// swap rounds at the end of every word, so the walk must stop there too.
const ticksPerWord = 256

var (
	errTicks    = errors.New("the pool's ticks contradict its price or liquidity")
	errTooLarge = errors.New("the swap is larger than the pool can account for")
)

// order is the amount to swap, and which side it fixes.
type order struct {
	amount   uint256.Int
	exactOut bool
}

// side returns the amount of f that the order fixes.
func (o *order) side(f *Fill) *uint256.Int {
	if o.exactOut {
		return &f.Out
	}
	return &f.In
}

func (o *order) endsIn(st *stretch) bool { return !o.amount.Gt(o.side(&st.end)) }

// stretch is a range of prices with one liquidity, and the swaps that would
// end at either side of it. What it costs to cross does not depend on how
// much is left to swap, which is why a Curve can remember it.
type stretch struct {
	start, end Fill
	liquidity  uint256.Int
}

// walk moves a price through a pool, one stretch at a time.
type walk struct {
	state      *State
	zeroForOne bool
	fee        uint32

	total     Fill // of all stretches so far; its Stop ends the walk
	liquidity uint256.Int
	tick      int32
	ahead     int // index in state.Ticks of the next initialised tick
	err       error
}

func newWalk(s *State, zeroForOne bool) walk {
	ahead := sort.Search(len(s.Ticks), func(i int) bool { return s.Ticks[i].Index > s.Tick })
	if zeroForOne {
		ahead--
	}
	return walk{
		state: s, zeroForOne: zeroForOne, fee: s.Fee(zeroForOne),
		total: Fill{SqrtPriceX96: s.SqrtPriceX96}, liquidity: s.Liquidity, tick: s.Tick, ahead: ahead,
		err: s.check(zeroForOne),
	}
}

// advance crosses the next stretch and describes it in st. It returns false
// when the walk is over.
func (w *walk) advance(st *stretch) bool {
	if w.err != nil || w.total.Stop != Filled {
		return false
	}
	target, initialised, guessed := w.nextTick()
	if w.total.Stop = w.obstacle(target); w.total.Stop != Filled {
		return false
	}
	price := swapmath.SwapTarget(target)
	if c := price.Cmp(&w.total.SqrtPriceX96); c != 0 && c < 0 != w.zeroForOne {
		w.err = errTicks
		return false
	}

	st.start, st.liquidity = w.total, w.liquidity
	in, out := swapmath.Cross(&w.total.SqrtPriceX96, &price, &w.liquidity, w.fee)
	w.total.In.Add(&w.total.In, &in)
	w.total.Out.Add(&w.total.Out, &out)
	w.total.SqrtPriceX96 = price
	if initialised {
		w.crossTick()
	}
	if guessed {
		w.total.Stop = UnknownTicks
	}
	w.tick = target
	if w.zeroForOne {
		w.tick--
	}
	st.end = w.total
	return true
}

// obstacle says what keeps the walk from moving to the target, if anything.
func (w *walk) obstacle(target int32) Stop {
	switch {
	case swapmath.AtLimit(&w.total.SqrtPriceX96, w.zeroForOne):
		return NoLiquidity
	case target <= w.tick != w.zeroForOne:
		return UnknownTicks // the known range ends behind the price
	}
	return Filled
}

// nextTick returns where the next stretch ends. That end is guessed when it is
// merely the end of the known ticks, at which the pool itself would not round.
func (w *walk) nextTick() (target int32, initialised, guessed bool) {
	s := w.state
	// Mirroring the ticks of a falling price lets one comparison serve both ways.
	sign, known := int32(1), s.KnownTo
	if w.zeroForOne {
		sign, known = -1, s.KnownFrom
	}
	target = MaxTick
	if !w.liquidity.IsZero() { // without liquidity there is nothing to round
		target = min(target, sign*w.wordEnd())
	}
	if w.ahead >= 0 && w.ahead < len(s.Ticks) && sign*s.Ticks[w.ahead].Index <= target {
		target, initialised = sign*s.Ticks[w.ahead].Index, true
	}
	if known = sign * min(max(known, MinTick), MaxTick); known < target {
		return sign * known, false, true
	}
	return sign * target, initialised, false
}

// wordEnd returns the farthest tick that the pool finds in one bitmap word.
func (w *walk) wordEnd() int32 {
	spacing := w.state.TickSpacing
	slot := w.tick / spacing
	if w.tick%spacing < 0 {
		slot--
	}
	if w.zeroForOne {
		return slot &^ (ticksPerWord - 1) * spacing
	}
	return ((slot + 1) | (ticksPerWord - 1)) * spacing
}

func (w *walk) crossTick() {
	net := w.state.Ticks[w.ahead].LiquidityNet.extend()
	if w.zeroForOne {
		w.liquidity.Sub(&w.liquidity, &net)
		w.ahead--
	} else {
		w.liquidity.Add(&w.liquidity, &net)
		w.ahead++
	}
	w.total.TicksCrossed++
	if w.liquidity.BitLen() > 128 {
		w.err = errTicks
	}
}

// finish completes an order that ends within st.
func (w *walk) finish(st *stretch, o *order) (Fill, error) {
	if o.amount.IsZero() {
		return Fill{SqrtPriceX96: w.state.SqrtPriceX96}, nil
	}
	if o.amount.Eq(o.side(&st.end)) {
		return w.checked(st.end)
	}
	fill := st.start
	var rest, other uint256.Int
	rest.Sub(&o.amount, o.side(&fill))
	if o.exactOut {
		fill.SqrtPriceX96, other = swapmath.Buy(&st.start.SqrtPriceX96, &st.liquidity, &rest, w.fee, w.zeroForOne)
		fill.In.Add(&fill.In, &other)
	} else {
		fill.SqrtPriceX96, other = swapmath.Sell(&st.start.SqrtPriceX96, &st.liquidity, &rest, w.fee, w.zeroForOne)
		fill.Out.Add(&fill.Out, &other)
	}
	*o.side(&fill) = o.amount
	return w.checked(fill)
}

// stopShort returns all that the walk could fill.
func (w *walk) stopShort() (Fill, error) {
	if w.err != nil {
		return Fill{}, w.err
	}
	return w.checked(w.total)
}

// checked refuses what the PoolManager would: it keeps its accounts in int128.
func (w *walk) checked(f Fill) (Fill, error) {
	if w.state.Protocol == V4 && max(f.In.BitLen(), f.Out.BitLen()) > 127 {
		return Fill{}, errTooLarge
	}
	return f, nil
}
