// Package curve models, in floating point, what one pool pays in one direction.
// Curves steer the route search and measure depth. No quoted amount comes from one.
package curve

import "math"

// piece is a stretch of constant liquidity that starts at (x, y). At a distance d
// into it the curve has risen by rate*d / (1 + bend*d). Inverting keeps that form.
type piece struct {
	x, y       float64
	rate, bend float64
	gas        float64 // of a swap that ends in this piece, beyond the leg's own
}

// Curve is a rising function from the fixed amount of a swap to its other amount.
type Curve struct {
	pieces []piece
	limit  float64
}

// Limit is the largest amount that the curve is known to take. It is zero for a pool that cannot trade.
func (c *Curve) Limit() float64 { return c.limit }

// At returns the other amount of a swap of x, which is at most Limit.
func (c *Curve) At(x float64) float64 {
	p := c.find(x)
	d := x - p.x
	return p.y + p.rate*d/p.stretch(d)
}

// Rate returns the marginal rate after a swap of x.
func (c *Curve) Rate(x float64) float64 {
	p := c.find(x)
	s := p.stretch(x - p.x)
	return p.rate / (s * s)
}

// Gas returns what a swap of x costs in crossed ticks or in its hook.
func (c *Curve) Gas(x float64) float64 { return c.find(x).gas }

// Cheaper returns the largest amount below x that costs less gas, or zero if there is none.
func (c *Curve) Cheaper(x float64) float64 {
	gas := c.Gas(x)
	for i := len(c.pieces) - 1; i > 0; i-- {
		if c.pieces[i].x <= x && c.pieces[i-1].gas < gas {
			return c.pieces[i].x*(1-1e-6) - 1
		}
	}
	return 0
}

// Until returns the amount after which the marginal rate of a falling curve is
// below rate, or that of an inverted curve above it.
func (c *Curve) Until(rate float64) float64 {
	for i, p := range c.pieces {
		if p.bend == 0 {
			continue
		}
		d := (math.Sqrt(p.rate/rate) - 1) / p.bend
		if d < c.end(i)-p.x {
			return p.x + max(d, 0)
		}
	}
	return c.limit
}

// Between returns both amounts of the part of a falling curve that lies between two marginal rates.
func (c *Curve) Between(from, to float64) (x, y float64) {
	a, b := c.Until(from), c.Until(to)
	if a >= b {
		return 0, 0
	}
	return b - a, c.At(b) - c.At(a)
}

// Average returns the average rate of a falling curve between two marginal rates.
// Where the curve does not reach, it takes the liquidity to be even.
func (c *Curve) Average(from, to float64) float64 {
	a, b := c.Until(from), c.Until(to)
	if a >= b || b >= c.limit || from > c.Rate(0)*(1+margin) {
		return math.Sqrt(from) * math.Sqrt(to)
	}
	return min(max((c.At(b)-c.At(a))/(b-a), to), from)
}

// Inverse returns the curve from output to input.
func (c *Curve) Inverse() *Curve {
	inverse := &Curve{pieces: make([]piece, len(c.pieces))}
	for i, p := range c.pieces {
		inverse.pieces[i] = piece{x: p.y, y: p.x, rate: 1 / p.rate, bend: -p.bend / p.rate, gas: p.gas}
	}
	if c.limit > 0 {
		// The pool rounds its output down in every piece.
		inverse.limit = max(c.At(c.limit)*(1-margin)-float64(len(c.pieces)), 0)
	}
	return inverse
}

// margin keeps a limit on the safe side of floating-point error.
const margin = 1e-9

// stretch stays positive even where rounding carries an inverted piece past its asymptote.
func (p *piece) stretch(d float64) float64 { return max(1+p.bend*d, 1e-18) }

func (c *Curve) end(i int) float64 {
	if i+1 < len(c.pieces) {
		return min(c.pieces[i+1].x, c.limit)
	}
	return c.limit
}

// find is the search's hottest call, so it avoids the closure of sort.Search.
func (c *Curve) find(x float64) *piece {
	low, high := 0, len(c.pieces)
	for high-low > 1 {
		if mid := (low + high) / 2; c.pieces[mid].x <= x {
			low = mid
		} else {
			high = mid
		}
	}
	return &c.pieces[low]
}
