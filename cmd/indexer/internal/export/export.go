// Package export copies the index to Parquet, for histories too large for one
// SQLite file.
package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/hookline/hookline/store"
)

// formatVersion 2 only adds columns and a folder, so the files of 1 stay as they are.
const formatVersion = 2

// Summary says what one export did.
type Summary struct {
	// Swaps counts the rows in the files that were written.
	Swaps int `json:"swaps"`
	// Written, Unchanged and Removed count files of swaps.
	Written   int `json:"filesWritten"`
	Unchanged int `json:"filesUnchanged"`
	Removed   int `json:"filesRemoved"`
}

// Write brings a folder up to date with the index. Each file is replaced whole
// or not at all, and swaps that have since aged out of the index stay in it.
func Write(ctx context.Context, index *store.Store, dir string) (Summary, error) {
	e := exporter{index: index, dir: dir}
	if err := e.run(ctx); err != nil {
		return e.summary, fmt.Errorf("export to %s: %w", dir, err)
	}
	return e.summary, nil
}

type exporter struct {
	index   *store.Store
	dir     string
	summary Summary
}

func (e *exporter) run(ctx context.Context) error {
	if status, err := e.index.Status(ctx); err != nil {
		return err
	} else if status.Empty() {
		return errors.New("the index is empty; fill it with `indexer run`")
	}
	if err := os.MkdirAll(e.dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(e.dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	if err := e.claim(ctx); err != nil {
		return err
	}
	for _, folder := range swapFolders {
		if err := e.writeSwaps(ctx, folder); err != nil {
			return err
		}
	}
	// After the swaps, so that every pool which they name is there.
	return errors.Join(
		e.writePools(ctx),
		writeTable(ctx, e, "hooks", hooksQuery, hookOf),
		writeTable(ctx, e, "tokens", tokensQuery, tokenOf))
}

// identity keeps two chains, or two programs' formats, out of one folder.
type identity struct {
	Format      int    `json:"format"`
	ChainID     int64  `json:"chainId"`
	PoolManager string `json:"poolManager"`
}

func (e *exporter) claim(ctx context.Context) error {
	rows, err := e.query(ctx, `SELECT chain_id, pool_manager FROM v_status`)
	if err != nil {
		return err
	}
	ours := identity{formatVersion, as[int64](rows[0][0]), as[string](rows[0][1])}
	path := filepath.Join(e.dir, "_hookline.json") // Spark skips names that start with _ or a dot
	stamp := func() error {
		return replaceFile(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(ours) })
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return stamp()
	}
	var theirs identity
	if err == nil {
		err = json.Unmarshal(content, &theirs)
	}
	switch {
	case err != nil:
		return fmt.Errorf("read %s: %w", path, err)
	case theirs.Format > ours.Format:
		return fmt.Errorf("it has format version %d, newer than the %d that this program knows", theirs.Format, ours.Format)
	case theirs.ChainID != ours.ChainID || theirs.PoolManager != ours.PoolManager:
		return fmt.Errorf("it holds chain %d with PoolManager %.42q, but the index is of chain %d with %q",
			theirs.ChainID, theirs.PoolManager, ours.ChainID, ours.PoolManager)
	case theirs.Format < ours.Format:
		return stamp() // an older program would write its hours again without their prices
	}
	return nil
}

// query runs SQL of our own, whose callers keep each result small.
func (e *exporter) query(ctx context.Context, format string, args ...any) ([][]any, error) {
	rows, err := e.index.Query(ctx, fmt.Sprintf(format, args...),
		store.QueryLimits{Rows: math.MaxInt32, Bytes: math.MaxInt32, Memory: 1 << 30, Time: time.Hour})
	if err == nil && rows.CutBy != "" {
		err = fmt.Errorf("a result passed the limit of %s", rows.CutBy)
	}
	return rows.Values, err
}

// as is a value of a query, or the zero value for NULL.
func as[T any](value any) T {
	v, _ := value.(T)
	return v
}

// optional is a value of a query, or nil for NULL.
func optional[T any](value any) *T {
	if v, ok := value.(T); ok {
		return &v
	}
	return nil
}
