package probe

import (
	"slices"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	// turnsTried is how many turns of one signal get a real swap on both sides.
	turnsTried = 8
	// largestTable is how many entries a look-up may have and still be tried in full.
	// One with more is a record for each wallet or block, and says nothing of a new one.
	largestTable = 256
	tableTrials  = 700
	// These bound a scan of sizes, for a hook with heavy price maths of its own.
	maxSizeSteps, maxSizes = 400, 10_000
)

// scan predicts, without running a swap, at which values of a dimension the hook would decide otherwise.
type scan struct {
	*dimension
	base   *sample
	model  *taint.Model
	series []uint256.Int
	// near is the part of the series that the odds are counted over.
	near   [2]int
	tracks []*track
	// steps counts the model's work, and narrowing the part of it that closed in on turns.
	steps, narrowing int
	// lost is set if the dimension may steer the hook in ways that the model does not hold.
	lost bool
}

// track follows one signal along the series. Without a signal it follows the path: the first branch that flips.
type track struct {
	signal *taint.Signal
	states []uint64
	// turns holds each index whose state differs from the one before.
	turns []int
	last  uint256.Int
}

func (p *prober) scan(d *dimension, base *sample) *scan {
	s := &scan{dimension: d, base: base, model: base.trace.Model(d.varies)}
	s.lost = base.trace.Lost.Has(d.inputs) && (!base.trace.Full() || !p.oversized(base.trial))
	if d.name == inputSize && s.model.Steps() > maxSizeSteps {
		s.shorten(p.draws)
	} else if d.name == inputPrice {
		s.model.Shorten(maxSizeSteps)
		s.lost = false // in heavy price maths
	}
	s.series = d.series(p, base, hintsOf(s.model, d.inputs))
	if len(s.model.Signals) == 0 {
		return s
	}
	if stride := len(s.series)/maxSizes + 1; d.name == inputSize && stride > 1 {
		var thinned []uint256.Int
		for chunk := range slices.Chunk(s.series, stride) {
			thinned = append(thinned, chunk[0])
		}
		s.series = thinned
	}
	for i := range s.model.Signals {
		s.tracks = append(s.tracks, &track{signal: &s.model.Signals[i]})
	}
	s.tracks = append(s.tracks, &track{})
	for i := range s.series {
		s.advance(i)
	}
	s.tracks = slices.DeleteFunc(s.tracks, func(t *track) bool { return len(t.turns) == 0 || t.isRecord() })
	s.near = s.densest()
	return s
}

// advance takes every track to an index of the series. The path, which is the last, turns only with another.
func (s *scan) advance(index int) {
	s.set(&s.series[index])
	turned := false
	for _, t := range s.tracks {
		if index == 0 || t.signal == nil && turned || t.signal != nil && s.model.Changed(t.signal) {
			turns := len(t.turns)
			t.add(index, s.state(t))
			turned = turned || len(t.turns) > turns
		} else {
			t.add(index, t.states[len(t.states)-1])
		}
	}
}

// shorten drops the long expressions of a hook's own price maths. A lottery among them
// gives itself away by hashes or digits that change with the least change of size.
func (s *scan) shorten(draws []uint256.Int) {
	const nudges, least = 4, 24
	size := uint256.MustFromBig(s.base.amount)
	for i := range nudges {
		var x uint256.Int
		x.Rsh(size, least).Mod(&draws[i], &x).Add(&x, size).AddUint64(&x, uint64(i))
		s.set(&x)
		s.lost = s.lost || s.model.Scrambled()
	}
	s.model.Shorten(maxSizeSteps)
}

func (s *scan) set(x *uint256.Int) {
	s.steps += len(s.tracks) + s.model.Set(func(l *taint.Leaf) uint256.Int { return s.leaf(&s.base.trial, l, x) })
}

// The states of an amount: it has not moved yet, or it last moved up or down.
const level, rising, falling = 0, 1, 2

// state reads a track's state from the model.
func (s *scan) state(t *track) uint64 {
	switch {
	case t.signal == nil:
		for i := range s.model.Signals {
			if signal := &s.model.Signals[i]; signal.Kind == taint.Branch && !s.followsMarket(signal) && s.model.Flipped(signal) {
				return uint64(i + 1)
			}
		}
	case t.signal.Kind == taint.Lookup:
		return s.model.Value(t.signal).Uint64()
	case t.signal.Kind == taint.Output:
		value, last := s.model.Value(t.signal), t.last
		if len(t.states) > 0 && wobbles(&last, value) {
			return t.states[len(t.states)-1]
		}
		if t.last = *value; len(t.states) == 0 {
			return level
		}
		return [...]uint64{falling, t.states[len(t.states)-1], rising}[value.Cmp(&last)+1]
	case s.model.Flipped(t.signal):
		return 1
	}
	return 0
}

// wobbles reports whether an amount has moved by less than a millionth. A word may hold two signed amounts.
func wobbles(from, to *uint256.Int) bool {
	const millionth, lowHalf = 20, 15
	var change, amount uint256.Int
	change.Sub(to, from).Abs(&change)
	amount.ExtendSign(from, uint256.NewInt(lowHalf)).Abs(&amount)
	return change.BitLen()+millionth < amount.BitLen()
}

// add keeps a single state for a track that has never turned.
func (t *track) add(index int, state uint64) {
	switch {
	case index == 0:
		t.states = []uint64{state}
		return
	case state != t.states[len(t.states)-1]:
		t.turns = append(t.turns, index)
	case len(t.turns) == 0:
		return
	}
	for len(t.states) < index {
		t.states = append(t.states, t.states[0])
	}
	t.states = append(t.states, state)
}

func (t *track) is(kind taint.Kind) bool { return t.signal != nil && t.signal.Kind == kind }

func (t *track) isRecord() bool {
	return t.is(taint.Lookup) && len(slices.Compact(slices.Sorted(slices.Values(t.states)))) > largestTable
}

// densest returns the longest stretch of the series that goes step by step, or all of it.
func (s *scan) densest() (best [2]int) {
	if !s.ordered {
		return [2]int{0, len(s.series)}
	}
	from := 0
	for i := 1; i <= len(s.series); i++ {
		if i == len(s.series) || !adjacent(&s.series[i-1], &s.series[i]) {
			if i-from > best[1]-best[0] {
				best = [2]int{from, i}
			}
			from = i
		}
	}
	return best
}

func adjacent(a, b *uint256.Int) bool { return new(uint256.Int).Sub(b, a).LtUint64(2) }

// recurs reports whether a track turns too often for a threshold or a window.
func (t *track) recurs() bool { return len(t.turns) >= turnsTried/2 }

// share returns how much of the series has a state, close to the present if the track turns there.
func (s *scan) share(t *track, state uint64) float64 {
	states := t.states[s.near[0]:s.near[1]]
	if !slices.Contains(states, state) || !slices.ContainsFunc(states, func(other uint64) bool { return other != state }) {
		states = t.states
	}
	count := 0
	for _, other := range states {
		if other == state {
			count++
		}
	}
	return float64(count) / float64(len(states))
}

// blind returns how many swaps at random it takes to meet the rarest of the decisions that
// jump about with a value which the model can only guess. It still knows how often they do.
func (s *scan) blind() (trials int) {
	if s.lost {
		return blindTrials
	}
	for _, t := range s.tracks {
		if t.signal != nil && t.signal.Inputs.Has(s.estimated) && !t.signal.Rounds() && len(t.turns) >= turnsTried {
			trials = max(trials, blindMeetings*2*len(s.series)/len(t.turns)) // a rare state takes two turns
		}
	}
	return min(trials, blindTrials)
}

// followsMarket reports whether the model has no real idea how a signal moves.
func (s *scan) followsMarket(signal *taint.Signal) bool {
	return signal != nil && signal.Inputs.Has(s.estimated&taint.Market)
}

// odds returns the share of values at which the cheat strikes: from a track that
// tells the struck points from the others, if there is one.
func (s *scan) odds(points []point, struck func(point) bool) (float64, bool) {
	states := make([][]uint64, len(s.tracks))
	for _, at := range points {
		s.set(&at.x)
		for i, t := range s.tracks {
			states[i] = append(states[i], s.state(t))
		}
	}
	for i, t := range slices.Backward(s.tracks) {
		if t.is(taint.Output) || t.signal != nil && t.signal.Inputs.Has(s.estimated) {
			continue
		}
		strikes, consistent := map[uint64]bool{}, true
		for n, at := range points {
			was, known := strikes[states[i][n]]
			strikes[states[i][n]], consistent = struck(at), consistent && (!known || was == struck(at))
		}
		if consistent {
			var odds float64
			for _, state := range slices.Compact(slices.Sorted(slices.Values(states[i]))) {
				if strikes[state] {
					odds += s.share(t, state)
				}
			}
			return odds, odds > 0
		}
	}
	return 0, false
}
