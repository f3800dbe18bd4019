package main

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/token/genuine"
)

type hooksFlags struct {
	report.Criteria
	format
	limit int
}

func hooksCommand(flags *settings.Chain) *cobra.Command {
	var f hooksFlags
	cmd := &cobra.Command{
		Use:   "hooks",
		Short: "Rank hooks by swaps, volume, earnings, active pools or the value that they hold",
		Long: `Ranks hooks over a window that ends at the newest indexed block. Volume is an
estimate in USD: "unpriced" is not zero, and a plus means that unpriced swaps
come on top. TAKE is what a hook was measured to keep beyond the LP fee.
With --sort earnings, EARNINGS is what it kept in the window, and AUDITED the part
of that which is exact, from replayed swaps. With --sort tvl, TVL is what its
pools hold. Either stands in place of VOLUME; --json and --csv have every figure.`,
		Example: `  indexer hooks
  indexer hooks --sort volume --window 7d --organic
  indexer hooks --sort earnings
  indexer hooks --token NVDA --flag afterSwapReturnDelta
  indexer hooks --rating very-high --limit 0 --csv > risky.csv`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(); err != nil {
				return cli.Misuse(err)
			}
			return read(cmd, flags, func(s session) error { return f.rank(cmd, s) })
		},
	}
	cmd.Flags().StringVar(&f.Sort, "sort", "swaps", "rank by this `figure`: swaps, volume, pools, tvl or earnings")
	cmd.Flags().StringVar(&f.Window, "window", "24h", "count over this `span`: 1h, 24h, 7d or all")
	cmd.Flags().StringVar(&f.Token, "token", "", "only hooks with a pool of this `token`: an address, ETH, WETH, USDG or a Stock Token's symbol")
	cmd.Flags().StringSliceVar(&f.Flags, "flag", nil, "only hooks with all these `permissions`, such as beforeSwap")
	cmd.Flags().StringVar(&f.Rating, "rating", "", "only hooks of this `risk`: low, medium, high, very-high or not-a-hook")
	cmd.Flags().BoolVar(&f.Organic, "organic", false, "leave out pools that a handful of accounts trade, and hooks' own swaps")
	cmd.Flags().IntVar(&f.limit, "limit", 25, "how many `hooks` to show; 0 shows all")
	f.bind(cmd)
	complete(cmd, "sort", oneOf(report.Sorts...))
	complete(cmd, "window", oneOf(report.Windows...))
	complete(cmd, "flag", oneOf(report.FlagNames...))
	complete(cmd, "rating", oneOf(report.Ratings...))
	complete(cmd, "token", fromIndex(flags, genuineSymbols))
	return cmd
}

// check finds the mistakes that need no index.
func (f hooksFlags) check() error {
	if f.limit < 0 {
		return errors.New("--limit must not be negative")
	}
	f.Token = ""
	_, err := f.Filter(genuine.Set{})
	return err
}

func (f hooksFlags) rank(cmd *cobra.Command, s session) error {
	tokens, err := genuine.Load(cmd.Context(), s.index, s.profile)
	if err != nil {
		return err
	}
	filter, err := f.Filter(tokens)
	if err != nil {
		return cli.Misuse(err)
	}
	if filter.Limit = f.limit; f.limit == 0 {
		filter.Limit = math.MaxInt32
	}
	ranking, err := report.Rank(cmd.Context(), s.index, filter)
	if err != nil {
		return err
	}
	shortfall, err := report.Shortfall(cmd.Context(), s.index, ranking.Filter.Window)
	if err != nil {
		return err
	}
	if err := f.print(cmd.OutOrStdout(), ranking.Data(), ranking.WriteText); err != nil {
		return err
	}
	if shortfall != "" {
		cmd.PrintErrln(shortfall)
	}
	return nil
}
