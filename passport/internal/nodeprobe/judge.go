package nodeprobe

import (
	"math"
	"math/big"
)

// findings compare transactions with the bare call.
type findings struct {
	gapBps int
	gapAt  trial
	// blocked is a purchase that could not be sold back.
	blocked *trial
	// roundTrip is true if some purchase was sold back.
	roundTrip bool
	// unfinished is true if a swap that the bare call made was not tried again.
	unfinished bool
}

func (f findings) bad() bool { return f.gapBps > 0 || f.blocked != nil }

// judge takes runs whose samples line up with the bare ones.
func judge(bare []sample, runs ...*run) findings {
	var found findings
	for _, r := range runs {
		for i, s := range r.samples {
			found.roundTrip = found.roundTrip || s.bought() && s.soldBack()
			if !bare[i].bought() {
				continue
			}
			if s.There.Status == skipped || s.bought() && s.Back.Status == skipped {
				found.unfinished = true
			} else if gap := gapBps(bare[i], s); gap > found.gapBps {
				found.gapBps, found.gapAt = gap, s.trial
			}
		}
		if blocked := sellBlock(r.samples); blocked != nil {
			found.blocked = blocked
		}
	}
	return found
}

// gapBps also compares the way back, since a hook may turn only on those who have bought.
func gapBps(bare, paid sample) int {
	gap := shortfallBps(bare.There.Received, paid.There.Received)
	if gap == 0 && bare.soldBack() && paid.soldBack() {
		return shortfallBps(bare.Back.Received, paid.Back.Received)
	}
	return gap
}

func shortfallBps(promised, got *big.Int) int {
	return toBps(1 - toFloat(got)/toFloat(promised))
}

func toBps(fraction float64) int { return int(math.Round(1e4 * min(max(fraction, 0), 1))) }

// sellBlock returns a purchase that could not be sold back. Failures below the
// smallest size that could are taken for a minimum trade, and forgiven.
func sellBlock(samples []sample) *trial {
	for _, s := range samples {
		if s.bought() && s.Back.Status != skipped && !s.soldBack() && !belowMinimum(s, samples) {
			return &s.trial
		}
	}
	return nil
}

func belowMinimum(failed sample, samples []sample) bool {
	larger := false
	for _, s := range samples {
		if s.ZeroForOne != failed.ZeroForOne || !s.bought() || !s.soldBack() {
			continue
		}
		if s.Amount.Cmp(failed.Amount) < 0 {
			return false
		}
		larger = true
	}
	return larger
}
