package mcpcmd

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/report/table"
)

func paymentsCommand() *cobra.Command {
	var asJSON bool
	check := &cobra.Command{
		Use:   "check",
		Short: "Ask the live payment providers for lists and quotes",
		Long: `Reads each provider's lists and previews a swap of 0.1 ETH from Base, for an
exact input and an exact output. It creates no order and moves no money. The
Monero route is checked if its keys are set. Exits 1 if any step fails.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := payments.ConfigFromEnv()
			if err != nil {
				return err
			}
			service, err := payments.New(config)
			if err != nil {
				return err
			}
			probes := service.Check(cmd.Context())
			if err := printProbes(cmd.OutOrStdout(), probes, asJSON); err != nil {
				return err
			}
			if slices.ContainsFunc(probes, func(p payments.Probe) bool { return !p.OK }) {
				return errors.New("a provider failed the check")
			}
			return nil
		},
	}
	check.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd := &cobra.Command{Use: "payments", Short: "Check the payment providers"}
	cmd.AddCommand(check)
	return cmd
}

func printProbes(out io.Writer, probes []payments.Probe, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(probes)
	}
	rows := table.Table{Header: []string{"PROVIDER", "STEP", "RESULT", "DETAIL"}}
	for _, p := range probes {
		result := "FAILED"
		if p.OK {
			result = "ok"
		}
		rows.Add(p.Provider, p.Step, result, p.Detail)
	}
	return rows.WriteText(out)
}
