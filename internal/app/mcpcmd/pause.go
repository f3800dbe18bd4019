package mcpcmd

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger"
)

const whichLedger = `It uses $HOOKLINE_LEDGER_FILE or $ZHOOK_LEDGER_FILE, or else the ledger that goes
with the index. If your MCP client's entry sets one of these, set it here too.`

func pauseCommand(flags *settings.Chain) *cobra.Command {
	return &cobra.Command{
		Use:   "pause",
		Short: "Stop all spending, in every server that shares the ledger",
		Long: `From their next call, every server and trader that shares the ledger refuses each
trade, transfer and payment, also after a restart, until mcp resume. Calldata that
has already left stays valid for its 20 minutes.
` + whichLedger,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			book, err := openLedger(*flags)
			if err != nil {
				return err
			}
			_, missing := os.Stat(book.Path())
			if err := book.Pause(cmd.Context()); err != nil {
				return err
			}
			if missing != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning: there was no ledger there. If your agent has traded, it uses another, which is not paused: name that in HOOKLINE_LEDGER_FILE.")
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Paused: nothing that uses %s spends until `mcp resume`.\n", book.Path())
			return err
		},
	}
}

func resumeCommand(flags *settings.Chain) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "End a pause",
		Long:  "Lets the servers that share the ledger spend again.\n" + whichLedger,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			book, err := openLedger(*flags)
			if err != nil {
				return err
			}
			if used := book.Usage(cmd.Context(), ledger.KindSwap, 0); used.Err == nil && used.PausedAt == 0 {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is not paused.\n", book.Path())
				return err
			}
			if err := book.Resume(cmd.Context()); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Resumed: what uses %s may spend again.\n", book.Path())
			return err
		},
	}
}

func openLedger(flags settings.Chain) (*ledger.Ledger, error) {
	profile, err := flags.Profile()
	if err != nil {
		return nil, err
	}
	if err := flags.KeepLedgerChoice(profile); err != nil {
		return nil, err
	}
	return app.OpenLedger(flags, profile)
}
