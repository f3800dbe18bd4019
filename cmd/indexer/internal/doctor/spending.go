package doctor

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/report"
)

type spendingFacts struct {
	policy *policy.Policy // nil if it is broken
	ledger *ledger.Ledger // nil if it has no name
}

func (e *exam) checkSpending(ctx context.Context) []Check {
	return append(e.checkPolicy(), e.checkLedger(ctx))
}

func (e *exam) checkPolicy() []Check {
	p, err := app.LoadPolicy(e.profile)
	if err != nil {
		return one(failure("policy", "Mend what HOOKLINE_POLICY_FILE or HOOKLINE_POLICY names: the MCP server does not start until then.", "%s", err))
	}
	e.policy = p
	checks := one(passed("policy", "%s: %s a trade and %s a day", p.Source, p.PerTradeUSD, p.DailyUSD))
	for _, ignored := range p.Warnings {
		checks = append(checks, warning("policy", "Remove or respell it; `mcp policy schema` lists the fields.", "%s", ignored))
	}
	if open := p.Openings(); open != nil {
		checks = append(checks, passed("policy", "left open: %s", strings.Join(open, ". Also, ")))
	}
	return checks
}

func (e *exam) checkLedger(ctx context.Context) Check {
	const move = "Give HOOKLINE_LEDGER_FILE a file of its own, in a folder that you may write."
	book, err := app.OpenLedger(e.flags, e.profile)
	if err != nil {
		return failure("ledger", move, "%s", err)
	}
	book = book.Passive()
	e.ledger = book
	dir := nearestExisting(filepath.Dir(book.Path()))
	if err := writable(dir); err != nil {
		return failure("ledger", move, "%s cannot be written: %s", dir, err)
	}
	used := book.Usage(ctx, ledger.KindSwap, 0)
	switch {
	case used.Err != nil:
		return failure("ledger", "Every trade is refused until you restore it from a backup. Moving it away begins a new one, and forgets today's spending.", "%s", used.Err)
	case used.PausedAt != 0:
		return warning("ledger", "Run `mcp resume` to let it spend again.", "%s is paused", book.Path())
	case !exists(book.Path()):
		return passed("ledger", "%s will be made at the first trade", book.Path())
	}
	return passed("ledger", "%s: %s for %s in the last 24 h", book.Path(), report.Plural(used.Count, "trade"), used.Spent)
}

func checkAllowlist(ctx context.Context, market *app.Market) (checks []Check) {
	faults, err := market.AllowlistFaults(ctx, market.Policy.Allowlist)
	for _, fault := range faults {
		checks = append(checks, failure("policy", "Take it off the allowlist. `mcp policy add SYMBOL` adds the genuine token.", "%s", fault))
	}
	if err != nil {
		checks = append(checks, warning("policy", "Mend any failure of the endpoints, and ask again.", "the listed tokens could not be checked: %s", err))
	}
	return checks
}
