package trade

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/token/lookalike"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/uniswap"
)

const (
	levelHigh   = "high"
	levelMedium = "medium"
	levelInfo   = "info"
)

// Price impact leaves fees out, and some pools charge 90%. A trade that loses
// these shares of its value, whatever to, is worth a warning.
const (
	notableLossPct = 2
	severeLossPct  = 10
)

// maxEndpointLag is a minute of blocks. Healthy endpoints differ by a few.
const maxEndpointLag = 600

func (s *Service) warnings(ctx context.Context, t *priced) []Warning {
	warnings := s.indexWarnings(ctx, t.quote.Block)
	warn := func(level, format string, args ...any) {
		warnings = append(warnings, Warning{level, fmt.Sprintf(format, args...)})
	}
	for _, pin := range t.pins.ChangedContracts() {
		warn(levelHigh, "%s", describePin(pin))
	}
	warnings = append(warnings, t.lossWarnings()...)
	for _, token := range []erc20.Token{t.in, t.out} {
		if !s.isCash(token.Address) && imitatesCash(token.Symbol) {
			warn(levelHigh, "%s calls itself %q but is not that token", token.Address, token.Symbol)
		}
	}
	for _, hook := range t.hooks {
		warnings = append(warnings, hookWarnings(hook)...)
	}
	if n := len(t.quote.Excluded); n > 0 {
		cost := "at no cost"
		if bps := t.forgoneBps(); bps > 0 {
			cost = fmt.Sprintf("which quoted about %.1f bps better", bps)
		}
		warn(levelInfo, "the search left out %d barred hook(s), %s", n, cost)
	}
	return warnings
}

func (t *priced) lossWarnings() (warnings []Warning) {
	weigh := func(pct float64, message string) {
		switch {
		case pct >= severeLossPct:
			warnings = append(warnings, Warning{levelHigh, message})
		case pct >= notableLossPct:
			warnings = append(warnings, Warning{levelMedium, message})
		}
	}
	if loss := t.facts.LossPct; loss != nil {
		weigh(*loss, fmt.Sprintf("the output is worth %.1f%% less than the input, fees included", *loss))
		return warnings
	}
	// A pool with a ruinous fee sets no price, so its loss cannot be measured.
	for _, leg := range t.quote.Plan.Legs {
		if fee := leg.Pool.Key.Fee; fee != uniswap.DynamicFee {
			weigh(float64(fee)/10_000, fmt.Sprintf("pool %s charges a fee of %s", leg.Pool, uniswap.FeeLabel(fee)))
		}
	}
	return warnings
}

func imitatesCash(symbol string) bool {
	return slices.ContainsFunc([]string{"ETH", "WETH", "USDG"}, func(cash string) bool { return lookalike.Key(cash) == lookalike.Key(symbol) })
}

func hookWarnings(s passport.Standing) (warnings []Warning) {
	warn := func(level, format string, args ...any) {
		warnings = append(warnings, Warning{level, fmt.Sprintf("hook %s ", s.Address) + fmt.Sprintf(format, args...)})
	}
	switch s.Status {
	case passport.Match:
	case passport.New:
		warn(levelMedium, "is not pinned: %s", s.Reason)
	default:
		warn(levelHigh, "does not match its pin: %s", s.Reason)
	}
	if s.ExecutionGapBps != nil && *s.ExecutionGapBps > 0 {
		warn(levelHigh, "has paid %d bps less in a transaction than in a quote", *s.ExecutionGapBps)
	}
	if s.SellBlocked != nil && *s.SellBlocked {
		warn(levelHigh, "has blocked the sale of what it let be bought")
	}
	if s.Unresolved {
		warn(levelMedium, "can run code that its pin does not cover")
	}
	if s.Upgradeable {
		warn(levelMedium, "can be upgraded before the transaction is mined; only the minimum output guards against that")
	}
	return warnings
}

// forgoneBps is how much better the excluded hooks quoted.
func (t *priced) forgoneBps() float64 {
	of := t.quote.AmountOut
	if t.exactOutput() {
		of = t.quote.AmountIn
	}
	if t.quote.Forgone == nil || of.Sign() == 0 {
		return 0
	}
	return allBps * units.Float(t.quote.Forgone, 0) / units.Float(of, 0)
}

// indexWarnings says if the index is empty, partial or behind the given block,
// or so far ahead of it that the endpoint must be stale.
func (s *Service) indexWarnings(ctx context.Context, head uint64) []Warning {
	status, err := s.cfg.Store.Status(ctx)
	if err != nil {
		return []Warning{{levelHigh, err.Error()}}
	}
	if head > 0 && status.HeadBlock > head+maxEndpointLag {
		return []Warning{{levelHigh, fmt.Sprintf("the RPC endpoint is %d blocks behind the index, so its prices and code are out of date", status.HeadBlock-head)}}
	}
	if problem := status.Problem(head); problem != "" {
		return []Warning{{levelMedium, problem}}
	}
	return []Warning{}
}

// indexHint is the end of an error that a lacking index may have caused.
func (s *Service) indexHint(ctx context.Context) string {
	var head chain.Header
	_ = s.cfg.Client.Do(ctx, chain.HeaderAt(chain.Latest, &head)) // without it, only staleness goes unnoticed
	for _, warning := range s.indexWarnings(ctx, head.Number) {
		return "; " + warning.Message
	}
	return ""
}
