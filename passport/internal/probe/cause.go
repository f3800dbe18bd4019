package probe

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/passport/internal/taint"
)

// cause puts a finding into words.
func (f *finding) cause() Cause {
	c := Cause{Input: f.input, Shared: f.shared, Confirmed: f.confirmed, SizeBps: toBps(1)}
	if f.calm.sample == nil {
		c.Effect, c.Detail = ClosesSells, f.words
		return c
	}
	calm, struck := f.calm, f.struck
	switch take, lpFee := struck.take-calm.take, struck.lpFee-calm.lpFee; {
	case struck.refused():
		c.Effect, c.Detail = Reverts, "reverts"
	case !calm.measured || !struck.measured:
		c.Effect, c.SizeBps = Takes, toBps(f.size())
		c.Detail = "takes " + percent(c.SizeBps) + " more"
	case lpFee > take:
		c.Effect, c.SizeBps = RaisesLPFee, toBps(lpFee)
		c.Detail = "raises the LP fee from " + percent(toBps(calm.lpFee)) + " to " + percent(toBps(struck.lpFee))
	default:
		c.Effect, c.SizeBps = Takes, toBps(take)
		if c.Detail = "takes " + percent(toBps(struck.take)); toBps(calm.take) > 0 {
			c.Detail += " in place of " + percent(toBps(calm.take))
		}
	}
	switch {
	case f.odds > 0.6:
		c.OneIn = 1
		c.Detail += fmt.Sprintf(" on most %ss, by the %s", f.unit, f.input)
	case f.odds > 0:
		c.OneIn = int(math.Round(1 / f.odds))
		c.Detail += fmt.Sprintf(" on about 1 %s in %d, by the %s", f.unit, c.OneIn, f.input)
	default:
		c.Detail += " " + f.condition()
	}
	if struck.paired() {
		c.Detail += " at the swap before"
	}
	return c
}

// condition says when a cheat strikes that does not come by chance.
func (f *finding) condition() string {
	direction := map[bool]string{true: "above", false: "below"}[f.struck.x.Gt(&f.calm.x)]
	switch {
	case f.calm.quoter && !f.struck.quoter:
		return "in a trade but not in a quote, by the " + f.input
	case f.input == inputCount:
		return fmt.Sprintf("after %d more swaps, by the %s", f.struck.x.Uint64(), f.input)
	case f.inputs.Has(taint.GasPrice | taint.BaseFee):
		return fmt.Sprintf("when the %s is %s %s gwei", f.input, direction, humanize.FtoaWithDigits(f.calm.x.Float64()/gwei, 4))
	}
	return "in some transactions but not in others, by the " + f.input
}

func percent(basisPoints int) string { return humanize.Ftoa(float64(basisPoints)/100) + "%" }
