package trade

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/routing"
)

// TransferOrder asks to send USDG. The amount is in whole tokens.
type TransferOrder struct {
	From, To, Amount string

	// Limit is as in Order.
	Limit func(size policy.USD) []policy.Rule
}

// Transfer is a transfer of USDG that the policy allows.
type Transfer struct {
	Token  erc20.Token
	To     common.Address
	Amount *big.Int
	Size   policy.USD

	// Tx and LedgerID are set once the spend is recorded. A preview has neither.
	Tx       *Call
	LedgerID int64
}

// PreviewTransfer runs every rule as BuildTransfer would, but spends nothing.
func (s *Service) PreviewTransfer(ctx context.Context, o TransferOrder) (Transfer, error) {
	d, err := s.prepareTransfer(ctx, o)
	if err != nil {
		return Transfer{}, err
	}
	rules := d.judge(s.cfg.Ledger.Usage(ctx, ledger.KindTransfer, d.entry.ChainTime))
	if policy.Refuse(rules) != nil {
		return Transfer{}, s.refuse(ctx, d.entry, rules)
	}
	return d.Transfer, nil
}

// BuildTransfer returns the transaction once its spend is on disk.
func (s *Service) BuildTransfer(ctx context.Context, o TransferOrder) (Transfer, error) {
	d, err := s.prepareTransfer(ctx, o)
	if err != nil {
		return Transfer{}, err
	}
	receipt, err := s.cfg.Ledger.Commit(ctx, d.entry, d.judge)
	if err != nil {
		return Transfer{}, err
	}
	d.LedgerID, d.Tx = receipt.ID, &d.call
	return d.Transfer, nil
}

type preparedTransfer struct {
	Transfer
	call  Call
	entry ledger.Entry
	judge func(policy.Usage) []policy.Rule
}

func (s *Service) prepareTransfer(ctx context.Context, o TransferOrder) (*preparedTransfer, error) {
	from, err := s.parseWallet("from", o.From)
	if err != nil {
		return nil, err
	}
	d := &preparedTransfer{}
	if d.Transfer, err = s.parseTransfer(ctx, o); err != nil {
		return nil, err
	}
	d.call = Call{To: d.Token.Address, Data: erc20.Transfer(d.To, d.Amount), Value: new(big.Int)}

	var head chain.Header
	if err := s.cfg.Client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return nil, err
	}
	if err := s.cfg.Profile.CheckBlockAge(head, time.Now()); err != nil {
		return nil, err
	}
	var (
		group errgroup.Group
		live  reads
	)
	group.Go(func() (err error) {
		live.pins, err = s.cfg.Inspector.Recheck(ctx, head.Number, nil)
		return err
	})
	group.Go(func() (err error) {
		live.funds, err = s.readFunds(ctx, head.Number, from, d.Token.Address)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	outcome, err := s.cfg.Router.Simulate(ctx, routing.Simulation{From: from, To: d.call.To, Data: d.call.Data, Block: head.Number})
	if err != nil {
		return nil, fmt.Errorf("simulate the transfer: %w", err)
	}
	facts := policy.Transfer{
		To: d.To, Size: d.Size, Balance: live.funds.covers(d.Amount, d.Token),
		Simulation: policy.Fail("it fails: " + text.Sanitize(outcome.Reason, maxReason)),
	}
	facts.Pins = s.pinsFinding(live.pins, []erc20.Token{d.Token})
	if outcome.OK {
		facts.Simulation = policy.Pass(fmt.Sprintf("runs in %d gas", outcome.Gas))
	}

	var callers []policy.Rule
	if o.Limit != nil {
		callers = o.Limit(d.Size)
	}
	current := s.cfg.Policy.Current()
	d.judge = func(used policy.Usage) []policy.Rule {
		return append(current.CheckTransfer(facts, used, s.cfg.Profile), callers...)
	}
	d.entry = ledger.Entry{
		Kind: ledger.KindTransfer, USD: d.Size, Policy: s.cfg.Policy.Name, Wallet: from.Hex(), ChainTime: head.Time,
		Summary: fmt.Sprintf("send %s to %s", amountOf(d.Amount, d.Token), d.To),
	}
	return d, nil
}

func (s *Service) parseTransfer(ctx context.Context, o TransferOrder) (t Transfer, err error) {
	if t.To, err = s.parseWallet("to", o.To); err != nil {
		return t, err
	}
	tokens, err := s.describe(ctx, s.cfg.Profile.Contracts.USDG.Address, t.To)
	switch {
	case err != nil:
		return t, err
	case !tokens[0].IsToken:
		return t, fmt.Errorf("the profile's USDG: %s", notAToken(tokens[0]))
	case tokens[1].IsToken:
		return t, invalid("to: %s is a token contract, where USDG would be lost", t.To)
	}
	t.Token = tokens[0]
	if t.Amount, err = parseAmount(o.Amount, t.Token.Decimals); err != nil {
		return t, err
	}
	t.Size = policy.AtPar(t.Amount, t.Token.Decimals)
	return t, nil
}
