package main

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/internal/trade/fills"
)

// buyNVDA is the agent's order for an amount of USDG.
func (d *demo) buyNVDA(amount string) trade.Order {
	tokens := d.chain.Tokens
	return trade.Order{TokenIn: text.Hex(tokens["USDG"].Address), TokenOut: text.Hex(tokens["NVDA"].Address), Amount: amount, From: text.Hex(agentWallet)}
}

func (d *demo) trade(ctx context.Context) error {
	d.section("An agent buys NVDA through the MCP server")
	order := d.buyNVDA("500")
	quote, err := d.quote(ctx, order)
	if err != nil {
		return err
	}
	tx, err := d.build(ctx, order)
	if err != nil {
		return err
	}
	hash, err := d.swap(ctx, tx, quote)
	if err != nil {
		return err
	}
	return d.showStatus(ctx, hash, quote)
}

// quote fails unless the route leaves out the hook that cheats.
func (d *demo) quote(ctx context.Context, order trade.Order) (trade.Quote, error) {
	var result trade.QuoteResult
	if err := d.agent.call(ctx, "quote", order, &result); err != nil {
		return trade.Quote{}, err
	}
	q, cheat := result.Quote, d.traps.cheat.Address
	if !slices.ContainsFunc(q.Excluded, func(e trade.ExcludedHook) bool { return common.HexToAddress(e.Hook) == cheat }) {
		return q, fmt.Errorf("the quote did not leave out hook %s", text.Hex(cheat))
	}
	d.item("quote", "%s USDG buys %s NVDA", q.AmountIn, q.AmountOut)
	for _, path := range q.Route {
		d.item("  route", "%s through %s", report.Percent(path.ShareBps), abridge(strings.Join(path.Hops, ", then ")))
	}
	for _, excluded := range q.Excluded {
		d.item("  left out", "hook %s: %s", abridge(excluded.Hook), abridge(excluded.Reason))
	}
	return q, nil
}

// build sends the approvals that the first build_swap asks for, and returns the second one's transaction.
func (d *demo) build(ctx context.Context, order trade.Order) (*trade.Tx, error) {
	var first, second trade.Result
	if err := d.agent.call(ctx, "build_swap", order, &first); err != nil {
		return nil, err
	}
	d.item("build_swap", "%s", first.Status)
	for _, approval := range first.Approvals {
		if _, err := d.send(ctx, approval.To, approval.Data, approval.Value); err != nil {
			return nil, err
		}
		d.item("  sent", "%s", approval.Description)
	}
	if err := d.agent.call(ctx, "build_swap", order, &second); err != nil {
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
func (d *demo) swap(ctx context.Context, tx *trade.Tx, q trade.Quote) (hash common.Hash, err error) {
	usdgBefore, nvdaBefore, err := d.balances(ctx)
	if err != nil {
		return hash, err
	}
	receipt, err := d.send(ctx, tx.To, tx.Data, tx.Value)
	if err != nil {
		return hash, err
	}
	d.item("  sent", "the swap, mined in block %d for %s gas", receipt.BlockNumber, report.Count(receipt.GasUsed))
	usdg, nvda, err := d.balances(ctx)
	if err != nil {
		return hash, err
	}
	paid := units.Format(usdg.Sub(usdgBefore, usdg), q.TokenIn.Decimals)
	received := units.Format(nvda.Sub(nvda, nvdaBefore), q.TokenOut.Decimals)
	if paid != q.AmountIn || received != q.AmountOut {
		return hash, fmt.Errorf("the wallet paid %s USDG for %s NVDA, but the quote was %s for %s", paid, received, q.AmountIn, q.AmountOut)
	}
	d.item("wallet", "-%s USDG, +%s NVDA: the quote, to the wei", paid, received)
	return receipt.TxHash, nil
}

func (d *demo) showStatus(ctx context.Context, hash common.Hash, q trade.Quote) error {
	var r fills.Report
	if err := d.agent.call(ctx, "trade_status", map[string]any{"txHash": hash}, &r); err != nil {
		return err
	}
	if r.AmountIn == nil || r.AmountOut == nil || r.ShortfallBps == nil || r.HookTakeBps == nil {
		return fmt.Errorf("trade_status says %s, and has not measured the fill", r.Status)
	}
	if *r.AmountIn != q.AmountIn || *r.AmountOut != q.AmountOut {
		return fmt.Errorf("trade_status says %s USDG for %s NVDA, which is not how the wallet moved", *r.AmountIn, *r.AmountOut)
	}
	d.item("trade_status", "%s: %s USDG for %s NVDA and %s of gas; %g%% short of the quote; hooks took %g%%",
		r.Status, *r.AmountIn, *r.AmountOut, report.USD(r.GasUSD), *r.ShortfallBps/100, *r.HookTakeBps/100)
	return nil
}

// send does the wallet's part: the server holds no key.
func (d *demo) send(ctx context.Context, to, data, value string) (*types.Receipt, error) {
	wei, ok := new(big.Int).SetString(value, 10)
	if !ok {
		return nil, fmt.Errorf("the server gave %q as a transaction's value", value)
	}
	return d.chain.Send(ctx, devnet.Tx{From: agentWallet, To: common.HexToAddress(to), Data: common.FromHex(data), Value: wei})
}

func (d *demo) balances(ctx context.Context) (usdg, nvda *big.Int, err error) {
	if usdg, err = d.chain.Balance(ctx, d.chain.Tokens["USDG"].Address, agentWallet); err != nil {
		return nil, nil, err
	}
	nvda, err = d.chain.Balance(ctx, d.chain.Tokens["NVDA"].Address, agentWallet)
	return usdg, nvda, err
}
