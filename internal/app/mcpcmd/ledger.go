package mcpcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text"
)

// maxSummary has room for an amount and two addresses.
const maxSummary = 120

var outcomes = []ledger.Outcome{ledger.Allowed, ledger.Refused, ledger.NeedsApproval, ledger.Released, ledger.Imported}

func ledgerCommand(chain *settings.Chain) *cobra.Command {
	var (
		asJSON  bool
		limit   int
		outcome ledger.Outcome
	)
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Show the policy's decisions, newest first",
		Long: `Shows what was spent in the last 24 hours, and each decision of the policy.
It reads $HOOKLINE_LEDGER_FILE or $ZHOOK_LEDGER_FILE, or else the ledger beside
the index. If your MCP client's entry sets one of these, set it here too.`,
		Example: `  mcp ledger
  mcp ledger --outcome refused --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if outcome != "" && !slices.Contains(outcomes, outcome) {
				return cli.Misuse(fmt.Errorf("--outcome must be one of %s", outcomes))
			}
			if limit < 1 {
				return cli.Misuse(errors.New("--limit must be at least 1"))
			}
			profile, err := chain.Profile()
			if err != nil {
				return err
			}
			book, err := app.OpenLedger(*chain, profile)
			if err != nil {
				return err
			}
			decisions, err := book.Decisions(cmd.Context(), outcome, time.Time{}, limit)
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(decisions)
			}
			if _, err := os.Stat(book.Path()); errors.Is(err, fs.ErrNotExist) {
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "There is no ledger at %s. If yours is elsewhere, name it in HOOKLINE_LEDGER_FILE.\n", book.Path())
				return err
			}
			if err := printTotals(cmd.Context(), cmd.OutOrStdout(), book); err != nil {
				return err
			}
			return printDecisions(cmd.OutOrStdout(), decisions)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every rule of each decision")
	cmd.Flags().IntVar(&limit, "limit", 50, "show at most this many `decisions`")
	cmd.Flags().StringVar((*string)(&outcome), "outcome", "", fmt.Sprintf("show only one `outcome` of %s", outcomes))
	return cmd
}

func printTotals(ctx context.Context, out io.Writer, book *ledger.Ledger) error {
	trades, payments := book.Usage(ctx, ledger.KindSwap, 0), book.Usage(ctx, ledger.KindPayment, 0)
	if err := cmp.Or(trades.Err, payments.Err); err != nil {
		return err
	}
	fmt.Fprintf(out, "Ledger %s\nTrades in the last 24 h: %d, for %s\n", book.Path(), trades.Count, trades.Spent)
	if payments.Count > 0 {
		fmt.Fprintf(out, "Payments in the last 24 h: %d, for %s\n", payments.Count, payments.Spent)
	}
	_, err := fmt.Fprintln(out)
	return err
}

func printDecisions(out io.Writer, decisions []ledger.Decision) error {
	if len(decisions) == 0 {
		_, err := fmt.Fprintln(out, "No decision matches.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TIME (UTC)\tKIND\tOUTCOME\tUSD\tREQUEST\tFAILED RULES")
	for _, d := range decisions {
		var failed []string
		for _, rule := range d.Rules {
			if rule.Failed() {
				failed = append(failed, rule.Rule)
			}
		}
		usd := "-" // refused before it was priced
		if d.USD > 0 {
			usd = fmt.Sprintf("%.2f", d.USD)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			d.At.Format(time.DateTime), d.Kind, d.Outcome, usd, text.Sanitize(d.Summary, maxSummary), strings.Join(failed, ", "))
	}
	return table.Flush()
}
