package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

const (
	// maxInput is far past the longest statement that the store takes.
	maxInput = 1 << 20
	// maxMebibytes keeps a limit from overflowing when it is turned into bytes.
	maxMebibytes = 1 << 20
)

type sqlFlags struct {
	format
	rows           int
	output, memory int64 // in MiB
	timeout        time.Duration
}

func sqlCommand(flags *settings.Chain) *cobra.Command {
	var f sqlFlags
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run one read-only SQL statement on the index",
		Long: `Runs one SQLite statement that only reads. "-" takes it from standard input.
The main views are v_hooks, v_hook_ranks, v_pools, v_swaps, v_tokens and
v_pin_events. docs/sql.md has them all, and a cookbook.

A result that passes a limit is an error, and nothing is printed. Integers are
exact: in JSON, one beyond 2^53 is a string.`,
		Example: `  indexer sql "SELECT name FROM sqlite_schema WHERE name GLOB 'v_*'"
  indexer sql "SELECT name FROM pragma_table_info('v_hooks')"
  indexer sql --json "SELECT hook, swaps_24h FROM v_hooks ORDER BY 2 DESC LIMIT 5"
  indexer sql --csv - < query.sql > result.csv`,
		Args:              cli.OneArg,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.rows <= 0 || min(f.output, f.memory) <= 0 || f.timeout <= 0 {
				return cli.Misuse(errors.New("--max-rows, --max-output, --max-memory and --timeout must be above 0"))
			}
			query, err := statement(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			return read(cmd, flags, func(s session) error { return f.run(cmd, s, query) })
		},
	}
	f.bind(cmd)
	cmd.Flags().IntVar(&f.rows, "max-rows", 1_000_000, "the most `rows` in a result")
	cmd.Flags().Int64Var(&f.output, "max-output", 512, "the largest result, in `MiB`")
	cmd.Flags().Int64Var(&f.memory, "max-memory", 2048, "the most memory for sorts and temporary tables, in `MiB`")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 10*time.Minute, "how long the statement may run")
	return cmd
}

func statement(arg string, stdin io.Reader) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	raw, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	if err == nil && len(raw) > maxInput {
		err = errors.New("it is too long for a statement")
	}
	if err == nil {
		raw, err = text.Decode(raw)
	}
	if err != nil {
		return "", fmt.Errorf("standard input: %w", err)
	}
	return string(raw), nil
}

func (f sqlFlags) run(cmd *cobra.Command, s session, query string) error {
	rows, err := s.index.Query(cmd.Context(), query, store.QueryLimits{
		Rows: f.rows, Bytes: int(min(f.output, maxMebibytes) << 20), Memory: min(f.memory, maxMebibytes) << 20, Time: f.timeout,
	})
	switch {
	case errors.Is(err, store.ErrQueryTime):
		return fmt.Errorf("%w; raise --timeout", err)
	case errors.Is(err, store.ErrQueryMemory):
		return fmt.Errorf("%w; raise --max-memory", err)
	case err != nil:
		return err
	case rows.CutBy == "rows":
		return fmt.Errorf("the result has more than %s; add a LIMIT or raise --max-rows", report.Plural(f.rows, "row"))
	case rows.CutBy != "":
		return fmt.Errorf("the result is larger than %d MiB; select less or raise --max-output", f.output)
	}
	result := table.Table{Header: rows.Columns, Rows: rows.Values}
	return f.print(cmd.OutOrStdout(), result, result.WriteText)
}
