package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/store"
)

// format is the flags that choose how rows are printed.
type format struct{ json, csv bool }

func (f *format) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print a JSON array with one object a row")
	cmd.Flags().BoolVar(&f.csv, "csv", false, "print CSV with a header")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
}

// print writes data for a program, or else lets forPeople write.
func (f format) print(out io.Writer, data table.Table, forPeople func(io.Writer) error) error {
	switch {
	case f.json:
		return data.WriteJSON(out)
	case f.csv:
		return data.WriteCSV(out)
	}
	return forPeople(out)
}

// existing makes an opener refuse a missing file, which a mistyped --db would
// otherwise turn into an empty answer or a new index.
func existing(open opener) opener {
	return func(ctx context.Context, path string, p *chain.Profile) (*store.Store, error) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no index at %s; make one with `indexer run`", path)
		}
		return open(ctx, path, p)
	}
}

// read opens the index for a command that answers from it, and warns on standard
// error if that answer may be out of date or incomplete.
func read(cmd *cobra.Command, flags *settings.Chain, work func(session) error) error {
	return with(cmd.Context(), flags, existing(store.OpenReader), cli.Logger(), func(s session) error {
		status, err := s.index.Status(cmd.Context())
		if err != nil {
			return err
		}
		if status.Empty() {
			return fmt.Errorf("the index %s is empty; fill it with `indexer run`", s.index.Path())
		}
		if err := work(s); err != nil {
			return err
		}
		if problem := status.Problem(0); problem != "" {
			cmd.PrintErrln(problem)
		}
		if done := status.SwapProgress(); done < 1 {
			cmd.PrintErrf("The index has read %d%% of its history for swaps, so counts and volumes are partial.\n", int(100*done))
		}
		return nil
	})
}
