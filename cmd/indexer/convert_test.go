//go:build unix

package main

import (
	"archive/zip"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
)

// keptChain is the history of testdata/format-N.zip. Each holds an index with an
// hour of raw swaps, and an archive of all of them, as that format's release wrote them.
var keptChain = fakechain.Config{Seed: 5, Blocks: 100_000, Pools: 40, Swaps: 500, V3Share: 0.4}

func (s service) archive() string { return filepath.Join(filepath.Dir(s.db), "archive") }

func (s service) once(flags ...string) cmdtest.Result {
	result := s.Run(s.t, "indexer", append([]string{"run", "--once", "--archive", s.archive()}, flags...)...)
	require.Zero(s.t, result.Code, result.Stderr)
	return result
}

func restore(t *testing.T, name string) service {
	s := newService(t, keptChain, fakechain.Faults{})
	files, err := zip.OpenReader(name)
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, os.CopyFS(filepath.Dir(s.db), files))
	return s
}

func keep(t *testing.T) {
	s := newService(t, keptChain, fakechain.Faults{})
	s.once("--history", "all")
	s.once("--history", "1h")
	file, err := os.Create("testdata/format-" + s.value(`PRAGMA user_version`) + ".zip")
	require.NoError(t, err)
	files := zip.NewWriter(file)
	require.NoError(t, files.AddFS(os.DirFS(filepath.Dir(s.db))))
	require.NoError(t, files.Close())
	require.NoError(t, file.Close())
}

type archivedSwap struct {
	TxHash  string   `parquet:"tx_hash"`
	Amount0 string   `parquet:"amount0"`
	Price   *float64 `parquet:"price"`
}

func (s service) archived(folder string) (swaps []string, priced int) {
	names, _ := filepath.Glob(filepath.Join(s.archive(), folder, "*", "*.parquet"))
	for _, name := range names {
		rows, err := parquet.ReadFile[archivedSwap](name)
		require.NoError(s.t, err)
		for _, row := range rows {
			if swaps = append(swaps, row.TxHash+" "+row.Amount0); row.Price != nil {
				priced++
			}
		}
	}
	return swaps, priced
}

func TestKeptIndexesAndArchivesAreCarriedOn(t *testing.T) {
	t.Parallel()
	if os.Getenv("UPDATE_FIXTURES") == "1" {
		keep(t)
	}
	fresh := newService(t, keptChain, fakechain.Faults{})
	fresh.chain.Mine(300)
	fresh.once("--history", "all")
	names, _ := filepath.Glob("testdata/format-*.zip")
	require.NotEmpty(t, names)
	for _, name := range names {
		s := restore(t, name)
		s.chain.Mine(300)
		s.once()
		from := s.value(`SELECT history_block FROM v_status`)
		for _, query := range []string{
			`SELECT block_number, log_index, protocol, pool_id, amount0, amount1, price FROM v_trades WHERE block_number >= ` + from,
			`SELECT time, pool_id, swaps, volume0 FROM v_pool_hours WHERE length(pool_id) = 66`,
			`SELECT time, pool_id, open, high, low, close FROM v_pool_hours WHERE time = (SELECT head_time / 3600 * 3600 FROM v_status)`,
		} {
			want := indextest.Rows(t, fresh.db, query+` ORDER BY 1, 2`)
			require.NotEmpty(t, want)
			assert.Equal(t, want, indextest.Rows(t, s.db, query+` ORDER BY 1, 2`), query)
		}

		want, _ := fresh.archived("swaps")
		got, priced := s.archived("swaps")
		assert.Equal(t, want, got)
		assert.Greater(t, priced, len(got)/4)
		v3, _ := s.archived("v3_swaps")
		assert.Subset(t, v3, indextest.Rows(t, s.db, `SELECT tx_hash, amount0 FROM v_trades WHERE protocol = 'v3'`))
	}
}

func TestAConversionThatCannotFinishLeavesTheOldFormatWhole(t *testing.T) {
	t.Parallel()
	s := restore(t, "testdata/format-1.zip")
	// Enough tokens that the conversion takes a while, and writes more than the limit below.
	db, err := sql.Open("sqlite", s.db)
	require.NoError(t, err)
	_, err = db.Exec(`
		WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
		INSERT INTO tokens (address, read_block, symbol, name, decimals, is_stock) SELECT printf('0x%040x', i), 1, 'T' || i, '', 18, 0 FROM n`)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	const content = `SELECT (SELECT user_version FROM pragma_user_version) || ' ' || count(*) || ' ' || (SELECT count(*) FROM v_tokens) FROM v_swaps`
	before := s.value(content)
	requireWhole := func() {
		require.Equal(t, before, s.value(content))
		require.Equal(t, "ok", s.value(`PRAGMA integrity_check`))
	}

	client := s.Stdio(t, "mcp")
	assert.Contains(t, client.Call("index_status", nil, nil), "`indexer run`")
	assert.Contains(t, client.Fail("find_token", cmdtest.Args{"query": "T7"}), "`indexer run`")

	oldIndexer := flock.New(s.db + ".lock")
	require.NoError(t, oldIndexer.Lock())
	assert.Contains(t, s.Run(t, "indexer", "run").Stderr, "stop it first")
	require.NoError(t, oldIndexer.Unlock())
	requireWhole()

	limited := exec.Command("bash", "-c", `trap "" XFSZ; ulimit -f 1000; exec "$0" run --once`, cmdtest.Build(t, "indexer"))
	limited.Env = s.Env
	output, err := limited.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "stays whole in format 1")
	requireWhole()

	killed := s.Command(t, "indexer", "run")
	log, err := killed.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, killed.Start())
	for word := ""; !strings.Contains(word, "of=tokens"); {
		_, err := fmt.Fscan(log, &word)
		require.NoError(t, err)
	}
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	requireWhole()

	assert.Contains(t, s.once().Stderr, "converted the index")
	assert.Contains(t, client.Call("find_token", cmdtest.Args{"query": "T7"}, nil), "0x0000000000000000000000000000000000000007")

	var history struct {
		Candles []struct{ Close, VolumeUSD float64 }
	}
	client.Call("price_history", cmdtest.Args{"token": "eth", "window": "1h"}, &history)
	require.NotEmpty(t, history.Candles)
	last := history.Candles[len(history.Candles)-1]
	assert.InEpsilon(t, s.chain.USD([20]byte{}, s.chain.Head()), last.Close, 0.005)
	assert.Positive(t, last.VolumeUSD)
}
