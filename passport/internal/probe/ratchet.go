package probe

import (
	"context"
	"math/big"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/control"
)

// maxPulls is how many times in a row a lever is pulled.
const maxPulls = 256

// ratchet pulls a lever again and again for as long as that raises the cost, since a bound
// on each change is no bound on the fee. once is the outcome of one pull with the value.
func (b *levered) ratchet(ctx context.Context, lever control.Lever, value uint64, once outcome) error {
	if !once.trades || b.power.MaxTakeBps+b.power.MaxLPFeeBps == 0 {
		return nil
	}
	// The swap is made before the dates of the later pulls, which may be why it reverts.
	defer func(stops bool) { b.power.StopsSells = stops }(b.power.StopsSells)
	for pulls, last := 2, once; pulls <= maxPulls; pulls *= 2 {
		result, err := b.try(ctx, repeated(lever, pulls), new(big.Int).SetUint64(value))
		if err != nil || !result.trades || result.cost <= last.cost {
			return err
		}
		last = result
	}
	return nil
}

// repeated pulls so many times, a Delay apart. Each time it raises the value by the first, or by as much as is allowed.
func repeated(lever control.Lever, pulls int) pull {
	return func(ctx context.Context, state *evm.State, first *big.Int) (bool, error) {
		defer func(now evm.Block) { state.Block = now }(state.Block)
		value, stride := first.Uint64(), uint64(0)
		refused := func(step uint64) (bool, error) {
			ok, err := lever.Pull(ctx, state.Fork(), new(big.Int).SetUint64(value+step))
			return !ok, err
		}
		for n := range pulls {
			ok, err := lever.Pull(ctx, state, new(big.Int).SetUint64(value))
			if !ok || err != nil {
				return n > 0, err
			}
			control.Wait(state)
			if n == 0 && !lever.Fixed {
				stride = min(value, ^value/maxPulls)
			}
			if tooFar, err := refused(stride); err != nil {
				return false, err
			} else if tooFar && stride > 0 {
				if stride, err = least(0, stride, refused); err != nil {
					return false, err
				}
				stride--
			}
			value += stride
		}
		return true, nil
	}
}
