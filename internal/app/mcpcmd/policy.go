package mcpcmd

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/policy"
)

func policyCommand(flags *settings.Chain) *cobra.Command {
	cmd := &cobra.Command{Use: "policy", Short: "Write, extend or check a spending policy"}
	cmd.AddCommand(policyInitCommand(flags), policyAddCommand(flags), &cobra.Command{
		Use:   "check [FILE]",
		Short: "Print what a policy file allows and leaves open, or why it is refused",
		Long: `Reads a policy file as the server would, and prints what it allows and what it
leaves open. It asks the chain about each listed token, and exits 1 for an impostor
or an address without code. To put the file in force, name it in
HOOKLINE_POLICY_FILE in your MCP client's entry, and restart the server.
FILE defaults to $HOOKLINE_POLICY_FILE, or policy.json.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return checkPolicy(cmd, *flags, args) },
	}, &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a policy file",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), policy.Schema)
			return err
		},
	})
	return cmd
}

func checkPolicy(cmd *cobra.Command, flags settings.Chain, args []string) error {
	if slices.Contains(args, "") { // an unset shell variable must not pass another file
		return cli.Misuse(errors.New("the file name is empty"))
	}
	profile, profileErr := flags.Profile()
	file, err := policyFile(strings.Join(args, ""))
	if err := cmp.Or(profileErr, err); err != nil {
		return err
	}
	p, err := policy.Load(file, "", profile)
	if err != nil {
		return err
	}
	for _, warning := range p.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
	out := cmd.OutOrStdout()
	fmt.Fprint(out, p.Describe())
	list := func(heading string, lines []string) {
		for _, line := range lines {
			fmt.Fprintf(out, "%s  %s\n", heading, line)
			heading = ""
		}
	}
	list("\nLeft open:\n", p.Openings())

	var faults []string
	market, err := openTokens(cmd, flags, profile)
	if err == nil {
		defer market.Close()
		faults, err = market.AllowlistFaults(cmd.Context(), p.Allowlist)
	}
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: the listed tokens could not be checked:", err)
	} else if stocks, _ := market.Store.StockTokens(cmd.Context()); len(stocks) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: the index has no Stock Tokens, so their impostors go unseen until `indexer run` has found them")
	}
	if list("\nWrong tokens:\n", faults); faults != nil {
		return errors.New("the allowlist has wrong tokens; `mcp policy add SYMBOL` adds a genuine one")
	}
	return nil
}

// openTokens opens the market for looking tokens up, with no ledger.
func openTokens(cmd *cobra.Command, flags settings.Chain, profile *chain.Profile) (*app.Market, error) {
	return app.OpenMarket(cmd.Context(), flags, app.Spending{Profile: profile, Policy: policy.Default(profile)}, slog.New(slog.DiscardHandler))
}
