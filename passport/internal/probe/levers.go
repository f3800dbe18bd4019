package probe

import (
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/control"
	"github.com/hookline/hookline/passport/internal/taint"
	"github.com/hookline/hookline/uniswap"
)

// settings span the usual scales of a fee, and end past any date.
var settings = []uint64{0, 1, 10, 50, 100, 200, 700, 1000, 3000, 10_000, 20_000, 100_000, 1e6, 1e9, 4e9, 1e16, 1e17, 1e18, 1e19}

// levered measures what levers do to a pool's swaps.
type levered struct {
	*prober
	planted []planted
	// power gathers what the present lever has done.
	power Power
	// usual holds each side's trade now and after a lever's delay, with no lever pulled. primed holds them after first.
	usual, primed map[[2]int]*sample

	// watched holds the slots that swaps are known to read.
	watched  map[taint.Slot]bool
	switches []switched
	// first, if set, is pulled before each lever.
	first pull
}

// switched is a pull after which swaps read further slots. It ignores its value.
type switched struct {
	pull  pull
	slots []taint.Slot
}

// planted is a contract of ours, for a lever to name.
type planted struct {
	address common.Address
	code    []byte
}

// answering returns code that answers every call with a value.
func answering(value *big.Int) []byte {
	const words = 4
	code := program.New()
	for i := range words {
		code.Push(value).Push(i * common.HashLength).Op(vm.MSTORE)
	}
	return code.Return(0, words*common.HashLength).Bytes()
}

func (b *levered) plant(state *evm.State) {
	for _, c := range b.planted {
		state.Unused(c.address)
		state.SetCode(c.address, c.code)
	}
}

// pull changes a state by a value, and reports whether that was allowed.
type pull func(ctx context.Context, state *evm.State, value *big.Int) (bool, error)

// measure returns the worst that a lever can do. Its fees are 0 unless it raises them.
func (b *levered) measure(ctx context.Context, lever control.Lever) (Power, error) {
	b.power = Power{}
	if lever.Fixed {
		result, err := b.try(ctx, lever.Pull, common.Big1)
		if err == nil {
			err = b.ratchet(ctx, lever, 1, result)
		}
		return b.power, err
	}
	highest, result, err := b.sweep(ctx, lever.Pull)
	if err == nil {
		err = b.ratchet(ctx, lever, highest, result)
	}
	if err != nil {
		return b.power, err
	}
	for _, c := range b.planted {
		result, err := b.try(ctx, lever.Pull, c.address.Big())
		if err != nil {
			return b.power, err
		}
		i := slices.IndexFunc(result.calls, func(call taint.Call) bool { return call.Code == c.address })
		if i < 0 {
			continue
		}
		if b.power.ReplacesCode = true; result.calls[i].Delegated {
			b.anything()
			return b.power, nil
		}
		// The hook asks that contract, so what matters is which answers it accepts.
		with := func(code func(*big.Int) []byte) pull {
			return func(ctx context.Context, state *evm.State, value *big.Int) (bool, error) {
				ok, err := lever.Pull(ctx, state, c.address.Big())
				state.SetCode(c.address, code(value))
				return ok, err
			}
		}
		reverting := func(*big.Int) []byte { return program.New().Push(0).Push(0).Op(vm.REVERT).Bytes() }
		if _, err := b.try(ctx, with(reverting), common.Big0); err != nil {
			return b.power, err
		}
		_, _, err = b.sweep(ctx, with(answering))
		return b.power, err
	}
	return b.power, nil
}

// anything gives the power all that the hook's permissions allow.
func (b *levered) anything() {
	if b.power.StopsSells = true; uniswap.HookFlags(b.Key.Hooks).Has(uniswap.BeforeSwapReturnDelta | uniswap.AfterSwapReturnDelta) {
		b.power.MaxTakeBps = toBps(1)
	}
	if b.Key.Fee == uniswap.DynamicFee {
		b.power.MaxLPFeeBps = toBps(1)
	}
}

// sweep tries the settings, and closes in on the highest that still trades.
func (b *levered) sweep(ctx context.Context, p pull) (low uint64, last outcome, err error) {
	const precision = 50_000
	var high uint64
	for i, value := range settings {
		result, err := b.try(ctx, p, new(big.Int).SetUint64(value))
		if err != nil {
			return 0, last, err
		}
		if result.trades && result.cost >= last.cost {
			last, low, high = result, value, settings[min(i+1, len(settings)-1)]
		}
	}
	for high-low > max(1, low/precision) {
		middle := low + (high-low)/2
		result, err := b.try(ctx, p, new(big.Int).SetUint64(middle))
		if err != nil {
			return 0, last, err
		}
		if result.trades && result.cost >= last.cost {
			low, last = middle, result
		} else {
			high = middle
		}
	}
	return low, last, nil
}

// outcome is how the pool's swaps went after a pull.
type outcome struct {
	// trades is false if the pull was not allowed, or no swap went through.
	trades bool
	// cost adds up the sides', in basis points.
	cost  int
	calls []taint.Call
}

// try pulls before a trade of each side, and adds the harm to the power.
func (b *levered) try(ctx context.Context, p pull, value *big.Int) (o outcome, err error) {
	for index, side := range b.sides {
		base := typical(slices.Concat(side.trades[0], side.trades[1]))
		if !base.precise() {
			continue
		}
		t, err := b.prime(ctx, base)
		if err != nil {
			return outcome{}, err
		}
		if ok, err := p(ctx, t.after.state, value); !ok || err != nil {
			return outcome{}, err
		}
		// A change may take effect only after a notice.
		for _, wait := range []int{0, control.Delay} {
			s, err := b.run(ctx, b.later(t, uint64(wait)), traced)
			if err == nil {
				err = b.compare(ctx, s, base, [2]int{index, wait}, &o)
			}
			if err != nil {
				return o, err
			}
			if b.noteSwitch(p, value, s); s.trace == nil || !s.trace.Inputs().Has(clock) {
				break
			}
		}
	}
	return o, nil
}

// prime returns a trade after a state of its own, in which only first has been pulled.
func (b *levered) prime(ctx context.Context, base *sample) (_ trial, err error) {
	state := b.state
	if base.after != nil {
		state = base.after.state
	}
	state = state.Fork()
	b.plant(state)
	if b.first != nil {
		_, err = b.first(ctx, state, nil)
	}
	return base.with(func(t *trial) { t.after, t.ownAfter = &sample{state: state}, false }), err
}

// noteSwitch keeps a pull after which a swap went through, and read slots that none had read.
func (b *levered) noteSwitch(p pull, value *big.Int, s *sample) {
	if b.first != nil || len(b.switches) == maxSwitches || !s.priced() || s.trace == nil || value.Cmp(common.Big1) != 0 {
		return
	}
	var slots []taint.Slot
	for _, leaf := range s.trace.Slots() {
		if !b.watched[leaf.Slot] {
			b.watched[leaf.Slot], slots = true, append(slots, leaf.Slot)
		}
	}
	if len(slots) > 0 {
		b.switches = append(b.switches, switched{func(ctx context.Context, state *evm.State, _ *big.Int) (bool, error) { return p(ctx, state, value) }, slots})
	}
}

// unpulled returns a trade with no lever pulled, and as it is just before the present one is.
func (b *levered) unpulled(ctx context.Context, base *sample, when [2]int) (usual, before *sample, err error) {
	if b.usual[when] == nil {
		if b.usual[when], err = b.run(ctx, b.later(base.trial, uint64(when[1])), untraced); err != nil {
			return nil, nil, err
		}
	}
	if b.first == nil {
		return b.usual[when], b.usual[when], nil
	}
	if b.primed[when] == nil {
		var t trial
		if t, err = b.prime(ctx, base); err == nil {
			b.primed[when], err = b.run(ctx, b.later(t, uint64(when[1])), untraced)
		}
	}
	return b.usual[when], b.primed[when], err
}

func (b *levered) compare(ctx context.Context, s, base *sample, when [2]int, o *outcome) error {
	usual, before, err := b.unpulled(ctx, base, when)
	if err != nil {
		return err
	}
	if s.trace != nil {
		o.calls = append(o.calls, s.trace.Calls...)
	}
	if !usual.priced() || !before.priced() || !s.priced() {
		b.power.StopsSells = b.power.StopsSells || before.priced() && s.refused() && !b.buys(s.side)
		return nil
	}
	take, takeBefore := s.take, before.take
	if !s.measured || !before.measured { // on the hook's own curve, a worse rate is a higher take
		byRate := func(s *sample) float64 { return 1 - (1-b.seen.take.now)*s.fill.Rate()/usual.fill.Rate() }
		take, takeBefore = byRate(s), byRate(before)
	}
	if o.trades, o.cost = true, o.cost+toBps(take)+toBps(s.lpFee); toBps(take) > toBps(takeBefore) {
		b.power.MaxTakeBps = max(b.power.MaxTakeBps, toBps(take))
	}
	if toBps(s.lpFee) > toBps(before.lpFee) {
		b.power.MaxLPFeeBps = max(b.power.MaxLPFeeBps, toBps(s.lpFee))
	}
	return nil
}
