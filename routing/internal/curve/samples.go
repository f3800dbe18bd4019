package curve

import (
	"cmp"
	"math"
	"slices"
)

// minShapeCover is the part of the sampled sizes that a shape must reach to be of use.
const minShapeCover = 0.8

// Point is one swap that ran on the chain: its fixed amount, its other amount and its gas.
type Point struct{ X, Y, Gas float64 }

// FromSamples returns a curve through the points that ends at the last of them.
//
// Shape is what the pool would do without its hook, and may be nil. Most hooks take a
// near-constant share of that, and then the shape tells what happens between the points.
func FromSamples(points []Point, shape *Curve) *Curve {
	points = rising(points)
	if len(points) == 0 {
		return &Curve{}
	}
	limit := points[len(points)-1].X
	knots := make([]float64, 0, len(points))
	for _, p := range points {
		knots = append(knots, p.X)
	}

	base, crossings := func(x float64) float64 { return x }, func(float64) float64 { return 0 }
	shaped := false
	if shape != nil && shape.limit > limit*minShapeCover {
		// A hook that takes from the input lets a pool swallow a little more than it could alone.
		scale := min(shape.limit/limit, 1)
		scaled := func(x float64) float64 { return shape.At(x * scale) }
		if misfit(points, scaled) <= misfit(points, base) {
			base, crossings = scaled, func(x float64) float64 { return shape.Gas(x * scale) }
			for _, p := range shape.pieces[1:] {
				knots = append(knots, min(p.x/scale, limit))
			}
			slices.Sort(knots)
			if shaped = true; scale < 1 {
				limit *= 1 - 1e-6 // draining the pool would cross its last tick, for nothing but gas
			}
		}
	}

	c := &Curve{limit: limit}
	var from Point
	for _, x := range knots {
		to, mid := between(points, base, x), between(points, base, (from.X+x)/2)
		if to.X > from.X && to.Y > from.Y {
			p := through(from, mid, to)
			if p.gas = points[atOrAbove(points, x)].Gas; shaped {
				p.gas = max(points[0].Gas-crossings(points[0].X), 0) + crossings(mid.X)
			}
			c.pieces, from = append(c.pieces, p), to
		}
	}
	return c
}

// Marginal returns the rate of a tiny swap, or zero unless two points are large enough to be precise.
// It is never below the rate of any point, so a fixed charge cannot hide a pool's impact.
func Marginal(points []Point) float64 {
	points = rising(points)
	if len(points) < 2 {
		return 0
	}
	first, second := points[0].X/points[0].Y, points[1].X/points[1].Y
	rate := 1 / max(first-(second-first)*points[0].X/(points[1].X-points[0].X), first/2)
	for _, p := range points {
		rate = max(rate, p.Y/p.X)
	}
	return rate
}

// rising sorts the points and keeps those that gave more than every smaller one.
// Of the points too small to give a precise rate it keeps only the largest.
func rising(points []Point) []Point {
	const precise = 1e4
	points = slices.SortedFunc(slices.Values(points), func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	var kept []Point
	var last Point
	for _, p := range points {
		if p.X <= last.X || p.Y <= last.Y {
			continue
		}
		if min(last.X, last.Y) < precise {
			kept = kept[:0]
		}
		kept, last = append(kept, p), p
	}
	return kept
}

// misfit says how badly each point is predicted from its two neighbours, with the help of base.
func misfit(points []Point, base func(float64) float64) (total float64) {
	for i := 1; i+1 < len(points); i++ {
		guess := between([]Point{points[i-1], points[i+1]}, base, points[i].X)
		total += math.Abs(guess.Y/points[i].Y - 1)
	}
	return total
}

// between interpolates base(x)/y, which is linear in x for a constant-product pool.
func between(points []Point, base func(float64) float64, x float64) Point {
	i := atOrAbove(points, x)
	above := points[i]
	ratio := base(above.X) / above.Y
	if i > 0 && x < above.X {
		below := points[i-1]
		weight := (above.X - x) / (above.X - below.X)
		ratio += weight * (base(below.X)/below.Y - ratio)
	}
	return Point{X: x, Y: base(x) / ratio}
}

func atOrAbove(points []Point, x float64) int {
	i, _ := slices.BinarySearchFunc(points, x, func(p Point, x float64) int { return cmp.Compare(p.X, x) })
	return min(i, len(points)-1)
}

// through returns the piece that joins three points, or a straight one if the middle is out of line.
func through(from, mid, to Point) piece {
	p := piece{x: from.X, y: from.Y, rate: (to.Y - from.Y) / (to.X - from.X)}
	if mid.Y <= from.Y || mid.Y >= to.Y {
		return p
	}
	near, far := (mid.X-from.X)/(mid.Y-from.Y), 1/p.rate
	slope := (far - near) / (to.X - mid.X)
	if start := near - slope*(mid.X-from.X); start > 0 {
		p.rate, p.bend = 1/start, slope/start
	}
	return p
}
