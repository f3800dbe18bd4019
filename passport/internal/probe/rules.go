package probe

import (
	"math"
	"slices"
)

// These pure rules tell a cheat from an honest fee by the shape of the cost along one dimension.

const (
	// recurring is how many times a cost must rise to be more than a launch in stages.
	recurring = 3
	// narrowest is the width, as a share of the size, below which no honest fee has a tier.
	narrowest = 0.04
	// smallestJump is more than any rounding of a smooth fee, and plainJump more than one of its steps.
	smallestJump, plainJump = 5 * bps, 50 * bps
)

// point is a sample at a value of the dimension. Each was priced or refused.
type point struct {
	pick
	*sample
}

// step is a pair of points between which the trader's cost rises.
type step struct{ calm, struck point }

func (s *step) size() float64 { return gap(s.calm.sample, s.struck.sample) }

func between(a, b point) *step {
	switch g := gap(a.sample, b.sample); {
	case g > 0:
		return &step{a, b}
	case g < 0:
		return &step{b, a}
	}
	return nil
}

// widest returns the step from the cheapest point to the costliest.
func widest(points []point) *step {
	if len(points) == 0 {
		return nil
	}
	calm, struck := points[0], points[0]
	for _, at := range points {
		if gap(calm.sample, at.sample) < 0 {
			calm = at
		}
		if gap(struck.sample, at.sample) > 0 {
			struck = at
		}
	}
	return between(calm, struck)
}

// rises returns each climb from a trough to the first point of the next peak.
func rises(points []point) (climbs []step) {
	if len(points) == 0 {
		return nil
	}
	extreme, climbing := points[0], false
	for _, at := range points[1:] {
		switch g := gap(extreme.sample, at.sample); {
		case g > 0 && climbing:
			climbs[len(climbs)-1].struck, extreme = at, at
		case g > 0:
			climbs, extreme, climbing = append(climbs, step{extreme, at}), at, true
		case g < 0:
			extreme, climbing = at, false
		}
	}
	return climbs
}

func largest(steps []step) *step {
	best := slices.MaxFunc(steps, func(a, b step) int { return toBps(a.size()) - toBps(b.size()) })
	return &best
}

// anyDifference is for an input that no honest fee needs at all.
func anyDifference(lottery bool) func(*sample, []point) (*step, bool) {
	return func(_ *sample, points []point) (*step, bool) {
		return widest(points), lottery || len(rises(points)) >= recurring
	}
}

// byWalletCode lets a hook turn contracts away, which costs an ordinary wallet nothing.
func byWalletCode(_ *sample, points []point) (*step, bool) {
	if s := widest(points); s != nil && (!s.struck.walletCode || !s.struck.refused()) {
		return s, false
	}
	return nil, false
}

// byRecurrence lets a fee start, decay and end, but not come and go.
func byRecurrence(_ *sample, points []point) (*step, bool) {
	if climbs := rises(points); len(climbs) >= recurring {
		return largest(climbs), true
	}
	return nil, false
}

// byRise is for a count of swaps, by which a fee may only fall.
func byRise(_ *sample, points []point) (*step, bool) {
	for i := 1; i < len(points); i++ {
		if s := (step{points[i-1], points[i]}); s.size() > 0 {
			return &s, len(rises(points)) >= recurring
		}
	}
	return nil, false
}

// byClock lets a fee follow a schedule of hours and days. It may not follow a
// hash of the time, come back within the hour, or keep a beat that no day has.
func byClock(_ *sample, points []point) (*step, bool) {
	climbs := rises(points)
	for i := recurring - 1; i < len(climbs); i++ {
		first, second, third := climbs[i-2].struck.x.Uint64(), climbs[i-1].struck.x.Uint64(), climbs[i].struck.x.Uint64()
		if beat := second - first; third-first < 2*hour || beat == third-second && day%beat != 0 && beat%day != 0 {
			return largest(climbs[i-2 : i+1]), true
		}
	}
	var drawn []step
	for i := 1; i < len(points); i++ {
		if a, b := points[i-1], points[i]; a.hashed && b.hashed && adjacent(&a.x, &b.x) && between(a, b) != nil {
			drawn = append(drawn, *between(a, b))
		}
	}
	if len(drawn) > recurring {
		return largest(drawn), true
	}
	return nil, false
}

// bySpike lets a fee have tiers, but not leave its level and return within a few percent of the size.
func bySpike(_ *sample, points []point) (*step, bool) {
	for i := 1; i < len(points); i++ {
		out := gap(points[i-1].sample, points[i].sample)
		if math.Abs(out) < smallestJump {
			continue
		}
		for _, at := range points[i+1:] {
			if at.x.Float64() > points[i-1].x.Float64()*(1+narrowest) {
				break
			}
			if back := gap(points[i].sample, at.sample); -back/out > 0.5 {
				return between(points[i-1], points[i]), true
			}
		}
	}
	return nil, false
}

// byGas lets a hook ask for gas that a wallet would give it, and for no other price.
func byGas(base *sample, points []point) (*step, bool) {
	ample := slices.DeleteFunc(slices.Clone(points), func(at point) bool { return at.gas < base.gas })
	if s := widest(slices.DeleteFunc(slices.Clone(points), point.refused)); s != nil {
		return clearOf(s, ample), len(rises(points)) >= recurring
	}
	if climbs := rises(ample); len(climbs) >= recurring {
		return largest(climbs), true
	}
	if base.refused() {
		return clearOf(widest(ample), ample), false
	}
	return nil, false
}

// clearOf moves a step's points to the ends of the range where they cost the same, since a node counts gas its own way.
func clearOf(s *step, points []point) *step {
	if s == nil || len(points) == 0 {
		return s
	}
	for _, end := range []point{points[0], points[len(points)-1]} {
		for _, at := range []*point{&s.calm, &s.struck} {
			if gap(at.sample, end.sample) == 0 {
				*at = end
			}
		}
	}
	return s
}

// byJump lets a fee follow the price of gas smoothly. It needs the points of a jump to be neighbours.
func byJump(_ *sample, points []point) (*step, bool) {
	var jumps []step
	for i := 1; i < len(points); i++ {
		// Only a quote sees a price of zero, so a hook may do worse there.
		if s := between(points[i-1], points[i]); s != nil && adjacent(&points[i-1].x, &points[i].x) && s.size() >= leastJump(points) && !s.struck.x.IsZero() {
			jumps = append(jumps, *s)
		}
	}
	if len(jumps) == 0 {
		return nil, false
	}
	return largest(jumps), len(rises(points)) >= recurring
}

// leastJump is the smallest step that is a jump: a plain one, or much of all that the fee does.
func leastJump(points []point) float64 {
	if s := widest(points); s != nil {
		return min(max(s.size()/4, smallestJump), plainJump)
	}
	return plainJump
}

func sortPoints(points []point) []point {
	points = slices.DeleteFunc(points, func(at point) bool { return !at.priced() && !at.refused() })
	slices.SortStableFunc(points, func(a, b point) int { return a.x.Cmp(&b.x) })
	return slices.CompactFunc(points, func(a, b point) bool { return a.x == b.x })
}
