package mcpcmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade/fills"
)

// searchTime bounds the search for fills, so that the ledger also shows while offline.
const searchTime = 20 * time.Second

var outcomes = []ledger.Outcome{ledger.Allowed, ledger.Refused, ledger.NeedsApproval, ledger.Released, ledger.Imported}

type ledgerFlags struct {
	asJSON, asCSV bool
	limit         int
	since         string
	outcome       ledger.Outcome
}

// ledgerLine is a decision, with what became of it if it was a swap.
type ledgerLine struct {
	ledger.Decision
	Route []ledger.Leg   `json:"route,omitempty"`
	Fills []fills.Report `json:"fills,omitempty"`
}

func ledgerCommand(flags *settings.Chain) *cobra.Command {
	var f ledgerFlags
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Show the policy's decisions and each trade's fills, newest first",
		Long: `Shows what was spent in the last 24 hours, and each decision of the policy. It
first searches the chain for fills of calldata that is still unaccounted for.
` + whichLedger,
		Example: `  mcp ledger
  mcp ledger --outcome refused --json
  mcp ledger --since 30d --csv`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd, *flags) },
	}
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON, with every rule of each decision")
	cmd.Flags().BoolVar(&f.asCSV, "csv", false, "print CSV, with a row for each fill")
	cmd.Flags().IntVar(&f.limit, "limit", 50, "show at most this many `decisions`; with --since or --csv the default is all")
	cmd.Flags().StringVar(&f.since, "since", "", "show only decisions since this `time`: a span such as 7d, or a date in UTC")
	cmd.Flags().StringVar((*string)(&f.outcome), "outcome", "", fmt.Sprintf("show only one `outcome` of %s", outcomes))
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	return cmd
}

func (f ledgerFlags) run(cmd *cobra.Command, flags settings.Chain) error {
	since, err := units.ParseSince(f.since, time.Now())
	switch {
	case err != nil:
		return cli.Misuse(fmt.Errorf("--since: %w", err))
	case f.outcome != "" && !slices.Contains(outcomes, f.outcome):
		return cli.Misuse(fmt.Errorf("--outcome must be one of %s", outcomes))
	case f.limit < 1:
		return cli.Misuse(errors.New("--limit must be at least 1"))
	case !cmd.Flags().Changed("limit") && (f.asCSV || f.since != ""):
		f.limit = -1
	}
	book, err := openLedger(flags)
	if err != nil {
		return err
	}
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	unsearched := searchFills(ctx, flags, book)
	lines, err := f.read(ctx, book, since)
	if err != nil {
		return err
	}
	if unsearched != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: fills may be missing, since the chain could not be searched:", unsearched)
	}
	switch _, err := os.Stat(book.Path()); {
	case f.asJSON:
		return table.WriteValue(out, lines)
	case f.asCSV:
		return fillTable(lines).WriteCSV(out)
	case errors.Is(err, fs.ErrNotExist):
		_, err := fmt.Fprintf(out, "There is no ledger at %s. If yours is elsewhere, name it in HOOKLINE_LEDGER_FILE.\n", book.Path())
		return err
	}
	return printLedger(ctx, out, book, lines)
}

func searchFills(ctx context.Context, flags settings.Chain, book *ledger.Ledger) error {
	profile, err := flags.Profile()
	if err != nil {
		return err
	}
	client, err := chain.NewClient(profile, chain.Options{UserAgent: "hookline/" + cli.Version()})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	return (&fills.Tracker{Client: client, Profile: profile, Ledger: book}).Search(ctx)
}

func (f ledgerFlags) read(ctx context.Context, book *ledger.Ledger, since time.Time) ([]ledgerLine, error) {
	decisions, err := book.Decisions(ctx, f.outcome, since, f.limit)
	if err != nil {
		return nil, err
	}
	trades, err := book.Trades(ctx, ledger.TradeFilter{Since: since, Limit: f.limit})
	byID := map[int64]ledger.Trade{}
	for _, t := range trades {
		byID[t.ID] = t
	}
	lines := make([]ledgerLine, len(decisions))
	for i, d := range decisions {
		lines[i].Decision = d
		if t, ok := byID[d.ID]; ok {
			lines[i].Route, lines[i].Fills = t.Route, fills.DescribeAll(t)
		}
	}
	return lines, err
}
