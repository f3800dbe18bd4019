package trade

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

var errDust = errors.New("the amount is so small that its minimum output is zero")

// Swap is a swap that the policy allows: its result, and the same in the chain's units.
type Swap struct {
	Result BuildResult
	Size   policy.USD

	// AmountOut is expected and MinOut enforced, both after any fee.
	AmountOut, MinOut *big.Int

	// Tx is set if the spend was recorded, and Approvals if they must be mined
	// first. A preview has neither.
	Tx        *Call
	Approvals []Call
}

// Build returns a transaction for the wallet to sign, once its spend is on
// disk, or else the approvals that must come first. The policy's error is a *Refusal.
func (s *Service) Build(ctx context.Context, in BuildInput) (BuildResult, error) {
	swap, err := s.BuildOrder(ctx, Order{BuildInput: in})
	return swap.Result, err
}

// BuildOrder is Build under an Order's further limits.
func (s *Service) BuildOrder(ctx context.Context, o Order) (Swap, error) {
	b, err := s.draft(ctx, o)
	if err != nil {
		return Swap{}, err
	}
	if b.missing != nil {
		return s.askApproval(ctx, b)
	}
	b.facts.Final = b.call.Data != nil // without calldata, that rule refuses by itself
	receipt, err := s.cfg.Ledger.Commit(ctx, b.entry, s.judge(b.deal))
	if err != nil {
		return Swap{}, err
	}

	swap := s.swap(b, receipt.Rules)
	swap.Tx = &b.call
	r := &swap.Result
	r.Tx = &Tx{To: b.call.To.Hex(), Data: hexutil.Encode(b.call.Data), Value: b.call.Value.String(), From: b.wallet.Hex()}
	r.Deadline, r.Commands, r.GasEstimate = b.deadline, b.commands, strconv.FormatUint(b.gas, 10)
	r.LedgerID, r.SpentTodayUSD, r.DailyCapUSD = receipt.ID, receipt.Spent.Float(), s.cfg.Policy.DailyUSD.Float()
	r.Next = "Sign and send tx from the wallet before the deadline. It reverts if less than minOut arrives. " +
		"It counts against the daily cap whether or not it is sent, so do not build it twice."
	return swap, nil
}

// Preview runs every rule as BuildOrder would, but spends nothing and returns
// no calldata. Only a refusal reaches the audit log.
func (s *Service) Preview(ctx context.Context, o Order) (Swap, error) {
	b, err := s.draft(ctx, o)
	if err != nil {
		return Swap{}, err
	}
	rules := s.rulesNow(ctx, b.deal)
	if policy.Refuse(rules) != nil {
		return Swap{}, s.refuse(ctx, b.entry, rules)
	}
	return s.swap(b, rules), nil
}

func (s *Service) askApproval(ctx context.Context, b *draft) (Swap, error) {
	rules := s.rulesNow(ctx, b.deal)
	if policy.Refuse(rules) != nil {
		return Swap{}, s.refuse(ctx, b.entry, rules)
	}
	if err := s.cfg.Ledger.Log(ctx, b.entry, ledger.NeedsApproval, rules); err != nil {
		return Swap{}, policy.Refuse(withLedgerFailure(rules, err))
	}
	swap := s.swap(b, rules)
	for _, a := range b.approvals {
		swap.Approvals = append(swap.Approvals, a.Call)
		swap.Result.Approvals = append(swap.Result.Approvals, a.view())
	}
	swap.Result.Next = "Sign and send the approvals from the wallet, in order. Once they are mined, call build_swap again. Nothing has been spent."
	return swap, nil
}

// swap holds what any allowed outcome may show: no calldata.
func (s *Service) swap(b *draft, rules []policy.Rule) Swap {
	view := s.view(b.deal, rules)
	result := BuildResult{
		Status: StatusReady, ChainID: view.ChainID, MinOut: view.MinOut, MaxIn: view.MaxIn,
		SizeUSD: b.entry.USD.Float(), Missing: b.missing, Rules: rules, Quote: view,
	}
	if b.missing != nil {
		result.Status = StatusNeedsApproval
	}
	return Swap{Result: result, Size: b.entry.USD, AmountOut: b.net, MinOut: b.minOut}
}

// draft is a deal with its transaction, which has yet to pass the rules.
type draft struct {
	*deal
	entry     ledger.Entry
	call      Call
	commands  []string
	gas       uint64
	approvals []approval
	missing   []string
}

// draft gathers every fact, also after one that will refuse, so that a refusal
// can list all that is wrong. Only an unlisted token ends it early.
func (s *Service) draft(ctx context.Context, o Order) (*draft, error) {
	r, err := s.parse(o, true)
	if err != nil {
		return nil, err
	}
	b := &draft{entry: s.entry(r)}
	if rules := s.cfg.Policy.Screen(r.in, r.out, r.slippageBps); rules[0].Failed() {
		return nil, s.refuse(ctx, b.entry, rules)
	}
	if b.deal, err = s.negotiate(ctx, r); err != nil {
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			err = s.refuse(ctx, b.entry, refusal.Rules)
		}
		return nil, err
	}
	b.gas, b.entry.ChainTime = b.quote.Gas, b.quote.BlockTime
	if b.facts.Size != nil {
		b.entry.USD = *b.facts.Size
	}
	b.facts.Balance = b.funds.covers(b.maxIn, b.in)
	if b.approvals, b.missing, err = s.approvals(ctx, b.deal); err != nil {
		return nil, err
	}
	if err := s.encode(b); err != nil {
		b.facts.Calldata, b.facts.Simulation = policy.Fail(err.Error()), policy.Later("there is no calldata to run")
		return b, nil
	}
	b.facts.Calldata = policy.Pass("decoded again: it pays only this wallet, and keeps to the stated input, minimum, deadline and pools")
	if b.missing != nil {
		b.facts.Simulation = policy.Later("runs once the approvals are mined")
		return b, nil
	}
	return b, s.simulate(ctx, b)
}

// encode makes the calldata, and has the policy's own decoder read it back.
func (s *Service) encode(b *draft) error {
	if b.minOut.Sign() == 0 {
		return errDust
	}
	p, contracts := s.cfg.Policy, &s.cfg.Profile.Contracts
	calldata, err := uniswap.Encode(b.quote.Plan, uniswap.Terms{
		Recipient: b.wallet, WETH: contracts.WETH.Address, FeeRecipient: p.FeeRecipient, FeeBps: p.FeeBps,
		MaxIn: b.maxIn, MinOut: b.minOut, Deadline: b.deadline,
	})
	if err != nil {
		return err
	}
	call := Call{To: contracts.UniversalRouter.Address, Data: calldata.Data, Value: calldata.Value}
	intent := policy.Intent{
		Wallet: b.wallet, TokenIn: b.in.Address, TokenOut: b.out.Address, Legs: b.quote.Plan.Legs,
		MaxIn: b.maxIn, MinOut: b.minOut, FeeBps: p.FeeBps, FeeRecipient: p.FeeRecipient, Deadline: b.deadline,
	}
	if err := intent.Check(s.cfg.Profile, call.To, call.Data, call.Value); err != nil {
		return err
	}
	b.call, b.commands = call, calldata.Commands
	return nil
}

// simulate runs the very bytes from the wallet, on the quote's state.
func (s *Service) simulate(ctx context.Context, b *draft) error {
	outcome, err := s.cfg.Router.Simulate(ctx, routing.Simulation{
		From: b.wallet, To: b.call.To, Data: b.call.Data, Value: b.call.Value,
		Block: b.quote.Block, GasPrice: b.quote.GasPrice, Gas: b.quote.Gas,
		Swap: &routing.Pair{TokenIn: b.in.Address, TokenOut: b.out.Address},
	})
	if err != nil {
		return fmt.Errorf("simulate the swap: %w", err)
	}
	if fault := b.fault(outcome); fault != "" {
		b.facts.Simulation = policy.Fail(fault)
		b.warnings = append(b.warnings, Warning{levelHigh, "the simulation failed: " + fault})
		return nil
	}
	b.gas = outcome.Gas
	if outcome.Received == nil {
		b.facts.Simulation = policy.Pass(fmt.Sprintf("runs in %d gas; this endpoint cannot show what arrives", b.gas))
		return nil
	}
	b.facts.Simulation = policy.Pass(fmt.Sprintf("runs in %d gas, and %s arrives", b.gas, amountOf(outcome.Received, b.out)))
	if outcome.Received.Cmp(b.net) < 0 {
		b.warnings = append(b.warnings, Warning{levelMedium,
			fmt.Sprintf("in the simulation %s arrives, not the quoted %s", amountOf(outcome.Received, b.out), amountOf(b.net, b.out))})
	}
	return nil
}

// fault says how a simulated swap broke its terms, or returns "".
func (d *deal) fault(outcome routing.Outcome) string {
	switch {
	case !outcome.OK:
		return "it fails: " + text.Sanitize(outcome.Reason, maxReason)
	case outcome.Received != nil && outcome.Received.Cmp(d.minOut) < 0:
		return fmt.Sprintf("only %s arrives, below the minimum of %s", amountOf(outcome.Received, d.out), amountOf(d.minOut, d.out))
	case outcome.Spent != nil && outcome.Spent.Cmp(d.maxIn) > 0:
		return fmt.Sprintf("it takes %s, above the stated %s", amountOf(outcome.Spent, d.in), amountOf(d.maxIn, d.in))
	}
	return ""
}
