package mcpcmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/policy"
)

func policyCommand(chain *settings.Chain) *cobra.Command {
	cmd := &cobra.Command{Use: "policy", Short: "Check a spending policy, or print its JSON Schema"}
	cmd.AddCommand(&cobra.Command{
		Use:   "check FILE",
		Short: "Print what a policy file allows, or why it is refused",
		Long: `Reads a policy file as the server would, and prints what it allows. To put it in
force, name it in HOOKLINE_POLICY_FILE in your MCP client's entry, and restart
the server. docs/safety.md has a policy to start from.`,
		Args: cli.OneArg,
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" { // Load would describe the built-in policy
				return cli.Misuse(errors.New("the file name is empty"))
			}
			profile, err := chain.Profile()
			if err != nil {
				return err
			}
			p, err := policy.Load(args[0], "", profile)
			if err != nil {
				return err
			}
			for _, warning := range p.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), p.Describe())
			return err
		},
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
