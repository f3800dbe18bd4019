package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

func pinCommand(flags *settings.Chain) *cobra.Command {
	cmd := &cobra.Command{Use: "pin", Short: "List pinned code, or accept a change"}
	cmd.AddCommand(pinListCommand(flags), pinAcceptCommand(flags))
	return cmd
}

func pinListCommand(flags *settings.Chain) *cobra.Command {
	var f format
	var typed string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the pins of hooks and of the profile's contracts",
		Long: `Lists pins as the indexer last saw them, the changed first. Only "match" is
trusted. A "changed" address stays so until "indexer pin accept".`,
		Example: `  indexer pin list
  indexer pin list --status changed --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := report.Choose("status", typed, report.PinStatuses, "")
			if err != nil {
				return cli.Misuse(err)
			}
			return read(cmd, flags, func(s session) error {
				pins, err := report.ReadPins(cmd.Context(), s.index, trust.PinFilter{Status: status})
				if err != nil {
					return err
				}
				return f.print(cmd.OutOrStdout(), pins.Data(), pins.WriteText)
			})
		},
	}
	cmd.Flags().StringVar(&typed, "status", "", "only pins of this `status`: match, changed, new or no-code")
	f.bind(cmd)
	complete(cmd, "status", oneOf(report.PinStatuses...))
	return cmd
}

func pinAcceptCommand(flags *settings.Chain) *cobra.Command {
	var f format
	cmd := &cobra.Command{
		Use:   "accept ADDRESS",
		Short: "Accept the code that an address runs now",
		Long: `Reads the address's code from the chain, through any proxies, and makes that its
pin. A hook is probed on the spot and need not wait for its trust age, but one
that fails stays untrusted. It may run beside the indexer.`,
		Example: `  indexer pin list --status changed
  indexer passport $HOOK
  indexer pin accept $HOOK`,
		Args:              cli.OneArg,
		ValidArgsFunction: fromIndex(flags, changedAddresses),
		RunE: func(cmd *cobra.Command, args []string) error {
			address, err := text.Address(args[0])
			if err != nil {
				return cli.Misuse(err)
			}
			return with(cmd.Context(), flags, existing(store.Open), cli.Logger(), func(s session) error {
				return accept(cmd.Context(), s, address, f, cmd.OutOrStdout())
			})
		},
	}
	f.bind(cmd)
	return cmd
}

func accept(ctx context.Context, s session, address common.Address, f format, out io.Writer) error {
	if err := s.inspector(s.client, 0).Accept(ctx, address); err != nil {
		return err
	}
	pins, err := report.ReadPins(ctx, s.index, trust.PinFilter{Addresses: []common.Address{address}})
	if err != nil {
		return err
	}
	return f.print(out, pins.Data(), func(w io.Writer) error {
		var t table.Table
		for _, pin := range pins {
			t.Add("Accepted", fmt.Sprintf("the code of %s at block %d", text.Hex(address), pin.CheckedBlock))
			if pin.Title != "" {
				t.Add("Name", pin.Title)
			}
			t.Add("Codehash", pin.Codehash)
			if pin.Proxy != "" {
				t.Add("Implementation", text.Hex(pin.Implementation)+" ("+pin.Proxy+")")
			}
			t.Add("Status", pin.Status+": "+cmp.Or(pin.Reason, "it is trusted"))
		}
		return t.WriteText(w)
	})
}
