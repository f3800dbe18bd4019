package trade

import (
	"context"
	"errors"
	"strconv"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
)

// Build returns a transaction for the wallet to sign, once its spend is on
// disk, or else the approvals that must come first. The policy's error is a *Refusal.
func (s *Service) Build(ctx context.Context, o Order) (Result, error) {
	t, tx, err := s.prepare(ctx, o)
	if err != nil {
		return Result{}, err
	}
	if tx.missing != nil {
		return s.askApproval(ctx, t, tx)
	}
	t.facts.Final = tx.Data != nil // without calldata, that rule refuses by itself
	entry := s.entry(t)
	entry.Trade = t.record(tx.Data)
	receipt, err := s.cfg.Ledger.Commit(ctx, entry, t.judge())
	if err != nil {
		return Result{}, err
	}

	r := s.result(t, tx, receipt.Rules)
	r.Call, r.Tx = &tx.Call, &Tx{To: tx.To.Hex(), Data: hexutil.Encode(tx.Data), Value: tx.Value.String(), From: t.wallet.Hex()}
	r.Deadline, r.Commands, r.GasEstimate = t.deadline, tx.commands, strconv.FormatUint(tx.gas, 10)
	r.LedgerID, r.SpentTodayUSD, r.DailyCapUSD = receipt.ID, receipt.Spent.Float(), t.policy.DailyUSD.Float()
	r.Next = "Sign and send tx once, before the deadline. Sent or not, it counts against the daily cap."
	return r, nil
}

// Preview runs every rule as Build would, but spends nothing and returns no
// calldata. Only a refusal reaches the audit log.
func (s *Service) Preview(ctx context.Context, o Order) (Result, error) {
	t, tx, err := s.prepare(ctx, o)
	if err != nil {
		return Result{}, err
	}
	rules := s.rulesNow(ctx, t)
	if policy.Refuse(rules) != nil {
		return Result{}, s.refuse(ctx, s.entry(t), rules)
	}
	return s.result(t, tx, rules), nil
}

// prepare gathers every fact, also after one that will refuse, so that a refusal
// can list all that is wrong. Only an unlisted token ends it early.
func (s *Service) prepare(ctx context.Context, o Order) (*priced, *transaction, error) {
	t, err := s.parse(o, true)
	if err != nil {
		return nil, nil, err
	}
	if rules := t.policy.Screen(t.in.Address, t.out.Address, *t.SlippageBps); rules[0].Failed() {
		return nil, nil, s.refuse(ctx, s.entry(t), rules)
	}
	if err := s.price(ctx, t); err != nil {
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			err = s.refuse(ctx, s.entry(t), refusal.Rules)
		}
		return nil, nil, err
	}
	tx, err := s.transaction(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	t.facts.Calldata, t.facts.Simulation, t.warnings = tx.decoded, tx.simulated, append(t.warnings, tx.warnings...)
	return t, tx, nil
}

func (s *Service) askApproval(ctx context.Context, t *priced, tx *transaction) (Result, error) {
	rules := s.rulesNow(ctx, t)
	if policy.Refuse(rules) != nil {
		return Result{}, s.refuse(ctx, s.entry(t), rules)
	}
	if err := s.cfg.Ledger.Log(ctx, s.entry(t), ledger.NeedsApproval, rules); err != nil {
		return Result{}, policy.Refuse(withLedgerFailure(rules, err))
	}
	r := s.result(t, tx, rules)
	r.Approvals = tx.approvals
	r.Next = "Send the approvals in order. Once they are mined, call build_swap again."
	return r, nil
}

// result holds what any allowed outcome may show: no calldata.
func (s *Service) result(t *priced, tx *transaction, rules []policy.Rule) Result {
	view := s.view(t, rules)
	r := Result{
		Status: StatusReady, ChainID: view.ChainID, MinOut: view.MinOut, MaxIn: view.MaxIn, Missing: tx.missing, Rules: rules, Quote: view,
		Size: t.spend(), SizeUSD: t.spend().Float(), Expected: t.net, Minimum: t.minOut,
	}
	if tx.missing != nil {
		r.Status = StatusNeedsApproval
	}
	return r
}
