package nodeprobe

import (
	"context"
	"math"
	"slices"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/uniswap"
)

// exactUnits is the smallest amount whose rounding stays far below a basis point.
const exactUnits = 100_000

// take measures what the hook kept. For each swap it has the PoolManager move
// the same pool to the same price with the hook left out, which gives the rate
// of the pool's own maths. The take is how far the trader's rate fell short.
func (p *poolProbe) take(ctx context.Context, runs []*run) (takeBps, dynamicFeeBps *int, err error) {
	reference := p.referenceRun()
	var swaps []sample
	for _, r := range runs {
		for _, s := range r.samples {
			if !s.filled() {
				continue
			}
			swaps = append(swaps, s)
			if p.moved(s) && !slices.ContainsFunc(reference.trials, s.endsAt) {
				reference.trials = append(reference.trials, trial{ZeroForOne: s.ZeroForOne, Amount: maxAmount, Limit: s.Price})
			}
		}
	}
	if len(reference.trials) > 0 {
		if err := p.send(ctx, reference); err != nil {
			return nil, nil, err
		}
	}
	for _, s := range swaps {
		var take, fee *int
		if i := slices.IndexFunc(reference.trials, s.endsAt); i < 0 {
			take = roundTripTake(s, 0)
		} else if pool := reference.samples[i]; pool.There.Status == done {
			take, fee = takeAgainst(pool, s, p.key.Fee)
		}
		takeBps, dynamicFeeBps = larger(takeBps, take), larger(dynamicFeeBps, fee)
	}
	return takeBps, dynamicFeeBps, nil
}

// referenceRun swaps from the hook's own address, for which the PoolManager skips the hook.
func (p *poolProbe) referenceRun() *run {
	return &run{setting: setting{mode: modeReference, env: evm.Env{At: p.key.Hooks}}}
}

// moved reports whether the swap moved the pool's price in its own direction.
func (p *poolProbe) moved(s sample) bool {
	order := s.Price.Cmp(p.price)
	return order != 0 && (order < 0) == s.ZeroForOne
}

func (s sample) endsAt(t trial) bool {
	return t.ZeroForOne == s.ZeroForOne && t.Limit.Cmp(s.Price) == 0
}

// takeAgainst compares a hooked swap with the pool's own swap to the same price.
func takeAgainst(pool, hooked sample, fee uint32) (takeBps, dynamicFeeBps *int) {
	in, out := toFloat(pool.There.Paid), toFloat(pool.There.Received)
	dynamic := fee == uniswap.DynamicFee
	if in == 0 { // the hook brought the liquidity just in time
		if dynamic {
			fee = 0
		}
		return roundTripTake(hooked, float64(fee)/1e6), nil
	}
	if min(in, out) < exactUnits {
		return nil, nil
	}
	if dynamic {
		// LPs earn fee/(1-fee) of the net input. The reference ran at a fee of one
		// half, where that is 1, so the ratio of the two earnings gives the real fee.
		earned, atHalf := toFloat(hooked.Growth), toFloat(pool.Growth)
		if atHalf == 0 {
			return nil, nil
		}
		rate := earned / (earned + atHalf)
		in, dynamicFeeBps = in/2/(1-rate), new(toBps(rate))
	}
	return new(toBps(1 - toFloat(hooked.There.Received)/out*in/toFloat(hooked.There.Paid))), dynamicFeeBps
}

// roundTripTake serves a hook with a curve of its own, where the pool's maths say
// nothing. Going there and back cancels the price impact and leaves two fees.
func roundTripTake(s sample, lpFee float64) *int {
	if !s.soldBack() || s.Back.Paid.Cmp(s.There.Received) != 0 || lpFee >= 1 ||
		min(toFloat(s.There.Paid), toFloat(s.There.Received)) < exactUnits {
		return nil
	}
	return new(toBps(1 - math.Sqrt(toFloat(s.Back.Received)/toFloat(s.There.Paid))/(1-lpFee)))
}
