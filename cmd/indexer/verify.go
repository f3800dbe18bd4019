package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/store"
)

type verifyFlags struct {
	blocks       store.Range
	repair, json bool
}

func verifyCommand(flags *settings.Chain) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Compare the stored logs with the chain",
		Long: `Reads every covered block again, and the holes between them, and names each range
in which the index differs from the chain.
It exits 1 if any is left. It may run beside the indexer, and is
most telling against another provider than the one that filled the index.`,
		Example: `  indexer verify
  indexer verify --from 150000000 --repair --rpc https://rpc.example/KEY`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.blocks.To == 0 {
				f.blocks.To = math.MaxInt64
			}
			if f.blocks.From > f.blocks.To {
				return cli.Misuse(errors.New("--from is past --to"))
			}
			open := store.OpenReader
			if f.repair {
				open = converting(cli.Logger())
			}
			return with(cmd.Context(), flags, existing(open), cli.Logger(), func(s session) error {
				return f.verify(cmd.Context(), s, cmd.OutOrStdout())
			})
		},
	}
	cmd.Flags().Uint64Var(&f.blocks.From, "from", 0, "the first `block` to compare")
	cmd.Flags().Uint64Var(&f.blocks.To, "to", 0, "the last `block` to compare (default: the head)")
	cmd.Flags().BoolVar(&f.repair, "repair", false, "replace each differing range with what the chain has")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	return cmd
}

func (f verifyFlags) verify(ctx context.Context, s session, out io.Writer) error {
	status, err := s.index.Status(ctx)
	if err != nil {
		return err
	}
	if status.Empty() {
		return fmt.Errorf("the index %s is empty; fill it with `indexer run`", s.index.Path())
	}
	x, err := indexer.New(s.client, s.profile, s.index, indexer.Options{Logger: s.log})
	if err != nil {
		return err
	}
	differences, left := []indexer.Difference{}, 0
	// An indexer may be running, and taking most of the same rate limit.
	ctx = chain.WithJob(ctx, chain.Job{Name: "verify", Share: 0.1})
	err = x.Verify(ctx, f.blocks, f.repair, func(d indexer.Difference) {
		differences = append(differences, d)
		if !d.Repaired {
			left++
		}
		if !f.json {
			fmt.Fprintln(out, describeDifference(d))
		}
	})
	switch {
	case err != nil:
		return err
	case f.json:
		err = json.NewEncoder(out).Encode(map[string]any{"ok": left == 0, "differences": differences})
	case left == 0 && status.SwapProgress() < 1 && len(differences) == 0:
		fmt.Fprintf(out, "What the index has agrees with the chain, but it has read only %d%% of its history for swaps.\n", int(100*status.SwapProgress()))
	case left == 0:
		fmt.Fprintln(out, "The index agrees with the chain.")
	}
	switch {
	case left > 0 && f.repair:
		return fmt.Errorf("ranges left as they were: %d; try another endpoint with --rpc", left)
	case left > 0:
		return fmt.Errorf("ranges that differ: %d; --repair fetches them again", left)
	}
	return err
}

func describeDifference(d indexer.Difference) string {
	line := fmt.Sprintf("blocks %d to %d (%s): %d logs missing, %d rows not on the chain", d.From, d.To, d.Stream, d.Missing, d.Surplus)
	switch {
	case d.Repaired:
		return line + "; repaired"
	case d.Doubtful:
		return line + "; kept, since the endpoint may not serve blocks this old"
	}
	return line
}
