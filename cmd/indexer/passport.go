package main

import (
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

func passportCommand(flags *settings.Chain) *cobra.Command {
	var asJSON, asHook, asToken bool
	cmd := &cobra.Command{
		Use:   "passport ADDRESS",
		Short: "Show what a hook or a token can do and was measured to do",
		Long: `Prints the passport of a hook or a token from the index. For an address that has
none yet, or a token whose passport is old, it builds one from the chain, and
stores nothing. An address that is both is taken for a hook.`,
		Example: `  indexer passport $(indexer hooks --limit 1 --json | jq -r '.[0].hook')
  indexer passport $HOOK --json | jq .behavior
  indexer passport --token $TOKEN`,
		Args:              cli.OneArg,
		ValidArgsFunction: fromIndex(flags, hookAddresses),
		RunE: func(cmd *cobra.Command, args []string) error {
			address, err := text.Address(args[0])
			if err != nil {
				return cli.Misuse(err)
			}
			return read(cmd, flags, func(s session) error {
				if asToken || !asHook && isToken(cmd, s, address) {
					return showToken(cmd, s, address, asJSON)
				}
				p, err := findPassport(cmd, s, address)
				if err != nil {
					return err
				}
				if asJSON {
					return table.WriteValue(cmd.OutOrStdout(), p)
				}
				return report.WritePassport(cmd.OutOrStdout(), p)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the whole passport as JSON")
	cmd.Flags().BoolVar(&asHook, "hook", false, "take the address for a hook")
	cmd.Flags().BoolVar(&asToken, "token", false, "take the address for a token")
	cmd.MarkFlagsMutuallyExclusive("hook", "token")
	return cmd
}

func findPassport(cmd *cobra.Command, s session, hook common.Address) (*passport.Passport, error) {
	stored, err := trust.In(s.index).Evidence(cmd.Context(), hook)
	if err != nil {
		return nil, err
	}
	p, err := s.inspector(s.client, 0).Passport(cmd.Context(), hook)
	switch {
	case stored == nil && err != nil:
		return nil, fmt.Errorf("the index has no passport for %s, and building one failed: %w", text.Hex(hook), err)
	case stored == nil:
		cmd.PrintErrln("The index has no passport for this address; this one was built from the chain.")
	}
	return p, err
}
