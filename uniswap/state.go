package uniswap

import (
	"errors"
	"fmt"
	"sort"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/uniswap/internal/swapmath"
)

// The ticks of the lowest and the highest price that a pool can have.
const (
	MinTick = swapmath.MinTick
	MaxTick = swapmath.MaxTick
)

// Tick is an initialised tick: the edge of at least one position.
type Tick struct {
	Index int32
	// LiquidityNet is what the pool gains when its price rises through the tick.
	LiquidityNet Int128
}

// State is a pool at one block, as far as a swap depends on it. It knows
// nothing of hooks: for a hooked pool it gives what the pool alone would do.
type State struct {
	Protocol                Protocol
	SqrtPriceX96, Liquidity uint256.Int
	Tick, TickSpacing       int32
	// LPFee is in millionths: the fee of a v3 pool, or slot0.lpFee in v4.
	LPFee uint32
	// ProtocolFee is v4's slot0.protocolFee: 12 bits for each direction. In v3
	// the protocol's share comes out of the LP fee and changes no amount.
	ProtocolFee uint32
	// Ticks holds, in ascending order, every initialised tick from KnownFrom to
	// KnownTo inclusive. With MinTick and MaxTick there, it is the whole pool.
	Ticks              []Tick
	KnownFrom, KnownTo int32
}

// Stop says why a swap ended.
type Stop uint8

// The ways in which a swap ends.
const (
	// Filled means that the whole amount was swapped.
	Filled Stop = iota
	// NoLiquidity means that the pool ran dry. The chain fills this much too.
	NoLiquidity
	// UnknownTicks means that the swap reached the end of the known ticks. The
	// chain may fill more.
	UnknownTicks
)

// Fill is the result of a swap.
type Fill struct {
	// In includes the fees.
	In, Out uint256.Int
	// SqrtPriceX96 is the price afterwards.
	SqrtPriceX96 uint256.Int
	// TicksCrossed counts initialised ticks, each of which costs gas.
	TicksCrossed int
	Stop         Stop
}

// Fee returns the rate in millionths of a swap in this direction, LP and
// protocol together.
func (s *State) Fee(zeroForOne bool) uint32 {
	if s.Protocol != V4 {
		return s.LPFee
	}
	protocol := uint64(s.ProtocolFee >> 12)
	if zeroForOne {
		protocol = uint64(s.ProtocolFee & 0xfff)
	}
	lp := uint64(s.LPFee)
	return uint32(protocol + lp - protocol*lp/swapmath.FeeUnit)
}

// ExactIn sells amount, to the wei as the pool would, and leaves s as it is.
// It does not allocate. To price many amounts, use a [Curve].
func (s *State) ExactIn(zeroForOne bool, amount *uint256.Int) (Fill, error) {
	return s.swap(zeroForOne, order{amount: *amount})
}

// ExactOut buys amount, and is otherwise like [State.ExactIn].
func (s *State) ExactOut(zeroForOne bool, amount *uint256.Int) (Fill, error) {
	return s.swap(zeroForOne, order{amount: *amount, exactOut: true})
}

func (s *State) swap(zeroForOne bool, o order) (Fill, error) {
	w := newWalk(s, zeroForOne)
	var st stretch
	for w.advance(&st) {
		if o.endsIn(&st) {
			return w.finish(&st, &o)
		}
	}
	return w.stopShort()
}

// check finds what would make the arithmetic meaningless.
func (s *State) check(zeroForOne bool) error {
	switch {
	case s.Protocol != V3 && s.Protocol != V4:
		return fmt.Errorf("unknown protocol %s", s.Protocol)
	case s.SqrtPriceX96.Lt(&swapmath.MinSqrtPrice) || s.SqrtPriceX96.Gt(&swapmath.MaxSqrtPrice):
		return errors.New("the pool has no valid price")
	case s.Tick < MinTick || s.Tick > MaxTick || s.Liquidity.BitLen() > 128:
		return errors.New("the pool's tick or liquidity is out of range")
	case s.TickSpacing < 1 || s.TickSpacing > maxTickSpacing:
		return fmt.Errorf("tick spacing %d is outside 1 to %d", s.TickSpacing, maxTickSpacing)
	case s.Fee(zeroForOne) >= swapmath.FeeUnit:
		return errors.New("the pool's fee takes the whole input")
	}
	return nil
}

// Curve prices many amounts in one direction of one State. It remembers the
// ticks that it has crossed, so that a swap costs a binary search and one step
// however far it goes. It is not safe for concurrent use.
type Curve struct {
	walk      walk
	stretches []stretch
}

// Curve returns the curve of one direction. The state must not change while
// the curve is in use.
func (s *State) Curve(zeroForOne bool) *Curve { return &Curve{walk: newWalk(s, zeroForOne)} }

// ExactIn gives the same result as [State.ExactIn].
func (c *Curve) ExactIn(amount *uint256.Int) (Fill, error) { return c.swap(order{amount: *amount}) }

// ExactOut gives the same result as [State.ExactOut].
func (c *Curve) ExactOut(amount *uint256.Int) (Fill, error) {
	return c.swap(order{amount: *amount, exactOut: true})
}

func (c *Curve) swap(o order) (Fill, error) {
	i := sort.Search(len(c.stretches), func(i int) bool { return o.endsIn(&c.stretches[i]) })
	if i < len(c.stretches) {
		return c.walk.finish(&c.stretches[i], &o)
	}
	var st stretch
	for c.walk.advance(&st) {
		c.stretches = append(c.stretches, st)
		if o.endsIn(&st) {
			return c.walk.finish(&st, &o)
		}
	}
	return c.walk.stopShort()
}
