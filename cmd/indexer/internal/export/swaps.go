package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/hookline/hookline/store"
)

// swap is a row of v_swaps. Amounts are decimal text, since an int128 has one
// digit more than the widest decimal type of Spark and DuckDB.
type swap struct {
	BlockNumber int64    `parquet:"block_number"`
	LogIndex    int64    `parquet:"log_index"`
	Time        int64    `parquet:"time"`
	TxHash      string   `parquet:"tx_hash"`
	PoolID      string   `parquet:"pool_id,dict"`
	Hook        *string  `parquet:"hook,dict"`
	Sender      string   `parquet:"sender,dict"`
	Amount0     string   `parquet:"amount0"`
	Amount1     string   `parquet:"amount1"`
	Fee         int64    `parquet:"fee,dict"`
	USD         *float64 `parquet:"usd"`
}

const swapsQuery = `
	SELECT block_number, log_index, time, tx_hash, pool_id, hook, sender, amount0, amount1, fee, usd
	FROM v_swaps WHERE hour = %d`

func swapOf(v []any) swap {
	return swap{
		as[int64](v[0]), as[int64](v[1]), as[int64](v[2]), as[string](v[3]), as[string](v[4]), optional[string](v[5]),
		as[string](v[6]), as[string](v[7]), as[string](v[8]), as[int64](v[9]), optional[float64](v[10]),
	}
}

func byPosition(a, b swap) int {
	return cmp.Or(cmp.Compare(a.BlockNumber, b.BlockNumber), cmp.Compare(a.LogIndex, b.LogIndex))
}

const (
	// An hour has one file under a fixed name, so one rename replaces it and no
	// reader ever sees a swap twice.
	swapsLayout = "swaps/day=2006-01-02/hour-15.parquet"
	// versionKey names, in a file's metadata, the state of the hour that it holds.
	// It is empty if that state may still change unnoticed.
	versionKey = "hookline.version"
)

func (e *exporter) writeSwaps(ctx context.Context) error {
	hours, err := e.query(ctx, `SELECT hour, revision || '/' || kept_swaps FROM v_hours WHERE kept_swaps > 0 ORDER BY hour`)
	if err != nil || len(hours) == 0 {
		return err
	}
	versions := map[int64]string{}
	// A reorg may have emptied an hour that was exported before.
	for _, hour := range e.exportedHours() {
		if hour >= as[int64](hours[0][0]) {
			versions[hour] = ""
		}
	}
	for _, row := range hours {
		versions[as[int64](row[0])] = as[string](row[1])
	}
	for _, hour := range slices.Sorted(maps.Keys(versions)) {
		path := filepath.Join(e.dir, filepath.FromSlash(time.Unix(hour*3600, 0).UTC().Format(swapsLayout)))
		if err := e.writeHour(ctx, path, hour, versions[hour]); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (e *exporter) exportedHours() (hours []int64) {
	names, _ := fs.Glob(os.DirFS(e.dir), "swaps/day=*/hour-*.parquet") // fails only for a bad pattern
	for _, name := range names {
		if t, err := time.Parse(swapsLayout, name); err == nil {
			hours = append(hours, t.Unix()/3600)
		}
	}
	return hours
}

func (e *exporter) writeHour(ctx context.Context, path string, hour int64, version string) error {
	var old []swap
	switch stored, err := readFooter(path, versionKey); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case stored == version && version != "":
		e.summary.Unchanged++
		return nil
	default:
		if old, err = parquet.ReadFile[swap](path); err != nil {
			return err
		}
	}

	swaps, settled, err := e.merge(ctx, hour, old)
	switch {
	case err != nil || len(swaps)+len(old) == 0:
		return err
	case len(swaps) == 0:
		e.summary.Removed++
		return os.Remove(path)
	case !settled:
		version = ""
	}
	e.summary.Written++
	e.summary.Swaps += len(swaps)
	return writeParquet(path, func(w *parquet.GenericWriter[swap]) error {
		w.SetKeyValueMetadata(versionKey, version)
		_, err := w.Write(swaps)
		return err
	})
}

// merge returns an hour's swaps: the index's, and those of the old file in blocks
// that the index does not hold. It reports whether none of them is provisional.
func (e *exporter) merge(ctx context.Context, hour int64, old []swap) (swaps []swap, settled bool, err error) {
	// An indexer may add or prune blocks meanwhile, so the index speaks only for
	// those that it holds both before and after.
	before, err := e.index.Status(ctx)
	if err != nil {
		return nil, false, err
	}
	rows, err := e.query(ctx, swapsQuery, hour)
	if err != nil {
		return nil, false, err
	}
	after, err := e.index.Status(ctx)
	if err != nil {
		return nil, false, err
	}

	settled = true
	for _, row := range rows {
		s := swapOf(row)
		swaps = append(swaps, s)
		settled = settled && has(before.Coverage[store.Swaps], s) && !has(before.Coverage[store.Provisional], s)
	}
	for _, s := range old {
		if !holds(before, s) || !holds(after, s) {
			swaps = append(swaps, s)
		}
	}
	slices.SortStableFunc(swaps, byPosition)
	return slices.CompactFunc(swaps, func(a, b swap) bool { return byPosition(a, b) == 0 }), settled, nil
}

func holds(status store.Status, s swap) bool {
	return has(status.Coverage[store.Swaps], s) || has(status.Coverage[store.Provisional], s)
}

func has(blocks store.Ranges, s swap) bool {
	return slices.ContainsFunc(blocks, func(r store.Range) bool { return r.From <= uint64(s.BlockNumber) && uint64(s.BlockNumber) <= r.To })
}
