package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/trade"
)

func (d *demo) showRefusals(ctx context.Context) error {
	d.section("A honeypot, and an order over the cap")
	honeypot := d.traps.honeypot
	d.item("the trap", "%s is on the owner's allowlist, and passes a test that buys and sells in one call", honeypot.Symbol)
	order := trade.Order{TokenIn: "ETH", TokenOut: text.Hex(honeypot.Address), Amount: "0.03", From: text.Hex(agentWallet)}
	if err := d.showRefusal(ctx, order, "ETH for "+honeypot.Symbol, policy.RuleSellable); err != nil {
		return err
	}
	return d.showRefusal(ctx, d.buyNVDA("5000"), "USDG for NVDA", policy.RulePerTrade)
}

// showRefusal fails unless the rule refuses the order.
func (d *demo) showRefusal(ctx context.Context, order trade.Order, pair, rule string) error {
	err := d.agent.call(ctx, "build_swap", order, new(trade.Result))
	if err == nil {
		return fmt.Errorf("the policy did not refuse %s %s", order.Amount, pair)
	}
	refusal, ok := errors.AsType[*policy.Refusal](err)
	if !ok || !slices.Contains(refusal.RefusedBy, rule) {
		return fmt.Errorf("the rule %q did not refuse %s %s: %w", rule, order.Amount, pair, err)
	}
	d.item("build_swap", "%s %s gets no calldata", order.Amount, pair)
	for _, reason := range policy.Reasons(refusal.Rules) {
		d.item("  refused", "%s", reason)
	}
	return nil
}
