package doctor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
)

// quoteETH is how much the quote sells.
const quoteETH = "0.001"

// checkMarket goes through what the MCP server is made of, less the endpoints that failed.
func (e *exam) checkMarket(ctx context.Context) []Check {
	if needs := e.marketNeeds(); needs != "" {
		return []Check{skipped("contracts", needs), skipped("quote", needs)}
	}
	profile := *e.profile
	profile.RPCURLs = e.usable
	spending := app.Spending{Profile: &profile, Policy: cmp.Or(e.policy, policy.Default(&profile)), Ledger: e.ledger}
	market, err := app.OpenMarket(ctx, e.flags, spending, slog.New(slog.DiscardHandler))
	if err != nil {
		return []Check{
			failure("settings", "Mend or unset it: the MCP server does not start until then.", "%s", err),
			skipped("contracts", "sound settings"), skipped("quote", "sound settings"),
		}
	}
	defer market.Close()
	return slices.Concat(checkContracts(ctx, market.Inspector), checkAllowlist(ctx, market), one(e.checkQuote(ctx, market.Trade)), e.checkFeeds(ctx, market.Trade))
}

func (e *exam) marketNeeds() string {
	switch {
	case len(e.usable) == 0:
		return "a usable endpoint"
	case e.status == nil:
		return "a usable index"
	case e.ledger == nil:
		return "a ledger"
	}
	return ""
}

func checkContracts(ctx context.Context, inspector *passport.Inspector) (checks []Check) {
	const fix = "Trades that rely on it are refused. Check its address and codehash in the chain profile. " +
		"After an upgrade that you have reviewed, update the profile, or see `indexer pin --help`."
	found, err := inspector.Recheck(ctx, chain.Latest, nil)
	if err != nil {
		return one(failure("contracts", "The endpoint must serve eth_call and eth_getCode. Try another"+where, "they could not be read: %s", err))
	}
	var matching []string
	for _, pin := range found.Contracts {
		switch {
		case pin.Size == 0:
			checks = append(checks, failure("contracts", "Check its address in the chain profile.", "%s has no code at %s", pin.Name, text.Hex(pin.Address)))
		case pin.Status != passport.Match:
			checks = append(checks, failure("contracts", fix, "%s at %s: %s", pin.Name, text.Hex(pin.Address), pin.Reason))
		default:
			matching = append(matching, pin.Name)
		}
	}
	if matching != nil {
		checks = append(checks, passed("contracts", "as pinned: %s", strings.Join(matching, ", ")))
	}
	return checks
}

func (e *exam) checkQuote(ctx context.Context, service *trade.Service) Check {
	began := time.Now()
	result, err := service.Quote(ctx, trade.Order{TokenIn: "ETH", TokenOut: text.Hex(e.profile.Contracts.USDG.Address), Amount: quoteETH})
	switch {
	case errors.Is(err, routing.ErrNoRoute) && e.status.Problem(e.chainHead) != "":
		return warning("quote", "Give `indexer run` a minute to find pools, and ask again.", "no pool of ETH and USDG is known yet")
	case err != nil:
		return failure("quote", "Mend any other failure first. If there is none, try another provider"+where, "%s ETH for USDG: %s", quoteETH, err)
	}
	return passed("quote", "%s ETH buys %s USDG at block %d, in %d ms", quoteETH, result.Quote.AmountOut, result.Quote.Block, time.Since(began).Milliseconds())
}
