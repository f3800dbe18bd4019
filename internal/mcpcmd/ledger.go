package mcpcmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/cli"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/settings"
	"github.com/hookline/hookline/internal/text"
)

var outcomes = []policy.Outcome{policy.Allowed, policy.Refused, policy.NeedsApproval, policy.Released, policy.Imported}

func ledgerCommand(chain *settings.Chain) *cobra.Command {
	var (
		asJSON  bool
		limit   int
		outcome policy.Outcome
	)
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Show the policy's decisions, newest first",
		Args:  cobra.NoArgs,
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
			ledger, err := app.OpenLedger(*chain, profile)
			if err != nil {
				return err
			}
			decisions, err := ledger.Decisions(cmd.Context(), outcome, limit)
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(decisions)
			}
			used := ledger.Usage(cmd.Context(), policy.KindSwap, 0)
			if used.Err != nil {
				return used.Err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Ledger %s\nTrades in the last 24 h: %d, for %s\n\n", ledger.Path(), used.Count, used.Spent)
			return printDecisions(cmd.OutOrStdout(), decisions)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every rule of each decision")
	cmd.Flags().IntVar(&limit, "limit", 50, "show at most this `many`")
	cmd.Flags().StringVar((*string)(&outcome), "outcome", "", fmt.Sprintf("show only one `outcome` of %s", outcomes))
	return cmd
}

func printDecisions(out io.Writer, decisions []policy.Decision) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TIME (UTC)\tKIND\tOUTCOME\tUSD\tREQUEST\tFAILED RULES")
	for _, d := range decisions {
		var failed []string
		for _, rule := range d.Rules {
			if rule.Failed() {
				failed = append(failed, rule.Rule)
			}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%.2f\t%s\t%s\n",
			d.At.Format(time.DateTime), d.Kind, d.Outcome, d.USD, text.Inert(d.Summary, 70), strings.Join(failed, ", "))
	}
	return table.Flush()
}
