package trade

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/internal/token/lookalike"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

const (
	levelHigh   = "high"
	levelMedium = "medium"
	levelInfo   = "info"
)

func (s *Service) warnings(ctx context.Context, t *priced) []Warning {
	warnings := s.indexWarnings(ctx, t.quote.Block)
	warn := func(level, format string, args ...any) {
		warnings = append(warnings, Warning{level, fmt.Sprintf(format, args...)})
	}
	for _, pin := range t.pins.ChangedContracts() {
		warn(levelHigh, "%s", describePin(pin))
	}
	warnings = slices.Concat(warnings, t.priceWarnings(), t.taxWarnings(), t.modeWarnings(),
		t.stocks[t.in.Address].warnings(t.quote.AmountIn, t.in, t.now), t.stocks[t.out.Address].warnings(t.net, t.out, t.now))
	for _, rule := range t.facts.Checks {
		if message := (Warning{levelHigh, rule.Detail}); rule.Failed() && !slices.Contains(warnings, message) {
			warnings = append(warnings, message)
		}
	}
	warnings = slices.Concat(warnings, s.impostorWarning(ctx, t.in), s.impostorWarning(ctx, t.out))
	for _, hook := range t.hooks() {
		warnings = append(warnings, hookWarnings(hook)...)
	}
	for _, pool := range t.hooked {
		switch pool.verdict.Verdict {
		case passport.Clean:
		case passport.Restricted:
			warn(levelMedium, "%s", pool.restriction())
		default:
			warn(levelHigh, "the verdict on pool %s is %s: %s", pool.pool, pool.verdict.Verdict, pool.verdict.Reason)
		}
	}
	if bps := t.forgoneBps(); bps > 0 {
		level := levelInfo
		if bps >= severeLossPct*100 {
			level = levelHigh
		}
		warn(level, "the search left out %d barred pool(s), which quoted about %.1f bps better", len(t.quote.Excluded), bps)
	}
	return warnings
}

// modeWarnings says how a pool that takes one swap mode has changed the trade.
func (t *priced) modeWarnings() []Warning {
	var message string
	switch q := t.quote; {
	case q.OtherModeBetter:
		message = "a pool that takes only the other kind of swap offers more: " + t.otherArgument()
	case q.Plan.ExactOutput == t.exactOutput():
		return nil
	case t.exactOutput():
		message = fmt.Sprintf("the best pool takes only swaps that name their input, so this sells %s, slippage included, for at least %s",
			amountOf(t.maxIn, t.in), amountOf(t.minOut, t.out))
	default:
		message = fmt.Sprintf("the best pool takes only swaps that name their output, so this buys %s for at most %s and keeps the rest",
			amountOf(t.minOut, t.out), amountOf(t.maxIn, t.in))
	}
	return []Warning{{levelMedium, message}}
}

func (t *priced) otherArgument() string {
	if t.exactOutput() {
		return "give amount in place of amountOut"
	}
	return "give amountOut in place of amount"
}

func (s standing) restriction() string {
	return fmt.Sprintf("pool %s is restricted: %s", s.pool, s.verdict.Reason)
}

func (s *Service) impostorWarning(ctx context.Context, token erc20.Token) []Warning {
	if !s.needsTrial(token) {
		return nil
	}
	// An index that cannot be read has a warning of its own.
	originals, _ := genuine.Load(ctx, s.cfg.Store, s.cfg.Profile)
	message := fmt.Sprintf("%s calls itself %q", token.Address, token.Symbol)
	switch original, impostor := originals.ImitatedBy(store.Token{Address: token.Address, Symbol: token.Symbol, Name: token.Name}); {
	case impostor:
		message += fmt.Sprintf(", and is an impostor: the genuine %s is %s", text.Sanitize(original.Symbol, maxSymbol), original.Address)
	case imitatesCash(token.Symbol): // which needs no index
		message += " but is not that token"
	default:
		return nil
	}
	return []Warning{{levelHigh, message}}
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
		warn(levelHigh, "does not match its pin: %s", withCure(s.Pin))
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
	if t.quote.Plan.ExactOutput {
		of = t.quote.AmountIn
	}
	if t.quote.Forgone == nil || of.Sign() == 0 {
		return 0
	}
	return allBps * units.Float(t.quote.Forgone, 0) / units.Float(of, 0)
}
