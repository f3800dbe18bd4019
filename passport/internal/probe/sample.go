package probe

import (
	"context"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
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

func (s *sample) work() uint64 { return overhead + s.fill.Result.GasUsed }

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

// observations gathers what holds over all samples.
type observations struct {
	take, lpFee span
	swapGas     uint64
	calls       []taint.Call
	slots       []Slot
	// tokenFault is the first sample that a currency spoilt.
	tokenFault *swap.Fill
}

// span is the range of a fee. Its now covers only trades that can be made at this block.
type span struct {
	known               bool
	now, least, most    float64
	costliest, forecast *sample
}

func (r *span) add(fee float64) {
	if !r.known {
		r.known, r.least = true, fee
	}
	r.least, r.most = min(r.least, fee), max(r.most, fee)
}

func (r *span) addNow(fee float64, s *sample) {
	if r.add(fee); r.costliest == nil || fee > r.now {
		r.now, r.costliest = fee, s
	}
}

func (o *observations) add(s *sample) {
	if s.precise() && s.measured {
		o.take.add(s.take)
		o.lpFee.add(s.lpFee)
	}
	if s.trace == nil {
		return
	}
	for _, call := range s.trace.Calls {
		if i := slices.IndexFunc(o.calls, func(c taint.Call) bool { return c.Code == call.Code }); i < 0 {
			o.calls = append(o.calls, call)
		} else {
			o.calls[i].OfPool = o.calls[i].OfPool && call.OfPool
		}
	}
	for _, leaf := range s.trace.Slots() {
		known := slices.ContainsFunc(o.slots, func(s Slot) bool { return s.Account == leaf.Slot.Account && s.Key == leaf.Slot.Key })
		if !known && len(o.slots) < maxSlots {
			o.slots = append(o.slots, *slotOf(leaf))
		}
	}
}

// addNow notes a trade that anybody could make at this block.
func (o *observations) addNow(s *sample) {
	if s.priced() {
		o.swapGas = max(o.swapGas, s.fill.Gas)
	}
	if s.precise() && s.measured {
		o.take.addNow(s.take, s)
		o.lpFee.addNow(s.lpFee, s)
	}
}

func slotOf(leaf *taint.Leaf) *Slot {
	if leaf == nil {
		return nil
	}
	return &Slot{Account: leaf.Slot.Account, Key: leaf.Slot.Key, Value: leaf.Value.Bytes32(), OfPool: leaf.OfPool}
}

// contracts lists the code that ran. Values are read again, since a trial may have seen them after another swap.
func (o *observations) contracts(ctx context.Context, state *evm.State) (contracts []Contract, err error) {
	for i, slot := range o.slots {
		if o.slots[i].Value, err = state.Storage(ctx, slot.Account, slot.Key); err != nil {
			return nil, err
		}
	}
	for _, call := range o.calls {
		code, err := state.Code(ctx, call.Code)
		if err != nil {
			return nil, err
		}
		c := Contract{Address: call.Code, Codehash: crypto.Keccak256Hash(code), Size: len(code), Delegated: call.Delegated, From: slotOf(call.From), OfPool: call.OfPool}
		if c.From != nil {
			if c.From.Value, err = state.Storage(ctx, c.From.Account, c.From.Key); err != nil {
				return nil, err
			}
		}
		if len(code) > 0 && call.Code != (common.Address{}) {
			contracts = append(contracts, c)
		}
	}
	return contracts, nil
}
