package trade

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

// transaction is a priced trade's calldata and what checking it found. It has yet to pass the rules.
type transaction struct {
	Call
	commands  []string
	gas       uint64
	approvals []Approval
	missing   []string

	decoded, simulated policy.Finding
	warnings           []Warning
}

func (s *Service) transaction(ctx context.Context, t *priced) (tx *transaction, err error) {
	tx = &transaction{gas: t.quote.Gas}
	if tx.approvals, tx.missing, err = s.approvals(ctx, t); err != nil {
		return nil, err
	}
	if tx.Call, tx.commands, err = s.encode(t); err != nil {
		tx.decoded, tx.simulated = policy.Fail(err.Error()), policy.Later("there is no calldata to run")
		return tx, nil
	}
	tx.decoded = policy.Pass("decoded again: it pays only this wallet, and keeps to the stated input, minimum, deadline and pools")
	if tx.missing != nil {
		tx.simulated = policy.Later("runs once the approvals are mined")
		return tx, nil
	}

	// The very bytes run from the wallet, on the quote's state.
	outcome, err := s.cfg.Router.Simulate(ctx, routing.Simulation{
		From: t.wallet, To: tx.To, Data: tx.Data, Value: tx.Value,
		Block: t.quote.Block, GasPrice: t.quote.GasPrice, Gas: t.quote.Gas,
		Swap: &routing.Pair{TokenIn: t.in.Address, TokenOut: t.out.Address},
	})
	if err != nil {
		return nil, fmt.Errorf("simulate the swap: %w", err)
	}
	if tx.simulated, tx.warnings = t.judgeSimulation(outcome); outcome.OK {
		tx.gas = outcome.Gas
	}
	return tx, nil
}

// encode makes the calldata, and has the policy's own decoder read it back.
func (s *Service) encode(t *priced) (call Call, commands []string, err error) {
	if t.minOut.Sign() <= 0 {
		return Call{}, nil, errDust
	}
	p, contracts, plan := t.policy, &s.cfg.Profile.Contracts, t.quote.Plan
	terms := uniswap.Terms{
		Recipient: t.wallet, WETH: contracts.WETH.Address, FeeRecipient: p.FeeRecipient, FeeBps: p.FeeBps,
		MaxIn: t.maxIn, Deadline: t.deadline,
		// The router checks its own balance, and the last transfer may round that down.
		MinOut: new(big.Int).Add(t.minOut, t.quote.RoundingOut), Rounding: t.quote.RoundingOut,
	}
	calldata, err := uniswap.Encode(plan, terms)
	if err != nil {
		return Call{}, nil, err
	}
	call = Call{To: contracts.UniversalRouter.Address, Data: calldata.Data, Value: calldata.Value}
	intent := policy.Intent{
		Wallet: t.wallet, TokenIn: t.in.Address, TokenOut: t.out.Address, Legs: slices.Concat(plan.Legs, plan.Refund(terms)),
		MaxIn: t.maxIn, MinOut: terms.MinOut, FeeBps: p.FeeBps, FeeRecipient: p.FeeRecipient, Deadline: t.deadline,
	}
	if err := intent.Check(s.cfg.Profile, call.To, call.Data, call.Value); err != nil {
		return Call{}, nil, err
	}
	return call, calldata.Commands, nil
}

func (t *priced) judgeSimulation(outcome routing.Outcome) (finding policy.Finding, warnings []Warning) {
	if fault := t.fault(outcome); fault != "" {
		return policy.Fail(fault), []Warning{{levelHigh, "the simulation failed: " + fault}}
	}
	if outcome.Received == nil {
		return policy.Pass(fmt.Sprintf("runs in %d gas; this endpoint cannot show what arrives", outcome.Gas)), nil
	}
	arrives := amountOf(outcome.Received, t.out)
	if short(outcome.Received, t.net, t.quote) {
		warnings = []Warning{{levelMedium, fmt.Sprintf("in the simulation %s arrives, not the quoted %s", arrives, amountOf(t.net, t.out))}}
	}
	return policy.Pass(fmt.Sprintf("runs in %d gas, and %s arrives", outcome.Gas, arrives)), warnings
}

// short reports whether less arrives than was quoted, the tokens' rounding apart.
func short(received, quoted *big.Int, q *routing.Quote) bool {
	if q.RoundingIn.Sign() > 0 || q.RoundingOut.Sign() > 0 {
		quoted = portion(quoted, allBps-1)
	}
	return received.Cmp(quoted) < 0
}

// fault says how a simulated swap broke its terms, or returns "".
func (t *priced) fault(outcome routing.Outcome) string {
	switch {
	case !outcome.OK:
		return "it fails: " + text.Sanitize(outcome.Reason, maxReason)
	case outcome.Received != nil && outcome.Received.Cmp(t.minOut) < 0:
		return fmt.Sprintf("only %s arrives, below the minimum of %s", amountOf(outcome.Received, t.out), amountOf(t.minOut, t.out))
	case outcome.Spent != nil && outcome.Spent.Cmp(new(big.Int).Add(t.maxIn, t.quote.RoundingIn)) > 0:
		return fmt.Sprintf("it takes %s, above the stated %s", amountOf(outcome.Spent, t.in), amountOf(t.maxIn, t.in))
	}
	return ""
}
