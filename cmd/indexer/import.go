package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
)

const maxHooklist = 64 << 20

func importCommand(flags *settings.Chain) *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Add outside data to the index"}
	cmd.AddCommand(&cobra.Command{
		Use:   "hooklist FILE",
		Short: "Add names and audit links from Uniswap's hooklist",
		Long: `Reads hooklist.json from https://github.com/Uniswap/hooklist, or one of its
single-hook files, and stores the entries for this chain. Being listed changes no
score and no pin. It may run before the indexer's first start, or beside it.`,
		Example: `  indexer import hooklist hooklist.json`,
		Args:    cli.OneArg,
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := text.ReadFile(args[0], maxHooklist)
			if err != nil {
				return err
			}
			return with(cmd.Context(), flags, converting(cli.Logger()), cli.Logger(), func(s session) error {
				n, err := s.inspector(s.client, 0).ImportHooklist(cmd.Context(), data)
				if err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "Imported %s of chain %d from Uniswap's hooklist.\n", report.Plural(n, "hook"), s.profile.ChainID)
				}
				return err
			})
		},
	})
	return cmd
}
