package curve

import (
	"cmp"
	"math"
	"slices"
)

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

	base := func(x float64) float64 { return x }
	if shape != nil && shape.limit >= limit && spread(points, shape.At) < spread(points, base) {
		base = shape.At
		for _, p := range shape.pieces[1:] {
			if p.x < limit {
				knots = append(knots, p.x)
			}
		}
		slices.Sort(knots)
	}

	c := &Curve{limit: limit}
	var from Point
	for _, x := range knots {
		to := between(points, base, x)
		if to.X > from.X && to.Y > from.Y {
			c.pieces = append(c.pieces, through(from, between(points, base, (from.X+x)/2), to))
			from = to
		}
	}
	return c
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

// spread says how far the points are from being a constant multiple of base.
func spread(points []Point, base func(float64) float64) float64 {
	low, high := math.Inf(1), 0.0
	for _, p := range points {
		ratio := base(p.X) / p.Y
		low, high = min(low, ratio), max(high, ratio)
	}
	return high / low
}

// between interpolates base(x)/y, which is linear in x for a constant-product pool.
func between(points []Point, base func(float64) float64, x float64) Point {
	i, _ := slices.BinarySearchFunc(points, x, func(p Point, x float64) int { return cmp.Compare(p.X, x) })
	above := points[min(i, len(points)-1)]
	ratio := base(above.X) / above.Y
	if i > 0 && x < above.X {
		below := points[i-1]
		weight := (above.X - x) / (above.X - below.X)
		ratio += weight * (base(below.X)/below.Y - ratio)
	}
	return Point{X: x, Y: base(x) / ratio, Gas: above.Gas}
}

// through returns the piece that joins three points, or a straight one if the middle is out of line.
func through(from, mid, to Point) piece {
	p := piece{x: from.X, y: from.Y, rate: (to.Y - from.Y) / (to.X - from.X), gas: to.Gas}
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
