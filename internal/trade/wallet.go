package trade

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/routing"
)

// The approvals that can be missing.
const (
	missingERC20   = "erc20-approve-permit2"
	missingPermit2 = "permit2-approve-router"
)

// approvalLife is how long the router's allowance lasts: time to send it and
// build again, plus that swap's own deadline.
const approvalLife = time.Hour

// funds is what a wallet holds of the token that it sells, and has approved.
type funds struct {
	balance             *big.Int // nil: the token would not say
	toPermit2, toRouter *big.Int // nil for ETH
	expires             uint64   // when toRouter lapses
}

func (s *Service) readFunds(ctx context.Context, block uint64, owner, token common.Address) (funds, error) {
	if token == ether {
		f := funds{balance: new(big.Int)}
		return f, s.cfg.Client.Do(ctx, chain.Balance(owner, block, f.balance))
	}
	permit2, router := s.cfg.Profile.Contracts.Permit2.Address, s.cfg.Profile.Contracts.UniversalRouter.Address
	replies, _, err := evm.ReadAll(ctx, s.cfg.Client, block, []evm.Read{
		{To: token, Data: erc20.BalanceOf(owner)},
		{To: token, Data: erc20.Allowance(owner, permit2)},
		{To: permit2, Data: erc20.Permit2Allowance(owner, token, router)},
	})
	if err != nil {
		return funds{}, fmt.Errorf("read the wallet: %w", err)
	}
	f := funds{balance: replies[0].Uint(), toPermit2: new(big.Int), toRouter: new(big.Int)}
	if allowance := replies[1].Uint(); allowance != nil {
		f.toPermit2 = allowance
	}
	if reply := replies[2]; reply.OK && len(reply.Data) >= 64 { // amount, expiration, nonce
		f.toRouter, f.expires = reply.Uint(), new(big.Int).SetBytes(reply.Data[32:64]).Uint64()
	}
	return f, nil
}

func (f funds) covers(amount *big.Int, token erc20.Token) policy.Finding {
	switch {
	case f.balance == nil:
		return policy.Fail(label(token) + " does not answer balanceOf()")
	case f.balance.Cmp(amount) < 0:
		return policy.Fail(fmt.Sprintf("the wallet holds %s and needs %s", amountOf(f.balance, token), amountOf(amount, token)))
	}
	return policy.Pass("the wallet holds " + amountOf(f.balance, token))
}

// approved is the most that the router can take until the deadline, or nil if
// the token needs no approval.
func (f funds) approved(deadline uint64) *big.Int {
	switch {
	case f.toPermit2 == nil:
		return nil
	case f.expires < deadline:
		return new(big.Int)
	case f.toPermit2.Cmp(f.toRouter) < 0:
		return f.toPermit2
	}
	return f.toRouter
}

// approvals returns what the wallet must still approve, for exactly this swap.
func (s *Service) approvals(ctx context.Context, t *priced) (calls []Approval, missing []string, err error) {
	if t.in.Address == ether {
		return nil, nil, nil
	}
	permit2, router := s.cfg.Profile.Contracts.Permit2.Address, s.cfg.Profile.Contracts.UniversalRouter.Address
	amount := amountOf(t.maxIn, t.in)
	add := func(to common.Address, data []byte, description string) {
		calls = append(calls, Approval{
			To: to.Hex(), Data: hexutil.Encode(data), Value: "0", Description: description,
			Call: Call{To: to, Data: data, Value: new(big.Int)},
		})
	}
	if t.funds.toPermit2.Cmp(t.maxIn) < 0 {
		approve := erc20.Approve(permit2, t.maxIn)
		reset, err := s.needsReset(ctx, t, approve)
		if err != nil {
			return nil, nil, err
		}
		if reset {
			add(t.in.Address, erc20.Approve(permit2, new(big.Int)), "Clear Permit2's old allowance, as this token demands before a new one")
		}
		add(t.in.Address, approve, "Let Permit2 move exactly "+amount)
		missing = append(missing, missingERC20)
	}
	if t.funds.toRouter.Cmp(t.maxIn) < 0 || t.funds.expires < t.deadline {
		expiry := time.Unix(int64(t.now), 0).Add(approvalLife).UTC()
		add(permit2, erc20.Permit2Approve(t.in.Address, router, t.maxIn, expiry),
			fmt.Sprintf("Let the Universal Router spend exactly %s through Permit2 until %s", amount, expiry.Format(time.RFC3339)))
		missing = append(missing, missingPermit2)
	}
	return calls, missing, nil
}

// needsReset finds the tokens that, like USDT, refuse to replace one allowance with another.
func (s *Service) needsReset(ctx context.Context, t *priced, approve []byte) (bool, error) {
	if t.funds.toPermit2.Sign() == 0 {
		return false, nil
	}
	outcome, err := s.cfg.Router.Simulate(ctx, routing.Simulation{
		From: t.wallet, To: t.in.Address, Data: approve, Block: t.quote.Block, GasPrice: t.quote.GasPrice, Fund: true,
	})
	return !outcome.OK, err
}
