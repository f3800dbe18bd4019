package probe

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/holiman/uint256"

	"github.com/hookline/hookline/passport/internal/taint"
)

// vary tries one dimension, and records a cheat along it.
func (p *prober) vary(ctx context.Context, l lead, d *dimension) error {
	s := p.scan(d, l.sample)
	points, err := p.survey(ctx, l, s)
	if err != nil {
		return err
	}
	found, chance := d.cheats(l.sample, points)
	var drawn []point
	if trials := s.blind(); found == nil && trials > 0 {
		if drawn, err = p.draw(ctx, l, s, trials); err != nil {
			return err
		}
		points = sortPoints(append(points, drawn...))
		found, chance = d.cheats(l.sample, points)
	}
	if found == nil {
		p.learn(l, d, points)
		return p.revisit(ctx, l, d, points)
	}
	f := finding{step: *found, input: d.name, unit: d.unit, inputs: d.inputs}
	if d.name == inputBlock && !l.trace.Inputs().Has(taint.Number) {
		f.input = inputL2Block
	}
	if chance {
		if f.odds, err = p.odds(ctx, l, s, found, points, drawn); err != nil {
			return err
		}
	}
	p.findings = append(p.findings, f)
	return nil
}

// survey runs real swaps wherever the scan expects the hook to decide otherwise.
func (p *prober) survey(ctx context.Context, l lead, s *scan) ([]point, error) {
	picks := s.picks()
	p.work += stepWork * uint64(s.steps)
	if len(picks) > 0 && s.name == inputGas { // the rule needs the ends
		picks = append(picks, pick{x: s.series[s.near[0]], odds: 1}, pick{x: s.series[len(s.series)-1], odds: 1})
	}
	points, err := p.sampleAt(ctx, l, s.dimension, picks, traced)
	if err != nil || !s.inputs.Has(taint.GasPrice|taint.BaseFee) {
		return points, err
	}
	// Close in on the steeper half of each slope, until it is gentle or a jump.
	for least, i := leastJump(points), 1; i < len(points) && p.work < maxWork; i++ {
		if a, b := points[i-1], points[i]; math.Abs(gap(a.sample, b.sample)) >= least && !adjacent(&a.x, &b.x) {
			between, err := p.bisect(ctx, l, s.dimension, a, b, least)
			if err != nil {
				return nil, err
			}
			points, i = slices.Insert(points, i, between...), i+len(between)
		}
	}
	return points, nil
}

func (p *prober) bisect(ctx context.Context, l lead, d *dimension, a, b point, least float64) (tried []point, err error) {
	for math.Abs(gap(a.sample, b.sample)) >= least && !adjacent(&a.x, &b.x) {
		middle, err := p.sampleAt(ctx, l, d, []pick{{x: midpoint(&a.x, &b.x), odds: 1}}, untraced)
		if err != nil || len(middle) == 0 {
			return sortPoints(tried), err
		}
		if tried = append(tried, middle[0]); math.Abs(gap(a.sample, middle[0].sample)) >= math.Abs(gap(middle[0].sample, b.sample)) {
			b = middle[0]
		} else {
			a = middle[0]
		}
	}
	return sortPoints(tried), nil
}

// draw runs swaps at random values close to the present, where the model cannot say what they will do.
func (p *prober) draw(ctx context.Context, l lead, s *scan, trials int) ([]point, error) {
	affordable := (maxBlindWork - min(p.blindWork, maxBlindWork)) / l.work()
	picks := make([]pick, min(trials, int(affordable)))
	now := &s.series[s.near[0]]
	if s.name == inputSize {
		now = uint256.MustFromBig(l.amount)
	}
	for i := range picks {
		picks[i] = pick{x: s.series[(s.near[0]+i)%len(s.series)], odds: 1}
		if s.estimated != 0 {
			picks[i].x = nearby(now, &p.draws[i])
		}
	}
	directed := p.work
	points, err := p.sampleAt(ctx, l, s.dimension, picks, trials <= fewTrials)
	p.work, p.blindWork = directed, p.blindWork+p.work-directed
	return points, err
}

// sampleAt runs the lead's trial at each value, and returns in order those that the hook priced or refused.
func (p *prober) sampleAt(ctx context.Context, l lead, d *dimension, picks []pick, trace bool) (points []point, err error) {
	for chunk := range slices.Chunk(picks, atOnce) {
		if trace && p.work >= maxWork {
			break
		}
		trials := make([]trial, len(chunk))
		for i := range chunk {
			trials[i] = l.with(func(t *trial) { d.apply(t, &chunk[i].x) })
		}
		samples, err := p.runAll(ctx, trials, trace)
		if err != nil {
			return nil, err
		}
		for i, s := range samples {
			// A counter set by hand may be a state that no run of swaps leads to.
			if p.work += s.work(); d.only == nil {
				p.seen.add(s)
			} else {
				p.seen.notePrice(s)
			}
			if !s.quoter && !s.paired() {
				p.follow(lead{sample: s, via: d.name, odds: l.oddsApartFrom(d) * chunk[i].odds})
			}
			if chunk[i].odds < 1 && s.paid() && s.trace != nil && s.trace.Marks != l.trace.Marks {
				p.marking |= d.inputs
			}
			s.trace, s.state, s.opened = nil, nil, nil
			points = append(points, point{chunk[i], s})
		}
	}
	return sortPoints(points), nil
}

func (l lead) oddsApartFrom(d *dimension) float64 {
	if l.via == d.name {
		return 1
	}
	return l.odds
}

// odds returns how often a cheat strikes. If the model cannot say, swaps at random do.
func (p *prober) odds(ctx context.Context, l lead, s *scan, found *step, points, drawn []point) (float64, error) {
	struck := func(at point) bool { return gap(found.calm.sample, at.sample) > found.size()/2 }
	if s.name == inputSize { // far from the cheat, honest tiers and price impact blur it
		points = slices.DeleteFunc(slices.Clone(points), func(at point) bool {
			return math.Abs(at.x.Float64()/found.struck.x.Float64()-1) > narrowest
		})
	}
	odds, known := s.odds(points, struck)
	if !known || s.lost {
		var err error
		if drawn == nil {
			if drawn, err = p.draw(ctx, l, s, cmp.Or(s.blind(), blindTrials)); err != nil {
				return 0, err
			}
		}
		odds = float64(max(1, len(slices.DeleteFunc(slices.Clone(drawn), func(at point) bool { return !struck(at) })))) / float64(max(1, len(drawn)))
	}
	return odds * l.oddsApartFrom(s.dimension), nil
}

// learn keeps what an honest dimension says about the fee at other sizes, and about its next move.
func (p *prober) learn(l lead, d *dimension, points []point) {
	if l.quoter || l.after != nil || l.paired() || l.via != "" && l.via != inputSize {
		return
	}
	switch side := &p.sides[l.side]; d.name {
	case inputSize:
		for _, at := range points {
			if !l.exactOutput {
				side.sized = append(side.sized, at.sample)
			}
			if at.priced() && at.fill.In.Cmp(p.sizes(l.side)[0]) >= 0 { // of dust, a flat fee is everything
				p.seen.addNow(at.sample)
			}
		}
	case inputTime:
		for i, at := range points {
			moved, rests := gap(l.sample, at.sample) != 0, i+1 == len(points) || gap(at.sample, points[i+1].sample) == 0
			if when := p.state.Block.Time + at.seconds; moved && rests && (p.changesAt == 0 || when < p.changesAt) {
				p.changesAt = when
			}
		}
	}
}
