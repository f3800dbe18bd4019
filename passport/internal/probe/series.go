package probe

import (
	"math"
	"math/big"
	"slices"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	// lotterySize is how many values of a hash or an address are looked at.
	lotterySize = 4096
	// longestRun is how many swaps in a row are looked at.
	longestRun = 1200
	// largestModulus is the longest cycle that is followed step by step.
	largestModulus = 10_000
)

// hints is what a hook's own constants say about where to look.
type hints struct {
	compared []uint256.Int
	// dense is how many values in a row to look at: several cycles of any remainder that the hook takes.
	dense int
	// digits is true if the hook takes a remainder or a hash.
	digits bool
	// lottery is true if that is a hash, or a remainder with few values.
	lottery bool
}

func hintsOf(m *taint.Model, inputs taint.Inputs) hints {
	const plain, usual, cycles = 128, 1200, 4
	compared, moduli := m.Constants()
	h := hints{compared: compared, dense: plain}
	for _, modulus := range moduli {
		if modulus.BitLen() < 120 { // wider masks only cut a value to its type
			h.digits, h.dense = true, max(h.dense, usual)
		}
		if n := int(modulus.Uint64()); n > 1 && modulus.LtUint64(largestModulus+1) {
			h.lottery, h.dense = true, max(h.dense, max(cycles, (usual+n-1)/n)*n)
		}
	}
	if slices.ContainsFunc(m.Signals, func(s taint.Signal) bool { return s.Kind != taint.Lookup && s.Hashed.Has(inputs) }) {
		h.digits, h.lottery, h.dense = true, true, max(h.dense, lotterySize)
	}
	return h
}

func steps(from, by uint64, count int) []uint256.Int {
	xs := make([]uint256.Int, count)
	for i := range xs {
		xs[i].SetUint64(from + by*uint64(i))
	}
	return xs
}

func sorted(xs []uint256.Int) []uint256.Int {
	slices.SortFunc(xs, func(a, b uint256.Int) int { return a.Cmp(&b) })
	return slices.Compact(xs)
}

// lots draws values of a width. With named, it adds zero and those that the hook compares them with.
func lots(bits uint, named bool) func(*prober, *sample, hints) []uint256.Int {
	return func(p *prober, _ *sample, h hints) []uint256.Int {
		const reserved = 16 // for the usual trials
		xs := slices.Clone(p.draws[reserved:map[bool]int{true: lotterySize, false: lotterySize / 4}[h.digits]])
		for i := range xs {
			xs[i].Rsh(&xs[i], 256-bits)
		}
		if named {
			xs = append(append(xs, uint256.Int{}), slices.DeleteFunc(h.compared, func(c uint256.Int) bool { return c.BitLen() > int(bits) })...)
		}
		return xs
	}
}

// around spans a range in small ratios, with its round numbers and the hook's
// constants, and goes step by step from the present value.
func (h hints) around(now *uint256.Int, low, high float64) (xs []uint256.Int) {
	const ratio = 1.15
	for x := max(low, 1); x < high; x = x*ratio + 1 {
		xs = append(xs, fromFloat(x))
	}
	for round := uint256.NewInt(1); round.Float64() < high; round.Mul(round, uint256.NewInt(10)) {
		for _, times := range []uint64{1, 2, 5} {
			x := new(uint256.Int).Mul(round, uint256.NewInt(times))
			xs = append(xs, *x, *new(uint256.Int).AddUint64(x, 1), *new(uint256.Int).SubUint64(x, 1))
		}
	}
	run := func(from *uint256.Int, count int) {
		for i := range count {
			xs = append(xs, *new(uint256.Int).AddUint64(from, uint64(i)))
		}
	}
	run(now, h.dense)
	constants := slices.Clone(h.compared)
	for i := range constants {
		constants[i].Abs(&constants[i])
	}
	constants = slices.DeleteFunc(sorted(constants), func(c uint256.Int) bool { return c.Float64() < low || c.Float64() > high })
	for _, c := range constants {
		// The low digits may matter only past a threshold.
		if h.digits && c.GtUint64(largestModulus) {
			run(&c, 2*h.dense/max(4, len(constants)))
		}
		run(c.SubUint64(&c, 1), 3)
	}
	xs = append(xs, fromFloat(low), fromFloat(high))
	return sorted(slices.DeleteFunc(xs, func(x uint256.Int) bool { return x.Float64() < math.Floor(low) || x.Float64() > high }))
}

// amounts spans a hundredth of the smallest trade to ten times the largest, and lies close around the base.
func amounts(p *prober, base *sample, h hints) []uint256.Int {
	side := base.side
	if base.exactOutput {
		side = 1 - side
	}
	sizes, now := p.sizes(side), uint256.MustFromBig(base.amount)
	low := min(swap.Float(sizes[0])/100, now.Float64())
	high := min(max(swap.Float(sizes[len(sizes)-1])*10, 2*now.Float64()), swap.Float(maxAmount))
	if ceiling := p.sides[base.side].ceiling; ceiling != nil {
		high = max(swap.Float(map[bool]*big.Int{true: ceiling.fill.Out, false: ceiling.fill.In}[base.exactOutput]), 2*now.Float64())
	}
	xs := h.around(now, max(low, 1), high)
	for i := range min(h.dense, lotterySize) {
		xs = append(xs, nearby(now, &p.draws[i]))
	}
	return sorted(xs)
}

// nearby returns a value up to a 64th above another.
func nearby(x, draw *uint256.Int) (near uint256.Int) {
	return *near.Rsh(x, 6).Mod(draw, &near).Add(&near, x)
}

// nudges moves the price by next to nothing, for a hook that may draw lots on it.
func nudges(p *prober, _ *sample, h hints) []uint256.Int {
	const leastBits = 48
	if !h.lottery || p.pool.SqrtPriceX96.BitLen() < leastBits {
		return steps(0, 1, 1)
	}
	return steps(0, 1, h.dense)
}

// blocksAhead goes block by block, and then ever faster to a year of the fastest chain.
func blocksAhead(p *prober, base *sample, h hints) []uint256.Int {
	now := base.block(p.state.Block)
	xs := slices.Concat(steps(0, 1, max(h.dense, longestRun)), steps(0, 97, 400), steps(0, 9973, 200), steps(0, 999_983, 320))
	return sorted(slices.Concat(xs, h.since(now.Number), h.since(now.Height)))
}

// secondsAhead goes by the second, by the minute through a day, by the half hour through two weeks, and by the day through a year.
func secondsAhead(p *prober, base *sample, h hints) []uint256.Int {
	xs := slices.Concat(steps(0, 1, max(h.dense, longestRun)), steps(0, minute, day/minute), steps(0, hour/2, 4*week/hour), steps(0, day, 400))
	return sorted(append(xs, h.since(base.block(p.state.Block).Time)...))
}

// since returns how far ahead the constants lie, whether they are dates or ages.
func (h hints) since(now uint64) (xs []uint256.Int) {
	const horizon = 400 * day
	for _, c := range h.compared {
		for _, distance := range []uint64{c.Uint64(), c.Uint64() - now} {
			if c.IsUint64() && distance > 0 && distance < horizon {
				xs = append(xs, steps(distance-1, 1, 3)...)
			}
		}
	}
	return xs
}
