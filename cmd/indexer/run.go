package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/cmd/indexer/internal/alert"
	"github.com/hookline/hookline/cmd/indexer/internal/progress"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/passport"
)

// heapGoal is a soft limit on Go's memory. The backfill makes garbage by the
// gigabyte, and left alone the collector lets the heap double.
const heapGoal = 128 << 20

type runFlags struct {
	web                        listenFlags
	history, trustAge, archive string
	once                       bool
}

func runCommand(flags *settings.Chain) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Follow the chain into the index",
		Long: `Follows the head, and behind it reads pools back to the chain's start and swaps
back to --history. Quotes work once it has seen which pools are trading. Stop it
at any time: it goes on where it left off.`,
		Example: `  indexer run
  indexer run --history 30d --listen 127.0.0.1:8090
  indexer run --once --rpc https://rpc.example/KEY`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			history, historyErr := parseHistory(f.history)
			trustAge, trustErr := settings.TrustAge(f.trustAge)
			if err := cmp.Or(historyErr, trustErr); err != nil {
				return cli.Misuse(err)
			}
			if f.archive != "" {
				if err := os.MkdirAll(f.archive, 0o755); err != nil {
					return fmt.Errorf("--archive: %w", err)
				}
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(heapGoal)
			}
			display := progress.New(os.Stderr)
			return with(cmd.Context(), flags, converting(display.Log), display.Log, func(s session) error {
				opts := indexer.Options{
					History: history, Inspector: s.inspector(s.client.Background(), trustAge), Archive: s.archiveTo(f.archive), Logger: s.log,
				}
				defer postLedgerAlerts(cmd.Context(), *flags, s)()
				return f.run(cmd.Context(), s, opts, display)
			})
		},
	}
	cmd.Flags().StringVar(&f.history, "history", "", "how far back swaps are fetched and kept: a `span` such as 30d, or all (default: as last time, or 2d)")
	cmd.Flags().StringVar(&f.trustAge, "trust-age", "", "how old a hook's first pool must be before it is pinned: a `span` (default $HOOKLINE_TRUST_AGE, or 24h)")
	cmd.Flags().StringVar(&f.archive, "archive", "", "write swaps to Parquet in this `folder` before they age out")
	cmd.Flags().BoolVar(&f.once, "once", false, "catch up, run every job until nothing is due, and exit: with 1 if one failed")
	f.web.bind(cmd, "")
	complete(cmd, "history", oneOf("2d", "7d", "30d", "all"))
	complete(cmd, "archive", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return cmd
}

func parseHistory(s string) (time.Duration, error) {
	switch strings.ToLower(s) {
	case "":
		return 0, nil
	case "all":
		return indexer.KeepAll, nil
	}
	history, err := units.ParseDuration(s)
	if err != nil {
		return 0, fmt.Errorf("--history: %w, or all", err)
	}
	if history < indexer.MinHistory {
		return 0, fmt.Errorf("--history must be at least %.0fm", indexer.MinHistory.Minutes())
	}
	return history, nil
}

func (f runFlags) run(ctx context.Context, s session, opts indexer.Options, display *progress.Display) error {
	webhook, err := alert.New(settings.Get("WEBHOOK_URL"), trust.In(s.index), s.profile)
	if err != nil {
		return err
	}
	opts.Jobs = append(opts.Jobs, indexer.Job{Name: "alerts", Every: 2 * time.Second, Run: func(ctx context.Context) (bool, error) {
		sent, err := webhook.Deliver(ctx)
		return sent > 0, err
	}})
	opts.Jobs = append(opts.Jobs, indexer.Job{Name: "token passports", Every: 20 * time.Second, Run: passport.NewTokens(opts.Inspector).RunDue})
	x, err := indexer.New(s.client, s.profile, s.index, opts)
	if err != nil {
		return err
	}
	s.log.Info("indexing", "chain", s.profile.ChainID, "index", s.index.Path())

	group, ctx := errgroup.WithContext(ctx)
	sidework, stop := context.WithCancel(ctx)
	defer stop()
	if f.web.address != "" {
		listener, err := f.web.listen()
		if err != nil {
			return err
		}
		group.Go(func() error { return f.web.serve(sidework, s, listener, x) })
	}
	group.Go(func() error {
		display.Watch(sidework, s.index, func() uint64 { return x.Stats().Logs })
		return nil
	})
	group.Go(func() error {
		defer stop()
		if !f.once {
			return x.Run(ctx)
		}
		err := x.Once(ctx)
		s.log.Info("requests", requestsByJob(s.client)...)
		if errors.Is(err, context.Canceled) {
			return errors.New("stopped before it had caught up")
		}
		return err
	})
	return group.Wait()
}

// requestsByJob is log attributes: each job's name and its number of requests.
func requestsByJob(client *chain.Client) (attributes []any) {
	stats := client.JobStats()
	for _, job := range slices.Sorted(maps.Keys(stats)) {
		attributes = append(attributes, strings.ReplaceAll(job, " ", "_"), stats[job].Requests)
	}
	return attributes
}
