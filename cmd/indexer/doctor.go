package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/cmd/indexer/internal/doctor"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
)

func doctorCommand(flags *settings.Chain) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the endpoints, contracts, index and policy, and say what to mend",
		Long: `Checks each endpoint, the pinned contracts, Sourcify, the index, the disk, the
policy and the ledger, asks for one small quote and replays one swap. It changes
nothing and takes at most a minute. Exits 1 if a check fails; a warning is not
a failure.`,
		Example: `  indexer doctor
  indexer doctor --json | jq '.checks[] | select(.status != "ok")'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			found := doctor.Examine(cmd.Context(), *flags)
			if cmd.Context().Err() != nil {
				return errors.New("interrupted")
			}
			if asJSON {
				err = table.WriteValue(cmd.OutOrStdout(), found)
			} else {
				err = found.WriteText(cmd.OutOrStdout())
			}
			if err == nil && !found.OK {
				err = fmt.Errorf("%s failed", report.Plural(found.Failures, "check"))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
