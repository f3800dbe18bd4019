package portfolio

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/routing"
)

// Each exit is a quote, and the rate limit is shared with trades. Positions that the
// time does not reach, the smallest, say so.
const (
	exitsAtOnce = 3
	exitsTime   = 20 * time.Second
)

// quoteExits quotes the sale of each whole position from this wallet.
func (s *Service) quoteExits(ctx context.Context, p *Portfolio) {
	ctx, cancel := context.WithTimeout(ctx, exitsTime)
	defer cancel()
	usdg := s.Profile.Contracts.USDG.Address.Hex()
	var group errgroup.Group
	group.SetLimit(exitsAtOnce)
	for i := range p.Positions {
		position := &p.Positions[i]
		if position.Address == usdg || position.Balance == "0" {
			position.ExitUSD = position.ValueUSD
			continue
		}
		group.Go(func() error {
			_, poolsKnown, _ := s.Store.Token(ctx, common.HexToAddress(position.Address)) // a failure is a no
			quoted, err := s.Trade.Quote(ctx, trade.Order{TokenIn: position.Address, TokenOut: usdg, Amount: position.Balance, From: p.Wallet})
			position.ExitUSD, position.Note = exit(quoted, err, poolsKnown)
			position.Note = text.Sanitize(position.Note, 240)
			return nil
		})
	}
	_ = group.Wait() // none fails
}

// exit is zero for a sale that cannot be made, and nil if that is not known. The
// allowlist and the caps are the owner's to lift, and do not count.
func exit(quoted trade.QuoteResult, err error, poolsKnown bool) (usd *float64, note string) {
	rules := quoted.Policy.Rules
	switch refusal, refused := errors.AsType[*trade.Refusal](err); {
	case refused: // what stops it also stops its quote
		rules = refusal.Rules
	case errors.Is(err, routing.ErrNoRoute) && poolsKnown:
		return new(0.0), "it cannot be sold: " + err.Error()
	case err != nil:
		return nil, "its sale could not be quoted: " + err.Error()
	}
	for _, rule := range rules {
		switch {
		case rule.Rule == policy.RuleSellable && quoted.Unsellable && !rule.Failed():
			return new(0.0), "it cannot be sold: the sale would revert"
		case !rule.Failed():
		case rule.Rule == policy.RuleSellable, rule.Rule == policy.RuleIssuer:
			return new(0.0), "it cannot be sold: " + rule.Detail
		case rule.Rule == policy.RuleHooks, rule.Rule == policy.RulePins, rule.Rule == policy.RuleBlockAge:
			note = "no trusted route sells it: " + rule.Detail
		}
	}
	proceeds, err := strconv.ParseFloat(quoted.Quote.AmountOutAfterFee, 64)
	if err != nil || note != "" {
		return nil, note
	}
	return &proceeds, ""
}
