package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
)

func (b *bench) buildIndexer(ctx context.Context) error {
	if b.indexer != "" {
		return nil
	}
	b.indexer = filepath.Join(b.dir, "indexer.exe") // Windows needs the suffix, and the others do not mind
	_, err := output(exec.CommandContext(ctx, "go", "build", "-o", b.indexer, "github.com/hookline/hookline/cmd/indexer"))
	return err
}

func (b *bench) indexPath(name string) string { return filepath.Join(b.dir, name+".db") }

// startIndexer runs the real binary with a history that keeps every swap.
func (b *bench) startIndexer(ctx context.Context, s *server, name string, flags ...string) (*process, error) {
	profile, err := json.Marshal(s.Profile)
	if err != nil {
		return nil, err
	}
	profilePath := filepath.Join(b.dir, name+".json")
	if err := os.WriteFile(profilePath, profile, 0o600); err != nil {
		return nil, err
	}
	hours := s.swapBlocks()/fakechain.BlocksPerSecond/3600 + 2
	args := []string{"run", "--chain", profilePath, "--rpc", s.url(), "--db", b.indexPath(name), "--history", fmt.Sprint(hours, "h")}
	cmd := exec.CommandContext(ctx, b.indexer, append(args, flags...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HOOKLINE_") || strings.HasPrefix(v, "ZHOOK_") })
	return start(cmd, filepath.Join(b.dir, name+".log"))
}

// backfill runs `indexer run --once` and watches its index from outside.
func (b *bench) backfill(ctx context.Context, s *server, name string) (o outcome, err error) {
	index, err := store.OpenReader(ctx, b.indexPath(name), s.Profile)
	if err != nil {
		return o, err
	}
	defer index.Close()
	p, err := b.startIndexer(ctx, s, name, "--once")
	if err != nil {
		return o, err
	}
	defer p.stop()

	for running := true; running; {
		select {
		case <-p.exited:
			running = false
		case <-time.After(50 * time.Millisecond):
		}
		p.sampleMemory()
		if !o.stored.IsZero() {
			continue
		}
		status, err := index.Status(ctx)
		if err != nil {
			return o, err
		}
		o.progress = append(o.progress, sample{time.Now(), status.Swaps})
		if covers(status, s.Head) {
			o.stored = time.Now()
		}
	}
	if o.ended, o.peak = time.Now(), p.peak; p.err != nil {
		return o, p.err
	}
	if o.stored.IsZero() {
		return o, errors.New("the indexer ended with gaps in its coverage")
	}
	err = queryRow(ctx, b.indexPath(name), `SELECT (SELECT count(*) FROM swaps) + (SELECT count(*) FROM liquidity_changes)
		+ (SELECT count(*) FROM pools WHERE created_block IS NOT NULL)`, &o.rows)
	return o, err
}

func covers(status store.Status, head uint64) bool {
	return status.HeadBlock >= head && status.HistoryKnown &&
		len(status.Missing(store.Swaps))+len(status.Missing(store.V4Pools))+len(status.Missing(store.V3Pools)) == 0
}

func queryRow(ctx context.Context, path, query string, into ...any) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.QueryRowContext(ctx, query).Scan(into...)
}
