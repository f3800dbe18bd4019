package mcpcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/trade/fills"
)

// maxSummary has room for an amount and two addresses.
const maxSummary = 120

func printLedger(ctx context.Context, out io.Writer, book *ledger.Ledger, lines []ledgerLine) error {
	trades, payments := book.Usage(ctx, ledger.KindSwap, 0), book.Usage(ctx, ledger.KindPayment, 0)
	if err := cmp.Or(trades.Err, payments.Err); err != nil {
		return err
	}
	fmt.Fprintf(out, "Ledger %s\n", book.Path())
	for _, paused := range trades.PauseRules() {
		fmt.Fprintf(out, "Paused: %s\n", paused.Detail)
	}
	fmt.Fprintf(out, "Trades in the last 24 h: %d, for %s\n", trades.Count, trades.Spent)
	if payments.Count > 0 {
		fmt.Fprintf(out, "Payments in the last 24 h: %d, for %s\n", payments.Count, payments.Spent)
	}
	if fmt.Fprintln(out); len(lines) == 0 {
		_, err := fmt.Fprintln(out, "No decision matches.")
		return err
	}
	decisions := table.Table{Header: []string{"TIME (UTC)", "KIND", "OUTCOME", "USD", "REQUEST", "FAILED RULES OR FILLS"}}
	for _, line := range lines {
		usd := "-" // refused before it was priced
		if line.USD > 0 {
			usd = fmt.Sprintf("%.2f", line.USD)
		}
		results := line.failedRules()
		for _, fill := range line.Fills {
			results = append(results, describeFill(fill))
		}
		decisions.Add(line.At.Format(time.DateTime), line.Kind, line.Outcome, table.Figure(usd), text.Sanitize(line.Summary, maxSummary), strings.Join(results, ", "))
	}
	return decisions.WriteText(out)
}

func (l ledgerLine) failedRules() (names []string) {
	for _, rule := range l.Rules {
		if rule.Failed() {
			names = append(names, rule.Rule)
		}
	}
	return names
}

func describeFill(f fills.Report) string {
	switch {
	case f.TxHash == nil:
		return string(f.Status)
	case f.AmountOut == nil:
		return fmt.Sprintf("%s in %s", f.Status, f.TxHash)
	}
	return fmt.Sprintf("got %s %s in %s", *f.AmountOut, f.TokenOut.Symbol, f.TxHash)
}

// fillTable has a row for each fill, and one for a decision that has none. A decision's
// dollars stand in its first row alone, so that the column sums to what was counted.
func fillTable(lines []ledgerLine) table.Table {
	t := table.Table{Header: strings.Fields(`id time kind outcome usd policy wallet summary failed_rules status tx_hash fill_time
		token_in symbol_in token_out symbol_out quoted_in quoted_out amount_in amount_out gas_usd shortfall_bps hook_take_bps estimated`)}
	for _, l := range lines {
		decision := func(usd any) []any {
			return []any{l.ID, l.At.Format(time.RFC3339), l.Kind, l.Outcome, usd, l.Policy, l.Wallet, l.Summary, strings.Join(l.failedRules(), "; ")}
		}
		row := decision(l.USD)
		if l.Fills == nil {
			t.Add(append(row, make([]any, len(t.Header)-len(row))...)...)
		}
		for _, f := range l.Fills {
			var mined any
			if f.Block != 0 {
				mined = f.Time.Format(time.RFC3339)
			}
			t.Add(append(row, f.Status, table.Nullable(f.TxHash), mined, f.TokenIn.Address, f.TokenIn.Symbol, f.TokenOut.Address, f.TokenOut.Symbol,
				f.QuotedIn, f.QuotedOut, table.Nullable(f.AmountIn), table.Nullable(f.AmountOut),
				table.Nullable(f.GasUSD), table.Nullable(f.ShortfallBps), table.Nullable(f.HookTakeBps), f.Estimated)...)
			row = decision(nil)
		}
	}
	return t
}
