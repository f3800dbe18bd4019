package payments

import (
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

// costlyBps is the cost from which a route carries a warning.
const costlyBps = 500

// Route is one provider's offer. Its amounts are in whole tokens, and again in base units.
type Route struct {
	Provider     string `json:"provider"`
	AmountIn     string `json:"amountIn" jsonschema:"What to deposit."`
	AmountOut    string `json:"amountOut" jsonschema:"What is expected to arrive."`
	MinAmountOut string `json:"minAmountOut" jsonschema:"The least that arrives. Confirm it for an exact input."`
	MaxAmountIn  string `json:"maxAmountIn" jsonschema:"The most that is spent. Confirm it for an exact output."`

	AmountInRaw     string `json:"amountInRaw"`
	AmountOutRaw    string `json:"amountOutRaw"`
	MinAmountOutRaw string `json:"minAmountOutRaw"`

	Delivery     string         `json:"delivery" enum:"exact,at_least"`
	AmountInUSD  *float64       `json:"amountInUsd"`
	AmountOutUSD *float64       `json:"amountOutUsd"`
	CostBps      *int           `json:"costBps" jsonschema:"The dollar value lost between deposit and payout, all included fees and spread together. Null if a side has no price."`
	Fees         []provider.Fee `json:"fees"`
	ETASeconds   int            `json:"etaSeconds"`
	Notes        []string       `json:"notes,omitempty"`

	quote provider.Quote
}

// Side is one end of a swap.
type Side struct {
	Chain string `json:"chain"`
	Token
}

func sideOf(a provider.Asset) Side { return Side{a.Network.Key, tokenOf(a.Token)} }

func routeOf(name string, r provider.Request, q provider.Quote) Route {
	// Where the provider gives no dollar value, a listed price may.
	q.InUSD = cmp.Or(q.InUSD, r.From.Worth(q.AmountIn))
	q.OutUSD = cmp.Or(q.OutUSD, r.To.Worth(q.AmountOut))
	in := units.Format(q.AmountIn, r.From.Decimals)
	route := Route{
		Provider: name, AmountIn: in, MaxAmountIn: in,
		AmountOut: units.Format(q.AmountOut, r.To.Decimals), MinAmountOut: units.Format(q.MinOut, r.To.Decimals),
		AmountInRaw: q.AmountIn.String(), AmountOutRaw: q.AmountOut.String(), MinAmountOutRaw: q.MinOut.String(),
		Delivery: "at_least", AmountInUSD: dollars(q.InUSD), AmountOutUSD: dollars(q.OutUSD),
		Fees: q.Fees, ETASeconds: int(math.Ceil(q.ETA.Seconds())), Notes: q.Notes, quote: q,
	}
	if r.ExactOutput && !q.AtLeast {
		route.Delivery = "exact"
	}
	if q.InUSD > 0 && q.OutUSD > 0 {
		route.CostBps = new(int(math.Round(max(1-q.OutUSD/q.InUSD, -100) * 10_000)))
		if *route.CostBps >= costlyBps {
			route.Notes = append(route.Notes, fmt.Sprintf("This route loses %.1f%% of the value sent. Tell the user.", float64(*route.CostBps)/100))
		}
	}
	return route
}

func dollars(usd float64) *float64 {
	if usd <= 0 {
		return nil
	}
	return new(math.Round(usd*1e6) / 1e6)
}

// better orders routes: the most out for an exact input, the least in for an exact output.
func better(a, b Route) int {
	return cmp.Or(
		a.quote.AmountIn.Cmp(b.quote.AmountIn),
		b.quote.AmountOut.Cmp(a.quote.AmountOut),
		b.quote.MinOut.Cmp(a.quote.MinOut),
		cmp.Compare(a.ETASeconds, b.ETASeconds),
	)
}

// bounds are the terms that the user confirmed. A nil one was not given.
type bounds struct {
	minOut, maxIn *big.Int
}

// check fails with the fresh route when it is worse than what was confirmed.
func (b bounds) check(r provider.Request, fresh Route) error {
	var worse string
	switch {
	case b.minOut != nil && fresh.quote.MinOut.Cmp(b.minOut) < 0:
		worse = fmt.Sprintf("minAmountOut is now %s, below the confirmed %s", fresh.MinAmountOut, units.Format(b.minOut, r.To.Decimals))
	case b.maxIn != nil && fresh.quote.AmountIn.Cmp(b.maxIn) > 0:
		worse = fmt.Sprintf("maxAmountIn is now %s, above the confirmed %s", fresh.MaxAmountIn, units.Format(b.maxIn, r.From.Decimals))
	default:
		return nil
	}
	e := errorf(CodePriceMoved, "%s. The fresh %s route takes %s %q and delivers %s %q. Send nothing; ask the user to confirm it, then call again",
		worse, fresh.Provider, fresh.AmountIn, r.From.Symbol, fresh.AmountOut, r.To.Symbol)
	e.Route = &fresh
	return e
}
