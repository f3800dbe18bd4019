package trade

import (
	"context"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
)

// Config is what a Service works with. Every field is required.
type Config struct {
	Client    *chain.Client
	Profile   *chain.Profile
	Store     *store.Store
	Router    *routing.Router
	Inspector *passport.Inspector
	Policy    *policy.Policy
	Ledger    *ledger.Ledger
}

// Service answers the trading tools. It is safe for concurrent use.
type Service struct {
	cfg    Config
	tokens tokenCache
	tester *passport.Tokens
}

// New returns a service. It does no I/O.
func New(cfg Config) *Service { return &Service{cfg: cfg, tester: passport.NewTokens(cfg.Inspector)} }

// InputError is a mistake in the caller's arguments.
type InputError struct{ Message string }

func (e *InputError) Error() string { return e.Message }

func invalid(format string, args ...any) error {
	return &InputError{Message: fmt.Sprintf(format, args...)}
}

// Call is an unsigned transaction.
type Call struct {
	To    common.Address
	Data  []byte
	Value *big.Int
}

// SpendingPolicy reports the policy and how much of its daily cap is used. A
// ledger that cannot be read is an error, never a spend of zero.
func (s *Service) SpendingPolicy(ctx context.Context) (PolicyResult, error) {
	p := s.cfg.Policy.Current()
	used := s.cfg.Ledger.Usage(ctx, ledger.KindSwap, 0)
	if used.Err != nil {
		return PolicyResult{}, fmt.Errorf("every trade is refused: %w", used.Err)
	}
	result := PolicyResult{
		Policy:            p.Document,
		Source:            p.Source,
		SpentTodayUSD:     used.Spent.Float(),
		RemainingTodayUSD: max(0, p.DailyUSD-used.Spent).Float(),
		TradesInWindow:    used.Count,
		Window:            "rolling 24 h",
	}
	if p.Payments != nil {
		paid := s.cfg.Ledger.Usage(ctx, ledger.KindPayment, 0)
		if paid.Err != nil {
			return PolicyResult{}, paid.Err
		}
		result.PaidTodayUSD = new(paid.Spent.Float())
	}
	if result.Paused = used.PausedAt != 0; result.Paused {
		result.Warnings = append(result.Warnings, Warning{levelHigh, used.PauseRules()[0].Detail})
	}
	if p.FileErr != nil {
		result.Warnings = append(result.Warnings, Warning{levelHigh, "every trade is refused: " + p.FileErr.Error()})
	}
	if p.OnDisk != nil {
		result.PolicyOnDisk = &p.OnDisk.Document
		result.Warnings = append(result.Warnings, Warning{levelInfo, "the file has changed since the start: a trade must pass both policy and policyOnDisk"})
	}
	for _, message := range p.Warnings {
		result.Warnings = append(result.Warnings, Warning{levelInfo, message})
	}
	return result, nil
}

// refuse logs a refusal and returns it. The request is refused whether or not
// the log takes it, so a failure there only joins the reasons.
func (s *Service) refuse(ctx context.Context, entry ledger.Entry, rules []policy.Rule) error {
	if err := s.cfg.Ledger.Log(ctx, entry, ledger.Refused, rules); err != nil {
		rules = withLedgerFailure(rules, err)
	}
	return policy.Refuse(rules)
}

// withLedgerFailure fails the daily cap, which cannot hold without a ledger.
func withLedgerFailure(rules []policy.Rule, err error) []policy.Rule {
	failed := policy.Verdict(policy.RuleDaily, false, err.Error())
	for i, r := range rules {
		if r.Rule == failed.Rule {
			rules[i] = failed
			return rules
		}
	}
	return append(rules, failed)
}
