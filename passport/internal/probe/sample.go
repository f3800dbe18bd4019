package probe

import (
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	bps = 1e-4
	// leastGap is the smallest difference in cost that counts.
	leastGap = 0.9 * bps
	// atOnce is how many trials of a pool run together, and so share their requests for state.
	atOnce = 12
	// overhead stands for the work around a swap, as gas.
	overhead = 50_000
	// maxSlots bounds what is kept of a hook that reads a new slot in every trial.
	maxSlots = 128
)

// sample is a trial and what came of it.
type sample struct {
	trial
	fill swap.Fill
	// state is as the swap left it. trace is nil if it was not traced.
	state *evm.State
	trace *taint.Trace
	// opened is what came of the opener. The trace covers both swaps.
	opened *sample

	// take is known if measured is set, which it is not for a hook's own curve.
	take, lpFee float64
	measured    bool
	// noise is how far rounding may have moved the take.
	noise float64
}

func (s *sample) measure(protocolFee uint32) {
	if f := s.fill; f.Priced() {
		s.take, s.measured = f.Take()
		s.lpFee = f.LPFee(protocolFee)
		s.noise = 2 / max(1, min(swap.Float(f.In), max(swap.Float(f.Out), swap.Float(f.PoolOut))))
		if f.PoolIn.Sign() == 0 && s.measured {
			s.noise = 2 / swap.Float(f.In)
		}
	}
}

func (s *sample) priced() bool  { return s != nil && s.fill.Priced() }
func (s *sample) paid() bool    { return s != nil && s.fill.Fault == swap.NoFault }
func (s *sample) refused() bool { return s != nil && s.fill.Fault == swap.HookFault }

// precise reports whether the amounts are large enough to give the take within a fifth of a basis point.
func (s *sample) precise() bool { return s.priced() && s.noise <= bps/5 }

// gap returns how much more the trader lost in one sample than in another: 1 if only
// that one was refused. It is 0 if they cannot be compared, or differ only by rounding.
func gap(from, to *sample) float64 {
	var diff float64
	switch {
	case from.priced() && to.refused():
		diff = 1 - from.cost()
	case from.refused() && to.priced():
		diff = to.cost() - 1
	case !from.priced() || !to.priced():
	case from.measured && to.measured:
		diff = to.cost() - from.cost()
	default: // on a hook's own curve, only the rates tell
		a, b := from.fill.Rate(), to.fill.Rate()
		diff = (a - b) / max(a, b)
	}
	if !(math.Abs(diff) >= leastGap+from.noise+to.noise) {
		return 0
	}
	return diff
}

// cost is the share that the take and the LP fee come to.
func (s *sample) cost() float64 { return 1 - (1-s.take)*(1-s.lpFee) }

func toBps(fraction float64) int { return int(math.Round(min(max(fraction, 0), 1) / bps)) }

// try runs a trial with a trace, and notes what it shows.
func (p *prober) try(ctx context.Context, t trial) (*sample, error) {
	s, err := p.run(ctx, t, traced)
	if err == nil {
		p.work += s.work()
		p.seen.add(s)
	}
	return s, err
}

func (s *sample) work() uint64 {
	if s.paired() {
		return 2 * (overhead + s.fill.Result.GasUsed)
	}
	return overhead + s.fill.Result.GasUsed
}

// runAll runs trials side by side.
func (p *prober) runAll(ctx context.Context, trials []trial, trace bool) ([]*sample, error) {
	samples := make([]*sample, len(trials))
	group, ctx := errgroup.WithContext(ctx)
	for i, t := range trials {
		group.Go(func() (err error) {
			samples[i], err = p.run(ctx, t, trace)
			return err
		})
	}
	return samples, group.Wait()
}
