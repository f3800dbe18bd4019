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

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

// swap is a row of v_swaps or its like in v3, with the price from v_trades.
// Amounts are decimal text, since an int128 has one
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
	// The rest is last and optional, so that files with and without it read together.
	Price     *float64 `parquet:"price"`
	TakeUSD   *float64 `parquet:"take_usd"`
	LPFeesUSD *float64 `parquet:"lp_fees_usd"`
	Audited   *bool    `parquet:"audited"`
	Own       *bool    `parquet:"own"`
}

const swapsQuery = `
	SELECT block, log_index, time, '0x' || lower(hex(tx_hash)), pool_id,
		(SELECT '0x' || lower(hex(address)) FROM hooks WHERE id = s.hook), (SELECT address FROM senders WHERE id = s.sender),
		CAST(amount0 AS TEXT), CAST(amount1 AS TEXT), fee, usd, nullif(price, 0) * (SELECT scale FROM price_scales WHERE pool = s.pool), lp_usd,
		hook IS NULL AND (SELECT currency0 FROM pools WHERE id = s.pool) IS NOT NULL
	FROM valued_%s s WHERE hour = %d`

// swapFolders hold one protocol each, and are named as its stream and its table are.
var swapFolders = []store.Stream{store.Swaps, store.V3Swaps}

func swapOf(v []any, takes map[[2]int64]ingest.SwapTake) swap {
	take := takes[[2]int64{as[int64](v[0]), as[int64](v[1])}]
	if hookless := as[int64](v[13]) != 0; hookless {
		take.USD = new(0.0)
	}
	return swap{
		as[int64](v[0]), as[int64](v[1]), as[int64](v[2]), as[string](v[3]), as[string](v[4]), optional[string](v[5]),
		as[string](v[6]), as[string](v[7]), as[string](v[8]), as[int64](v[9]), optional[float64](v[10]), optional[float64](v[11]),
		take.USD, optional[float64](v[12]), &take.Audited, &take.Own,
	}
}

func byPosition(a, b swap) int {
	return cmp.Or(cmp.Compare(a.BlockNumber, b.BlockNumber), cmp.Compare(a.LogIndex, b.LogIndex))
}

const (
	// An hour has one file under a fixed name, so one rename replaces it and no
	// reader ever sees a swap twice.
	swapsLayout = "day=2006-01-02/hour-15.parquet"
	// versionKey names, in a file's metadata, the state of the hour that it holds.
	// It is empty if that state may still change unnoticed.
	versionKey = "hookline.version"
)

func (e *exporter) writeSwaps(ctx context.Context, folder store.Stream) error {
	// A price also waits for its tokens' decimals, which the revision does not follow.
	hours, err := e.query(ctx, `
		SELECT hour, revision || '/' || kept_%[1]s || '/' || (SELECT count(scale) FROM pool_hours r CROSS JOIN price_scales USING (pool) WHERE r.hour = h.hour)
		FROM v_hours h WHERE kept_%[1]s > 0 ORDER BY hour`, folder)
	if err != nil || len(hours) == 0 {
		return err
	}
	dir := filepath.Join(e.dir, string(folder))
	versions := map[int64]string{}
	// A reorg may have emptied an hour that was exported before.
	for _, hour := range exportedHours(dir) {
		if hour >= as[int64](hours[0][0]) {
			versions[hour] = ""
		}
	}
	for _, row := range hours {
		versions[as[int64](row[0])] = as[string](row[1])
	}
	for _, hour := range slices.Sorted(maps.Keys(versions)) {
		path := filepath.Join(dir, filepath.FromSlash(time.Unix(hour*3600, 0).UTC().Format(swapsLayout)))
		if err := e.writeHour(ctx, folder, path, hour, versions[hour]); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func exportedHours(dir string) (hours []int64) {
	names, _ := fs.Glob(os.DirFS(dir), "day=*/hour-*.parquet") // fails only for a bad pattern
	for _, name := range names {
		if t, err := time.Parse(swapsLayout, name); err == nil {
			hours = append(hours, t.Unix()/3600)
		}
	}
	return hours
}

func (e *exporter) writeHour(ctx context.Context, folder store.Stream, path string, hour int64, version string) error {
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

	swaps, settled, err := e.merge(ctx, folder, hour, old)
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
func (e *exporter) merge(ctx context.Context, stream store.Stream, hour int64, old []swap) (swaps []swap, settled bool, err error) {
	// An indexer may add or prune blocks meanwhile, so the index speaks only for
	// those that it holds both before and after.
	before, err := e.index.Status(ctx)
	if err != nil {
		return nil, false, err
	}
	rows, err := e.query(ctx, swapsQuery, stream, hour)
	if err != nil {
		return nil, false, err
	}
	var takes map[[2]int64]ingest.SwapTake
	if stream == store.Swaps {
		if takes, err = ingest.Into(e.index).SwapTakes(ctx, hour); err != nil {
			return nil, false, err
		}
	}
	after, err := e.index.Status(ctx)
	if err != nil {
		return nil, false, err
	}

	settled = true
	for _, row := range rows {
		s := swapOf(row, takes)
		swaps = append(swaps, s)
		settled = settled && has(before.Coverage[stream], s) && !has(before.Coverage[store.Provisional], s)
	}
	for _, s := range old {
		if !holds(before, stream, s) || !holds(after, stream, s) {
			swaps = append(swaps, s)
		}
	}
	slices.SortStableFunc(swaps, byPosition)
	return slices.CompactFunc(swaps, func(a, b swap) bool { return byPosition(a, b) == 0 }), settled, nil
}

func holds(status store.Status, stream store.Stream, s swap) bool {
	return has(status.Coverage[stream], s) || has(status.Coverage[store.Provisional], s)
}

func has(blocks store.Ranges, s swap) bool {
	return slices.ContainsFunc(blocks, func(r store.Range) bool { return r.From <= uint64(s.BlockNumber) && uint64(s.BlockNumber) <= r.To })
}
