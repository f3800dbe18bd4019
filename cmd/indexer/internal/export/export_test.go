package export

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

type fixture struct {
	t     *testing.T
	chain *fakechain.Chain
	index *store.Store
	dir   string
}

// newFixture has a chain of some five hours, with a midnight among them.
func newFixture(t *testing.T) fixture {
	c := fakechain.New(fakechain.Config{
		Blocks: 40_000, Pools: 60, Swaps: 900, HeadTime: uint64(time.Date(2026, 12, 20, 2, 30, 0, 0, time.UTC).Unix()),
		Halts: []fakechain.Halt{{Block: 15_000, Seconds: 4 * 3600}},
	})
	c.Script(500, c.Swap(uniswap.Swap{
		PoolID: c.Pools()[0].ID(), Amount0: uniswap.Int128{Hi: math.MinInt64}, Amount1: uniswap.Int128{Hi: math.MaxInt64, Lo: math.MaxUint64},
	}))
	index, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), c.Profile())
	require.NoError(t, err)
	t.Cleanup(func() { index.Close() })
	return fixture{t, c, index, filepath.Join(t.TempDir(), "out")}
}

func (f fixture) catchUp(opts indexer.Options) {
	opts.Poll = 5 * time.Millisecond
	client := fakechain.Connect(f.chain.Profile(), chain.Options{}, fakechain.NewServer(f.chain, fakechain.Faults{}))
	x, err := indexer.New(client, f.chain.Profile(), f.index, opts)
	require.NoError(f.t, err)
	require.NoError(f.t, x.Once(f.t.Context()))
}

func (f fixture) export() Summary {
	summary, err := Write(f.t.Context(), f.index, f.dir)
	require.NoError(f.t, err)
	return summary
}

func (f fixture) exported() (all []swap) {
	paths, err := filepath.Glob(filepath.Join(f.dir, "swaps", "day=*", "*"))
	require.NoError(f.t, err)
	for _, path := range paths {
		swaps, err := parquet.ReadFile[swap](path)
		require.NoError(f.t, err)
		for _, s := range swaps {
			require.Contains(f.t, path, time.Unix(s.Time, 0).UTC().Format("day=2006-01-02"))
		}
		all = append(all, swaps...)
	}
	return all
}

func (f fixture) requireEverySwap() {
	var want, got [][]any
	for _, log := range f.chain.Logs(chain.Filter{}, 0, f.chain.Head()) {
		if s, err := uniswap.ParseSwap(&log); err == nil {
			want = append(want, []any{int64(log.Block), int64(log.Index), log.TxHash.Hex(), s.PoolID.Hex(), s.Amount0.String(), s.Amount1.String()})
		}
	}
	for _, s := range f.exported() {
		got = append(got, []any{s.BlockNumber, s.LogIndex, s.TxHash, s.PoolID, s.Amount0, s.Amount1})
	}
	require.Equal(f.t, want, got)
}

func TestExportIsExactAndIncremental(t *testing.T) {
	f := newFixture(t)
	_, err := Write(t.Context(), f.index, f.dir)
	require.ErrorContains(t, err, "`indexer run`")
	f.catchUp(indexer.Options{})

	first := f.export()
	f.requireEverySwap()
	assert.DirExists(t, filepath.Join(f.dir, "swaps", "day=2026-12-19"))
	pools, err := parquet.ReadFile[pool](filepath.Join(f.dir, "pools.parquet"))
	require.NoError(t, err)
	assert.Len(t, pools, len(f.chain.Pools()))

	var lpFees float64
	for _, s := range f.exported() {
		if s.LPFeesUSD != nil && s.Hook != nil {
			lpFees += *s.LPFeesUSD
		}
	}
	hooks, err := parquet.ReadFile[hook](filepath.Join(f.dir, "hooks.parquet"))
	require.NoError(t, err)
	assert.Positive(t, lpFees)
	assert.True(t, slices.ContainsFunc(hooks, func(h hook) bool { return h.LPFeesUSD != nil && *h.LPFeesUSD > 0 }))

	again := f.export()
	assert.Equal(t, 1, again.Written, "only the hour with provisional blocks")
	assert.Equal(t, first.Written-1, again.Unchanged)

	f.chain.Mine(2000)
	f.catchUp(indexer.Options{})
	f.export()
	f.chain.Reorg(1500)
	f.catchUp(indexer.Options{})
	f.export()
	f.requireEverySwap()
}

func TestTheArchiveKeepsWhatAgesOut(t *testing.T) {
	f := newFixture(t)
	f.catchUp(indexer.Options{})
	for range 3 {
		f.catchUp(indexer.Options{History: 30 * time.Minute, Archive: func(ctx context.Context) error {
			_, err := Write(ctx, f.index, f.dir)
			return err
		}})
		f.export()
		f.requireEverySwap()
		f.chain.Mine(9000)
	}
	kept, err := f.index.Query(t.Context(), `SELECT count(*) FROM v_swaps`, store.QueryLimits{})
	require.NoError(t, err)
	assert.Less(t, kept.Values[0][0], int64(len(f.exported())/2))
}

func TestAFolderThatIsNotOursIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.catchUp(indexer.Options{})
	f.export()

	damaged := filepath.Join(f.dir, "swaps", "day=2026-12-20", "hour-02.parquet")
	require.NoError(t, os.WriteFile(damaged, []byte("cut off"), 0o600))
	_, err := Write(t.Context(), f.index, f.dir)
	require.ErrorContains(t, err, "hour-02.parquet")

	for content, want := range map[string]string{`{"format": 3}`: "format version 3", `{"format": 1, "chainId": 46630}`: "chain 46630"} {
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, "_hookline.json"), []byte(content), 0o600))
		_, err := Write(t.Context(), f.index, f.dir)
		assert.ErrorContains(t, err, want)
	}
}
