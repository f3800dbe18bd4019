package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/passport/audit"
	"github.com/hookline/hookline/store"
)

const needsArchive = "name an archive endpoint with --rpc"

type auditFlags struct {
	since, tx string
	limit     int
	format
}

func auditCommand(flags *settings.Chain) *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit {HOOK | --tx HASH}",
		Short: "Replay settled swaps, and compare each with its quote",
		Long: `Runs each swap's block again to learn the hook's exact take, and whether the
trader got less than could have been quoted. What it finds goes into the index,
where a worse fill ends the trust in its pool. It may run beside the indexer.
The public endpoint keeps about eight minutes of state; older swaps need an
archive endpoint.`,
		Example: `  indexer audit $HOOK
  indexer audit $HOOK --since 7d --rpc https://archive.example/KEY
  indexer audit --tx $TX --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: fromIndex(flags, hookAddresses),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 1) == cmd.Flags().Changed("tx") {
				return cli.Misuse(errors.New("name either a hook or a transaction with --tx"))
			}
			if len(args) == 1 {
				return f.auditHook(cmd, flags, args[0])
			}
			return f.auditTransaction(cmd, flags)
		},
	}
	cmd.Flags().StringVar(&f.since, "since", "1h", "audit the hook's swaps of this `span`, up to the newest block")
	cmd.Flags().IntVar(&f.limit, "limit", 1000, "of more `swaps` than this, audit a random sample; 0 audits all")
	cmd.Flags().StringVar(&f.tx, "tx", "", "audit the swaps of the transaction with this `hash`")
	f.bind(cmd)
	cmd.MarkFlagsMutuallyExclusive("tx", "since")
	cmd.MarkFlagsMutuallyExclusive("tx", "limit")
	complete(cmd, "since", oneOf("1h", "24h", "7d"))
	return cmd
}

func (f auditFlags) auditTransaction(cmd *cobra.Command, flags *settings.Chain) error {
	hash, err := text.Hash(f.tx)
	if err != nil {
		return cli.Misuse(fmt.Errorf("--tx: %w", err))
	}
	indexed := false
	ifAny := func(ctx context.Context, path string, p *chain.Profile) (*store.Store, error) {
		if _, err := os.Stat(path); err != nil {
			return store.OpenReader(ctx, path, p)
		}
		indexed = true
		return store.Open(ctx, path, p)
	}
	return with(cmd.Context(), flags, ifAny, cli.Logger(), func(s session) error {
		audited, err := audit.New(s.client, s.profile).Transaction(cmd.Context(), hash)
		switch {
		case errors.Is(err, chain.ErrPruned):
			return fmt.Errorf("the endpoint no longer has the state before that transaction; %s", needsArchive)
		case errors.Is(err, chain.ErrNotFound):
			return fmt.Errorf("the endpoint knows no mined transaction %s", hash)
		case err != nil:
			return err
		case len(audited) == 0:
			return fmt.Errorf("transaction %s made no Uniswap v4 swap", hash)
		case indexed:
			if err := saveFills(cmd.Context(), s.index, audited); err != nil {
				return err
			}
		}
		return f.show(cmd, s, audited)
	})
}

func (f auditFlags) auditHook(cmd *cobra.Command, flags *settings.Chain, address string) error {
	hook, err := text.Address(address)
	if err != nil {
		return cli.Misuse(err)
	}
	span, err := units.ParseDuration(f.since)
	switch {
	case err != nil:
		return cli.Misuse(fmt.Errorf("--since: %w", err))
	case span <= 0:
		return cli.Misuse(errors.New("--since must be longer than zero"))
	case f.limit < 0:
		return cli.Misuse(errors.New("--limit must not be negative"))
	case f.limit == 0:
		f.limit = math.MaxInt
	}
	return with(cmd.Context(), flags, existing(store.Open), cli.Logger(), func(s session) error { return f.auditSpan(cmd, s, hook, span) })
}

func (f auditFlags) auditSpan(cmd *cobra.Command, s session, hook common.Address, span time.Duration) error {
	ctx, index, auditor := cmd.Context(), fills.In(s.index), audit.New(s.client.Background(), s.profile)
	pools, err := index.PoolsOf(ctx, hook)
	if err != nil {
		return err
	}
	if len(pools) == 0 {
		return fmt.Errorf("the index knows no pool of %s", text.Hex(hook))
	}
	swaps, total, err := auditor.Search(ctx, pools, span, f.limit)
	if err != nil {
		return err
	}
	if total > len(swaps) {
		cmd.PrintErrf("Auditing a random %s of %s.\n", report.Count(len(swaps)), report.Plural(total, "swap"))
	}
	found, err := auditor.Swaps(ctx, swaps)
	if err := errors.Join(err, saveFills(context.WithoutCancel(ctx), s.index, found.Fills)); err != nil {
		return err
	}
	own := map[common.Hash]bool{}
	for _, id := range pools {
		own[id] = true
	}
	if err := f.show(cmd, s, slices.DeleteFunc(found.Fills, func(fill fills.Fill) bool { return !own[fill.PoolID] })); err != nil {
		return err
	}
	switch {
	case found.Pruned != 0:
		return fmt.Errorf("swaps up to block %d were not audited, since the endpoint no longer has their state; %s", found.Pruned, needsArchive)
	case len(found.Moved) > 0:
		return fmt.Errorf("%s could not be found again, as happens in a reorg; try once more", report.Plural(len(found.Moved), "swap"))
	}
	return nil
}

// saveFills also brings the earnings up to date, unless an indexer is running, which will.
func saveFills(ctx context.Context, s *store.Store, audited []fills.Fill) error {
	if err := fills.In(s).Save(ctx, audited); err != nil {
		return err
	}
	release, err := ingest.Into(s).Claim()
	if errors.Is(err, index.ErrClaimed) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(ingest.Into(s).Rank(ctx), release())
}

func (f auditFlags) show(cmd *cobra.Command, s session, audited []fills.Fill) error {
	shown, err := report.DescribeFills(cmd.Context(), s.index, audited)
	if err != nil {
		return err
	}
	return f.print(cmd.OutOrStdout(), shown.Data(), shown.WriteText)
}
