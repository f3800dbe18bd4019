package trade

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/routing"
)

// Cost is what a trade pays at the quote's block. A null figure could not be measured.
type Cost struct {
	// FeePct is both kinds of fee and a token's tax, one after the other. The protocol's counts as the LP's.
	FeePct     *float64 `json:"feePct"`
	LPFeePct   *float64 `json:"lpFeePct"`
	HookFeePct *float64 `json:"hookFeePct"`
	GasUSD     *float64 `json:"gasUsd"`
	// The values are by feeds or other pools, where those check the price.
	ValueInUSD  *float64 `json:"valueInUsd"`
	ValueOutUSD *float64 `json:"valueOutUsd"`
}

// A trade that loses these shares of its value, whatever to, is worth a warning.
const (
	notableLossPct = 2
	severeLossPct  = 10
)

// notableShiftPct is how far a hook must move the price against a trade for the price before to be a reference.
const notableShiftPct = 0.5

func (t *priced) cost() Cost {
	dollars := func(usd float64) *float64 {
		if usd <= 0 || math.IsInf(usd, 0) || math.IsNaN(usd) {
			return nil
		}
		return new(units.Round(usd, 6))
	}
	q := t.quote
	cost := Cost{GasUSD: dollars(q.GasUSD), ValueInUSD: dollars(worth(q.AmountIn, q.ReferenceIn.USD)), ValueOutUSD: dollars(worth(t.tax.deduct(t.net), q.ReferenceOut.USD))}
	if fees := q.Fees; fees != nil {
		cost.FeePct, cost.LPFeePct, cost.HookFeePct = percent(1-(1-fees.Total)*(1-t.tax.total())), percent(fees.LP), percent(fees.Hook)
	}
	return cost
}

func percent(fraction float64) *float64 { return new(units.Round(100*fraction, 4)) }

// worth is the value in dollars of an amount, or 0 without a price.
func worth(amount *big.Int, unitUSD float64) float64 { return units.Float(amount, 0) * unitUSD }

// loss is by how much the output is worth less than the input.
func (t *priced) loss() policy.Loss {
	q := t.quote
	at := func(inUSD, outUSD float64) *float64 {
		if inUSD <= 0 || outUSD <= 0 {
			return nil
		}
		return percent(1 - worth(t.tax.deduct(t.net), outUSD)/worth(q.AmountIn, inUSD))
	}
	loss := policy.Loss{Pct: at(q.ReferenceIn.USD, q.ReferenceOut.USD), InPoolsPct: at(q.PriceIn.USD, q.PriceOut.USD)}
	// A feed that values both tokens cancels out.
	in, out := anchor(q.ReferenceIn), anchor(q.ReferenceOut)
	var sources []string
	if q.ReferenceIn.ByRefusedRoute || q.ReferenceOut.ByRefusedRoute {
		sources = []string{"a better route that the policy refuses"}
	}
	for _, token := range []common.Address{in, out} {
		if f := t.feeds[token]; f.usd > 0 && in != out {
			sources, loss.Stopped = append(sources, fmt.Sprintf("the feed of %s at $%.6g", t.name(token), f.usd)), loss.Stopped || f.stopped
		}
	}
	if loss.Checked, loss.By = q.PriceChecked && loss.Pct != nil, strings.Join(sources, " and "); loss.By == "" && loss.Checked {
		loss.By = "other pools"
	}
	if !loss.Checked && loss.Pct != nil && 100*q.HookShift >= notableShiftPct {
		loss.Checked, loss.By = true, "the pool's price before its hook's own swaps"
	}
	return loss
}

// anchor is the token whose par or feed a value rests on.
func anchor(r routing.Reference) common.Address {
	if len(r.Basis) == 0 {
		return common.MaxAddress
	}
	return r.Basis[len(r.Basis)-1]
}

// priceWarnings says what checks the price, and what the trade loses.
func (t *priced) priceWarnings() (warnings []Warning) {
	warn := func(level, format string, args ...any) {
		warnings = append(warnings, Warning{level, fmt.Sprintf(format, args...)})
	}
	q, loss := t.quote, t.facts.Loss
	if len(q.Plan.Legs) == 0 {
		return nil
	}
	for _, token := range appendNew(appendNew(t.touched(), anchor(q.ReferenceIn)), anchor(q.ReferenceOut)) {
		switch f := t.feeds[token]; {
		case f.stopped && loss.Stopped:
			warn(levelMedium, "%s; the price may be up to %d%% from its last answer", f.trouble(t.name(token)), policy.StoppedFeedLossPct)
		case f.problem != "":
			warn(levelMedium, "%s", f.trouble(t.name(token)))
		}
	}
	const unchecked = "nothing checks the price of %s: it has no working feed, and no other pool is deep enough"
	if !q.ReferenceIn.Checked {
		warn(levelMedium, unchecked, label(t.in))
	}
	if !q.ReferenceOut.Checked {
		warn(levelMedium, unchecked, label(t.out))
	}
	if shift := 100 * q.HookShift; shift >= notableShiftPct {
		warn(levelMedium, "a hook on the route first makes swaps of its own, which move the price %.1f%% against this trade", shift)
	}
	if value := worth(q.AmountIn, q.ReferenceIn.USD); value > 0 && 100*q.GasUSD/value >= severeLossPct {
		warn(levelMedium, "gas will cost about $%.2g, which is %.0f%% of the trade", q.GasUSD, 100*q.GasUSD/value)
	}
	// Fees are lost even where no dollar price shows it.
	lost := loss.Pct
	if lost == nil {
		lost = t.facts.FeePct
	}
	if lost != nil && *lost >= notableLossPct {
		level := levelMedium
		if *lost >= severeLossPct {
			level = levelHigh
		}
		warn(level, "the output is worth %.1f%% less than the input, fees included", *lost)
	}
	return warnings
}
