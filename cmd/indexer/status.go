package main

import (
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/store"
)

func statusCommand(flags *settings.Chain) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how current and how complete the index is",
		Long: `Shows the newest indexed block, the lag, and the blocks that each stream has read.
Provisional blocks have their rows, but are so new that they will be read again.
It does not call the chain, and exits 0 for an empty or stale index too.`,
		Example: `  indexer status
  indexer status --json | jq .ok`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return with(cmd.Context(), flags, store.OpenReader, cli.Logger(), func(s session) error {
				status, err := report.ReadStatus(cmd.Context(), s.index, s.profile)
				if err != nil {
					return err
				}
				if asJSON {
					return table.WriteValue(cmd.OutOrStdout(), status)
				}
				return status.WriteText(cmd.OutOrStdout())
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
