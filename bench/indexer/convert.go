package main

import (
	"archive/zip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/tools"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

const format1 = "cmd/indexer/testdata/format-1.zip"

// inflate fills an index of format 1 to ?1 swaps, with mainnet's 16 to a pool's
// hour, and to ?2 pools with a token each. One symbol in ten is the same.
var inflate = []string{`
	WITH RECURSIVE n(i) AS (VALUES (1000) UNION ALL SELECT i + 1 FROM n WHERE i < 999 + ?2 AND ?1)
	INSERT INTO tokens SELECT i, '0x' || lower(hex(randomblob(20))), 1 + i % 7, 1,
		iif(i % 10 = 0, 'PEPE', char(65 + i % 26, 65 + i / 26 % 26, 65 + i / 676 % 26, 65 + i / 17576 % 26)), 'Token ' || i, 18, 0 FROM n`, `
	INSERT INTO pools (id, pool_id, protocol, currency0, currency1, fee, tick_spacing, created_block)
	SELECT id, '0x' || lower(hex(randomblob(32))), 4, 2, id, 3000, 60, id FROM tokens WHERE id >= 1000 AND ?1 AND ?2`, `
	WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?1)
	INSERT INTO swaps SELECT 200000 + i / 2, i % 2, 600000 + i / 80000, i % 3600, 1000 + i % min(5000, ?2), 1, 3000, 70,
		-1 - abs(random() >> 8), abs(random()) || '0000', randomblob(32) FROM n`, `
	INSERT INTO pool_hours SELECT hour, pool, count(*), 0, 0, sum(depth), 3000, 3000, -min(amount0), max(amount1)
	FROM swaps WHERE hour >= 600000 AND ?1 AND ?2 GROUP BY hour, pool`,
}

// measureConversion converts a large index of format 1, and searches its tokens.
func (b *bench) measureConversion(ctx context.Context) error {
	path, err := b.oldIndex(ctx)
	if err != nil {
		return err
	}
	before, err := os.Stat(path)
	if err != nil {
		return err
	}
	fmt.Printf("\nConversion of %d swaps, and %d pools and tokens (%s)\n", b.growthSwaps, b.growthPools, megabytes(before.Size()))
	synthetic := fakechain.New(fakechain.Config{})
	profile, began := synthetic.Profile(), time.Now()
	file, err := index.Open(ctx, path, profile, func(step index.MigrationStep) {
		fmt.Printf("%6.1f s: %s\n", time.Since(began).Seconds(), step.Subject)
	})
	if err != nil {
		return err
	}
	converted := (*store.Store)(file)
	defer converted.Close()
	fmt.Printf("%6.1f s in all, with a write-ahead log of %s\n", time.Since(began).Seconds(), megabytes(converted.WALSize()))
	client := fakechain.Connect(profile, chain.Options{}, fakechain.NewServer(synthetic, fakechain.Faults{}))
	service := trade.New(trade.Config{Client: client, Inspector: passport.NewInspector(client, profile, converted, passport.Options{})})
	return timeFindToken(ctx, tools.Trading{Store: converted, Profile: profile, Trade: service})
}

func (b *bench) oldIndex(ctx context.Context) (string, error) {
	kept, err := zip.OpenReader(format1)
	if err != nil {
		return "", fmt.Errorf("run this from the repository's root: %w", err)
	}
	defer kept.Close()
	dir := filepath.Join(b.dir, "convert")
	if err := os.CopyFS(dir, kept); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "index.db")
	db, err := sql.Open("sqlite", path+"?_pragma=journal_mode(OFF)&_pragma=cache_size(-200000)")
	if err != nil {
		return "", err
	}
	for i := 0; i < len(inflate) && err == nil; i++ {
		_, err = db.ExecContext(ctx, inflate[i], b.growthSwaps, b.growthPools)
	}
	return path, errors.Join(err, db.Close())
}

func timeFindToken(ctx context.Context, t tools.Trading) error {
	registry, err := tools.NewRegistry(slog.Default(), t.Set())
	if err != nil {
		return err
	}
	find := registry.Operations[slices.IndexFunc(registry.Operations, func(op *tools.Operation) bool { return op.Name == "find_token" })]
	table := newTable("find_token\tmedian of 9")
	for _, query := range []string{"USDG", "PEPE", "P", "Token", "nothing like it"} {
		times := make([]time.Duration, 9)
		for i := range times {
			began := time.Now()
			if result := registry.Call(ctx, find, fmt.Appendf(nil, `{"query": %q}`, query)); result.Err != nil {
				return result.Err
			}
			times[i] = time.Since(began)
		}
		fmt.Fprintf(table, "%s\t%s\n", query, milliseconds(quantile(times, 0.5)))
	}
	return table.Flush()
}
