package main

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"regexp"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
)

// policyFile wants USDG's address.
const policyFile = `{
  "name": "demo",
  "perTradeUsd": 1000,
  "dailyUsd": 10000,
  "maxSlippageBps": 50,
  "maxPriceImpactPct": 1,
  "allowVerifiedStockTokens": true,
  "allowlist": [{"symbol": "ETH", "address": "ETH"}, {"symbol": "USDG", "address": %q}]
}
`

// The agent's two orders, in USDG.
const (
	withinCap = "500"
	overCap   = "5000"
)

// poolID finds what would not fit on a line, and its first few digits.
var poolID = regexp.MustCompile(`(0x[0-9a-f]{8})[0-9a-f]{56}`)

func (d *demo) wallet() devnet.Wallet { return d.chain.Wallets[0] }

func (d *demo) order(amount string) trade.Order {
	return trade.Order{
		TokenIn: text.Hex(d.chain.Tokens["USDG"].Address), TokenOut: "ETH", Amount: amount,
		From: text.Hex(d.wallet().Address),
	}
}

func (d *demo) trade(ctx context.Context) (err error) {
	d.section("An agent buys ETH through the MCP server")
	if err := os.WriteFile(d.folder.policy(), fmt.Appendf(nil, policyFile, text.Hex(d.chain.Tokens["USDG"].Address)), 0o600); err != nil {
		return err
	}
	entry, err := d.folder.entry()
	if err != nil {
		return err
	}
	a, err := connect(ctx, entry)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	quote, err := d.quote(ctx, a)
	if err != nil {
		return err
	}
	tx, err := d.build(ctx, a)
	if err != nil {
		return err
	}
	if err := d.swap(ctx, tx, quote); err != nil {
		return err
	}
	return d.overspend(ctx, a)
}

func (d *demo) quote(ctx context.Context, a agent) (trade.Quote, error) {
	var result trade.QuoteResult
	if err := a.call(ctx, "quote", d.order(withinCap), &result); err != nil {
		return trade.Quote{}, err
	}
	q := result.Quote
	d.item("quote", "%s USDG buys %s ETH", q.AmountIn, q.AmountOut)
	for _, path := range q.Route {
		d.item("  route", "%s through %s", report.Percent(path.ShareBps), poolID.ReplaceAllString(strings.Join(path.Hops, ", then "), "$1…"))
	}
	for _, excluded := range q.Excluded {
		d.item("  left out", "hook %s: %s", strings.ToLower(excluded.Hook), excluded.Reason)
	}
	return q, nil
}

// build sends the approvals that the first build_swap asks for, and returns the second one's transaction.
func (d *demo) build(ctx context.Context, a agent) (*trade.Tx, error) {
	var first, second trade.Result
	if err := a.call(ctx, "build_swap", d.order(withinCap), &first); err != nil {
		return nil, err
	}
	d.item("build_swap", "%s", first.Status)
	for _, approval := range first.Approvals {
		if _, err := d.send(ctx, approval.To, approval.Data, approval.Value); err != nil {
			return nil, err
		}
		d.item("  sent", "%s", approval.Description)
	}
	if err := a.call(ctx, "build_swap", d.order(withinCap), &second); err != nil {
		return nil, err
	}
	if second.Tx == nil {
		return nil, fmt.Errorf("build_swap says %s after the approvals", second.Status)
	}
	d.item("build_swap", "%s: every rule passed, and %s of today's %s is spent",
		second.Status, report.USD(&second.SpentTodayUSD), report.USD(&second.DailyCapUSD))
	return second.Tx, nil
}

// swap sends the transaction, and fails unless the wallet moves by exactly what was quoted.
func (d *demo) swap(ctx context.Context, tx *trade.Tx, q trade.Quote) error {
	usdgBefore, ethBefore, err := d.balances(ctx)
	if err != nil {
		return err
	}
	receipt, err := d.send(ctx, tx.To, tx.Data, tx.Value)
	if err != nil {
		return err
	}
	d.item("  sent", "the swap, mined in block %d for %s gas", receipt.BlockNumber, report.Count(int64(receipt.GasUsed)))
	usdg, eth, err := d.balances(ctx)
	if err != nil {
		return err
	}
	eth.Add(eth, new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed)))
	paid := units.Format(usdg.Sub(usdgBefore, usdg), q.TokenIn.Decimals)
	received := units.Format(eth.Sub(eth, ethBefore), q.TokenOut.Decimals)
	if paid != q.AmountIn || received != q.AmountOut {
		return fmt.Errorf("the wallet paid %s USDG for %s ETH, but the quote was %s for %s", paid, received, q.AmountIn, q.AmountOut)
	}
	d.item("wallet", "-%s USDG, +%s ETH before gas: the quote, to the wei", paid, received)
	return nil
}

func (d *demo) overspend(ctx context.Context, a agent) error {
	d.section("The agent asks for more than its policy allows")
	err := a.call(ctx, "build_swap", d.order(overCap), new(trade.Result))
	if err == nil {
		return fmt.Errorf("the policy did not refuse %s USDG", overCap)
	}
	refusal, ok := errors.AsType[*policy.Refusal](err)
	if !ok {
		return err
	}
	d.item("build_swap", "%s USDG for ETH gets no calldata", overCap)
	for _, reason := range policy.Reasons(refusal.Rules) {
		d.item("  refused", "%s", reason)
	}
	return nil
}

// send does the wallet's part: the server holds no key.
func (d *demo) send(ctx context.Context, to, data, value string) (*types.Receipt, error) {
	wei, ok := new(big.Int).SetString(value, 10)
	if !ok {
		return nil, fmt.Errorf("the server gave %q as a transaction's value", value)
	}
	return d.chain.Send(ctx, devnet.Tx{From: d.wallet().Address, To: common.HexToAddress(to), Data: common.FromHex(data), Value: wei})
}

func (d *demo) balances(ctx context.Context) (usdg, eth *big.Int, err error) {
	if usdg, err = d.chain.Balance(ctx, d.chain.Tokens["USDG"].Address, d.wallet().Address); err != nil {
		return nil, nil, err
	}
	eth, err = d.chain.Balance(ctx, common.Address{}, d.wallet().Address)
	return usdg, eth, err
}
