package earnings

import "slices"

// Hour is what remains of a pool's swaps when they have aged out.
type Hour struct {
	// From and To are Unix times. To is the next hour's.
	From, To int64
	// Blind swaps logged 0 and 0.
	Swaps, Blind int64
	// Paid is the part of Volume that traders paid in, and Fees the part of that which was the logged fee.
	Volume, Paid, Fees Amounts
	// Earlier was worked out for the same swaps, perhaps while they were kept.
	Earlier Sum
	// HelpersPay is true if the hook takes from its helpers' swaps too.
	HelpersPay bool
}

// OfHour returns the earnings of an hour without its swaps. The audited ones count
// as ever, and the rest of each direction as one swap.
func (p *Pool) OfHour(h Hour) (sum Sum) {
	rest := [2]Amounts{{h.Volume[0] - h.Paid[0], h.Paid[1]}, {h.Paid[0], h.Volume[1] - h.Paid[1]}}
	var trades [2][]Sample
	for _, s := range p.samples {
		if i := side(s.ZeroForOne); s.replayed() && h.From <= s.Time && s.Time < h.To {
			sum.Add(p.replayed(s, s.leg()))
			if rest[i] = rest[i].minus(s.leg()); s.telling() {
				trades[i] = append(trades[i], s)
			}
		}
	}
	if sum.AuditedSwaps > 0 && sum.AuditedSwaps == h.Earlier.AuditedSwaps && h.Earlier.UnknownSwaps == 0 {
		return h.Earlier // nothing is new, and that was worked out swap by swap
	}
	sum.FilledSwaps = min(sum.FilledSwaps, h.Blind)
	blind := h.Blind - sum.FilledSwaps
	unaudited := h.Swaps - sum.AuditedSwaps - blind
	if CanTake(p.hook) {
		sum.UnknownSwaps += blind
	}
	if unaudited <= 0 {
		return sum
	}

	ownShare := 0.0
	if all := rest[0].plus(rest[1]); h.Earlier.OwnSwaps > sum.OwnSwaps && all[0] > 0 {
		ownShare = min(max((h.Earlier.Own[0]-sum.Own[0])/all[0], 0), 1)
		sum.OwnSwaps, sum.Own = h.Earlier.OwnSwaps, h.Earlier.Own
	}
	if slices.ContainsFunc(p.rates[:], func(r rate) bool { return len(r.curve) == 0 }) {
		sum.UnknownSwaps += unaudited
		return sum
	}
	for i, leg := range rest {
		paid := 1 - i
		if min(leg[0], leg[1]) <= 0 || h.Paid[paid] == 0 {
			continue
		}
		ratio := p.rates[i].of(Swap{Place: Place{Time: (h.From + h.To) / 2}, Fee: 1e6 * h.Fees[paid] / h.Paid[paid]})
		if r := p.rates[i]; len(trades[i]) > 0 && len(r.curve) > 1 && !r.perFee {
			ratio = meanRatio(trades[i])
		}
		if h.HelpersPay {
			sum.OwnTake = sum.OwnTake.plus(leg.times(ratio * ownShare))
		} else {
			ratio *= 1 - ownShare
		}
		sum.Take = sum.Take.plus(leg.times(ratio))
	}
	return sum
}
