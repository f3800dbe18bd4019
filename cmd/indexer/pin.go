package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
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

type acceptFlags struct {
	format
	dryRun bool
	code   string
}

func pinAcceptCommand(flags *settings.Chain) *cobra.Command {
	var f acceptFlags
	cmd := &cobra.Command{
		Use:   "accept ADDRESS",
		Short: "Accept the code that an address runs now",
		Long: `Reads the address's code from the chain, through any proxies, shows it against
the pin, and makes exactly that code the pin. A hook is probed on the spot and need
not wait for its trust age, but one that fails stays untrusted. It may run beside
the indexer.

To study the code first, use --dry-run, and then give --code the fingerprint that
it printed: any other code is refused.`,
		Example: `  indexer pin list --status changed
  indexer pin accept $HOOK --dry-run
  indexer pin accept $HOOK`,
		Args:              cli.OneArg,
		ValidArgsFunction: fromIndex(flags, changedAddresses),
		RunE: func(cmd *cobra.Command, args []string) error {
			address, err := text.Address(args[0])
			if err != nil {
				return cli.Misuse(err)
			}
			return with(cmd.Context(), flags, existing(converting(cli.Logger())), cli.Logger(), func(s session) error {
				return f.accept(cmd, s, address)
			})
		},
	}
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the pinned code against the present, and accept nothing")
	cmd.Flags().StringVar(&f.code, "code", "", "accept only the code with this `fingerprint`")
	f.bind(cmd)
	return cmd
}

func (f acceptFlags) accept(cmd *cobra.Command, s session, address common.Address) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	review, err := s.inspector(s.client, 0).Review(ctx, address)
	if err != nil {
		return err
	}
	shown := report.Review{Review: review}
	if f.dryRun {
		return f.print(out, shown.Data(), shown.WriteText)
	}
	if cmd.Flags().Changed("code") && !strings.EqualFold(strings.TrimSpace(f.code), review.Fingerprint.Hex()) {
		return errors.Join(shown.WriteText(cmd.ErrOrStderr()), errors.New("the address runs other code than --code names, and nothing was accepted"))
	}
	if err := review.Accept(ctx); err != nil {
		return err
	}
	pins, err := report.ReadPins(ctx, s.index, trust.PinFilter{Addresses: []common.Address{address}})
	if err != nil {
		return err
	}
	if f.format != (format{}) { // a program reads the output, so the person gets the rest
		if err := shown.WriteText(cmd.ErrOrStderr()); err != nil {
			return err
		}
	}
	return f.print(out, pins.Data(), func(w io.Writer) error {
		var t table.Table
		for _, pin := range pins {
			t.Add("Accepted", fmt.Sprintf("the code of %s at block %d", text.Hex(address), review.Block))
			if pin.Title != "" {
				t.Add("Name", pin.Title)
			}
			shown.AddTo(&t)
			t.Add("Status", pin.Status+": "+cmp.Or(pin.Reason, "it is trusted"))
		}
		return t.WriteText(w)
	})
}
