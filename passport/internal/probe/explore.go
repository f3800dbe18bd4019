package probe

import (
	"cmp"
	"context"
	"slices"

	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	// These bound a pool's CPU, as gas: a plain swap is about 200,000. Sizes have a
	// bound of their own, since a hook's price maths can branch on them without end.
	// Running out there is no doubt, because a quote shows what its own size costs.
	maxWork, maxSizeWork, maxBlindWork = 2e9, 1.5e8, 3.5e8
	// maxSizePicks keeps one kind of swap from using up the sizes' bound.
	maxSizePicks = 64
	// maxRevisits is how many levels of an honest fee are explored from.
	maxRevisits = 3
	// stepWork is what one step of a model costs, as gas.
	stepWork = 4
	// Swaps at random that should meet a cheat blindMeetings times miss it once in 1,000. blindTrials do so for 1 in 100.
	blindMeetings, blindTrials = 7, 700
	// fewTrials may all miss a second lottery behind a first, so they are traced.
	fewTrials = 100
)

// lead is a sample to explore from, because the hook looked at an input in a new place.
type lead struct {
	*sample
	inputs taint.Inputs
	// first is set for the ordinary trade of each kind.
	first bool
	// via is the dimension that led here, and odds the chance of getting here.
	via  string
	odds float64
}

// explored is a place in the hook's code, as one kind of swap reaches it.
type explored struct {
	site              taint.Site
	side              int
	exactOutput, exit bool
}

// follow queues a sample if its trace shows anything new.
func (p *prober) follow(l lead) {
	if l.trace == nil {
		return
	}
	note := func(site taint.Site, inputs taint.Inputs) {
		key := explored{site, l.side, l.exactOutput, l.ownAfter}
		l.inputs |= inputs &^ p.explored[key]
		p.explored[key] |= inputs
	}
	note(taint.Site{}, l.trace.Lost)
	for _, signal := range l.trace.Signals {
		note(signal.Site, signal.Inputs)
	}
	if l.first || l.inputs != 0 {
		lasting := *l.sample // whoever holds the sample may drop its trace
		l.sample = &lasting
		p.queue = append(p.queue, l)
	}
}

// revisited is a dimension, as one kind of swap came to it by way of another.
type revisited struct {
	name, via         string
	side              int
	exactOutput, exit bool
}

// revisit queues the points at which an honest dimension costs more, for all their other
// inputs. A lottery that was drawn earlier on the way may take its prize only there.
func (p *prober) revisit(ctx context.Context, l lead, d *dimension, points []point) error {
	points = slices.DeleteFunc(slices.Clone(points), func(at point) bool { return !at.precise() && !at.refused() || gap(l.sample, at.sample) <= 0 })
	key := revisited{d.name, l.via, l.side, l.exactOutput, l.ownAfter}
	if len(points) == 0 || l.quoter || l.paired() || p.revisited[key] {
		return nil
	}
	p.revisited[key] = true
	levels := slices.CompactFunc(points, func(a, b point) bool { return gap(a.sample, b.sample) == 0 })
	if len(levels) > maxRevisits {
		levels = append(levels[:maxRevisits-1], levels[len(levels)-1])
	}
	for _, at := range levels {
		s, err := p.try(ctx, at.trial)
		if err != nil || s.trace == nil {
			return err
		}
		// A quote shows what its own size costs, so sizes are not scanned again.
		inputs := s.trace.Inputs() &^ (d.inputs | sizeInputs)
		if s.refused() { // a quota may spare the quoter, and a large trade may need more gas
			inputs &^= map[bool]taint.Inputs{true: taint.Gas, false: watching}[l.via == inputOrigin || l.via == inputSender]
		}
		p.queue = append(p.queue, lead{sample: s, inputs: inputs, via: cmp.Or(l.via, d.name), odds: l.odds})
	}
	return nil
}

// explore varies each input that a lead has, and follows what that uncovers.
func (p *prober) explore(ctx context.Context) error {
	for len(p.queue) > 0 && p.work < maxWork {
		l := p.queue[0]
		p.queue[0], p.queue = lead{}, p.queue[1:]
		for i := range dimensions {
			if d := &dimensions[i]; l.inputs.Has(d.inputs) && !p.found(d.name) {
				if err := p.varyWithin(ctx, l, d); err != nil {
					return err
				}
			}
		}
		if err := p.compareWithQuote(ctx, l); err != nil {
			return err
		}
		if err := p.count(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

func (p *prober) varyWithin(ctx context.Context, l lead, d *dimension) error {
	if d.name != inputSize {
		return p.vary(ctx, l, d)
	}
	if p.sizeWork >= maxSizeWork || !l.first && l.trace.Full() { // a loop that grows with the size
		return nil
	}
	before := p.work
	err := p.vary(ctx, l, d)
	p.work, p.sizeWork = before, p.sizeWork+p.work-before
	return err
}
