package earnings

import (
	"math"
	"slices"

	"github.com/hookline/hookline/uniswap"
)

// In a smaller leg, rounding to whole units would pass for a take.
const minLeg = 1e5

// rate gives the take of one direction's swaps as a multiple of their legs. An empty curve is unknown.
type rate struct {
	curve curve
	// perFee is true if the curve is in multiples of the logged fee.
	perFee bool
}

// of rounds, so that one more sample of a steady fee changes no figure.
func (r rate) of(s Swap) float64 {
	ratio := r.curve.at(s.Place)
	if r.perFee {
		ratio *= s.Fee
	}
	return math.Round(ratio*1e6) / 1e6
}

func ratesOf(hook uniswap.Flags, samples []Sample) (rates [2]rate) {
	var trades, probes []Sample
	var byDirection [2][]Sample
	erratic := false
	for _, s := range samples {
		erratic = erratic || s.Kind == Worse || s.Kind == Cheats
		if s.Kind == Probe {
			probes = append(probes, s)
		} else if s.telling() {
			trades, byDirection[side(s.ZeroForOne)] = append(trades, s), append(byDirection[side(s.ZeroForOne)], s)
		}
	}
	perFee := followsFee(trades)
	for i := range rates {
		r, same, other := &rates[i], byDirection[i], byDirection[1-i]
		switch {
		case erratic && len(trades) > 0: // one swap says nothing of the next
			r.curve = curve{{value: meanRatio(trades)}}
		case len(trades) == 0 && !CanTake(hook):
			r.curve = curve{{}}
		case erratic: // no probe shows how often real trades are struck
		case perFee:
			r.perFee = true
			for _, s := range trades {
				r.curve = append(r.curve, point{Place: s.Place, value: s.ratio() / s.Fee})
			}
		case len(same)+len(probes) == 0:
			r.curve = curveOf(hook, other, nil)
		default:
			r.curve = curveOf(hook, same, probes)
		}
	}
	return rates
}

// telling reports a trader's swap that shows a rate.
func (s Sample) telling() bool {
	leg := s.leg()
	return (s.Kind == Trade || s.Kind == Worse) && min(leg[0], leg[1]) >= minLeg
}

// meanRatio weighs by size, since a cheat may pick the large swaps.
func meanRatio(trades []Sample) float64 {
	var take, legs float64
	for _, s := range trades {
		take, legs = take+s.ratio()*s.leg()[0], legs+s.leg()[0]
	}
	return take / legs
}

// followsFee reports a take that is a share of a moving LP fee. Each log then tells its own swap's take.
func followsFee(trades []Sample) bool {
	var fees, shares []float64
	for _, s := range trades {
		if s.Fee <= 0 || s.ratio() <= 0 {
			return false
		}
		fees, shares = append(fees, s.Fee), append(shares, s.ratio()/s.Fee)
	}
	if len(trades) < 3 {
		return false
	}
	moved, strayed := slices.Max(fees)/slices.Min(fees), slices.Max(shares)/slices.Min(shares)
	return moved > 1.1 && strayed < min(1.25, math.Sqrt(moved))
}
