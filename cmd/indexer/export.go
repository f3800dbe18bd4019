package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/cmd/indexer/internal/export"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/store"
)

func exportCommand(flags *settings.Chain) *cobra.Command {
	var dir string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Write the index to Parquet",
		Long: `Writes the swaps of v4 and of v3 as Parquet files in a folder for each day, with
pools, hooks and tokens beside them. Run it again to add what is new: swaps that
have since aged out of the index stay in the folder.`,
		Example: `  indexer export --out archive`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if dir == "" {
				return cli.Misuse(errors.New("--out must name a folder"))
			}
			return with(cmd.Context(), flags, existing(store.OpenReader), cli.Logger(), func(s session) error {
				summary, err := export.Write(cmd.Context(), s.index, dir)
				if err != nil {
					return err
				}
				if asJSON {
					return json.NewEncoder(cmd.OutOrStdout()).Encode(summary)
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s in %s to %s, and left %s unchanged.\n",
					report.Plural(summary.Swaps, "swap"), report.Plural(summary.Written, "file"), dir, report.Plural(summary.Unchanged, "file"))
				return err
			})
		},
	}
	cmd.Flags().StringVar(&dir, "out", "", "the `folder` to write to")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	_ = cmd.MarkFlagDirname("out") // fails only for an unknown flag
	return cmd
}

// archiveTo is the indexer.Options.Archive of --archive, or nil without a folder.
func (s session) archiveTo(dir string) func(context.Context) error {
	if dir == "" {
		return nil
	}
	return func(ctx context.Context) error {
		_, err := export.Write(ctx, s.index, dir)
		return err
	}
}
