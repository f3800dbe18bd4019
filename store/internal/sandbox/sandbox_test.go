package sandbox_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/store/internal/sandbox"
)

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

var roomy = sandbox.Limits{Rows: 100, Bytes: 10_000, Memory: 8 << 20, Time: 2 * time.Minute}

func create(t testing.TB, path, statements string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(statements)
	require.NoError(t, err)
	return db
}

func newIndex(t testing.TB) (string, *sql.DB) {
	path := filepath.Join(t.TempDir(), "an index.db")
	return path, create(t, path, "PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1), (2), (3); CREATE VIEW v AS SELECT a FROM t")
}

func TestReads(t *testing.T) {
	path, _ := newIndex(t)
	for statement, want := range map[string][]any{
		"SELECT 9223372036854775807, 0.5, 'a' || char(0) || 'b', x'00ff', x'', '', NULL": {int64(9223372036854775807), 0.5, "a\x00b", []byte{0, 255}, []byte{}, "", nil},
		"/* why */ SELECT sum(a) FROM v; ; -- done":                                      {int64(6)},
		"SELECT ';DROP TABLE t'":                                                         {";DROP TABLE t"},
		"SELECT sum(value) FROM json_each('[1,2]')":                                      {int64(3)},
		"SELECT name FROM pragma_table_info('v')":                                        {"a"},
		"SELECT count(*) FROM sqlite_schema":                                             {int64(2)},
		endless + "SELECT i FROM n LIMIT 1 OFFSET 9999":                                  {int64(10000)},
	} {
		result, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, statement, roomy)
		require.NoError(t, err, statement)
		assert.Equal(t, [][]any{want}, result.Rows)
		assert.Empty(t, result.CutBy)
	}
}

func TestNothingButTheIndexIsReadAndNothingIsWritten(t *testing.T) {
	path, db := newIndex(t)
	dir := filepath.Dir(path)
	ledger := filepath.Join(dir, "ledger.sqlite")
	create(t, ledger, "CREATE TABLE spends (usd)")
	before, err := os.ReadDir(dir)
	require.NoError(t, err)

	for _, statement := range []string{
		"INSERT INTO t VALUES (4)", "UPDATE t SET a = 0", "WITH x AS (SELECT 1) DELETE FROM t RETURNING a", "DROP VIEW v",
		"CREATE TEMP TABLE x (a)", "CREATE VIRTUAL TABLE x USING fts5(a)", "UPDATE sqlite_dbpage SET data = ''", "ANALYZE",
		"ATTACH '" + ledger + "' AS l", "ATTACH '" + filepath.Join(dir, "new.db") + "' AS l", "ATTACH ':memory:' AS m",
		"VACUUM", "VACUUM INTO '" + filepath.Join(dir, "copy.db") + "'",
		"PRAGMA query_only = 0", "PRAGMA temp_store = FILE", "PRAGMA journal_mode = DELETE", "PRAGMA wal_checkpoint",
		"PRAGMA hard_heap_limit = 1", "EXPLAIN PRAGMA hard_heap_limit = 1", "SELECT 1; PRAGMA hard_heap_limit = 1",
		"SELECT file FROM pragma_database_list", "SELECT * FROM pragma_optimize",
		"BEGIN IMMEDIATE", "SAVEPOINT s", "SELECT 1; DELETE FROM t", "SELECT 1; SELECT 2", "SELECT 1\x00; DELETE FROM t",
		"SELECT load_extension('" + ledger + "')", "SELECT readfile('" + ledger + "')", "SELECT * FROM spends",
		"", "-- nothing", "SELECT ?", "SELECT " + strings.Repeat(" ", 64<<10) + "1",
	} {
		_, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, statement, roomy)
		assert.ErrorIs(t, err, sandbox.ErrInvalid, "%.80s", statement)
	}

	after, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	var sum, heapLimit int
	require.NoError(t, db.QueryRow("SELECT sum(a) FROM v").Scan(&sum))
	require.NoError(t, db.QueryRow("PRAGMA hard_heap_limit").Scan(&heapLimit))
	assert.Equal(t, 6, sum)
	assert.Zero(t, heapLimit)
}

func TestAMissingFileIsNotCreated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent.db")
	_, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, "SELECT 1", roomy)
	assert.ErrorContains(t, err, "opening the index")
	assert.NoFileExists(t, path)
}

func TestResultsAreCut(t *testing.T) {
	path, _ := newIndex(t)
	for statement, want := range map[string]struct {
		rows  int
		cutBy string
	}{
		endless + "SELECT i FROM n":                     {100, "rows"},
		endless + "SELECT i FROM n LIMIT 100":           {100, ""},
		endless + "SELECT printf('%.997c', 'x') FROM n": {10, "bytes"},
		endless + "SELECT zeroblob(100000) FROM n":      {0, "bytes"},
	} {
		result, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, statement, roomy)
		require.NoError(t, err)
		assert.Len(t, result.Rows, want.rows, statement)
		assert.Equal(t, want.cutBy, result.CutBy, statement)
	}
	_, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, "SELECT length(randomblob(900000000))", roomy)
	assert.ErrorContains(t, err, "over the limit of 131072 bytes")

	repeated := "SELECT *" + strings.Repeat(", *", 20) + " FROM (SELECT 1 AS " + strings.Repeat("x", 1000) + ")"
	_, err = sandbox.Run(t.Context(), sandbox.Source{Path: path}, repeated, roomy)
	assert.ErrorContains(t, err, "the column names take 21000 bytes")
}

// Were any of these to spill to a temporary file, it would run until its time
// was up instead.
func TestGreedyQueriesRunOutOfMemoryAlone(t *testing.T) {
	path, db := newIndex(t)
	var queries sync.WaitGroup
	for name, statement := range map[string]string{
		"sort":     endless + "SELECT i, zeroblob(5000) FROM n ORDER BY -i",
		"distinct": endless + "SELECT count(DISTINCT i || zeroblob(5000)) FROM n",
		"group":    endless + "SELECT i, max(i || zeroblob(5000)) FROM n GROUP BY i || zeroblob(5000)",
		"queue":    "WITH RECURSIVE n(s) AS (SELECT zeroblob(5000) UNION ALL SELECT s FROM n, t) SELECT count(*) FROM n",
		"window":   endless + "SELECT count(*) OVER (), i || zeroblob(5000) FROM n",
		"wide row": "SELECT " + strings.Repeat("a || zeroblob(100000), ", 500) + "1 FROM t",
	} {
		queries.Go(func() {
			_, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, statement, roomy)
			assert.ErrorIs(t, err, sandbox.ErrMemory, name)
		})
	}
	var size int
	require.NoError(t, db.QueryRow("SELECT length(CAST(zeroblob(20000000) || 1 AS BLOB))").Scan(&size), "other connections have no limit")
	queries.Wait()

	// Memory that is given back is not counted.
	result, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, endless+"SELECT sum((SELECT count(DISTINCT i || a || zeroblob(30000)) FROM t)) FROM (SELECT i FROM n LIMIT 100)", roomy)
	require.NoError(t, err)
	assert.Equal(t, [][]any{{int64(300)}}, result.Rows)
}

func TestEndlessQueriesStopAndFreeTheirPlace(t *testing.T) {
	path, _ := newIndex(t)
	brief := roomy
	brief.Time = 20 * time.Millisecond
	for range 6 { // more than can run at once
		_, err := sandbox.Run(t.Context(), sandbox.Source{Path: path}, endless+"SELECT count(*) FROM n", brief)
		require.ErrorIs(t, err, sandbox.ErrTime)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	_, err := sandbox.Run(ctx, sandbox.Source{Path: path}, endless+"SELECT count(*) FROM n", roomy)
	assert.ErrorIs(t, err, context.Canceled)
}

func FuzzRun(f *testing.F) {
	f.Add("SELECT a FROM v ORDER BY 1 DESC")
	f.Add("SELECT 1; DELETE FROM t")
	path, db := newIndex(f)
	limits := roomy
	limits.Time = time.Second
	f.Fuzz(func(t *testing.T, statement string) {
		result, _ := sandbox.Run(t.Context(), sandbox.Source{Path: path}, statement, limits)
		assert.LessOrEqual(t, len(result.Rows), limits.Rows)
		var sum int
		require.NoError(t, db.QueryRow("SELECT sum(a) FROM v").Scan(&sum))
		assert.Equal(t, 6, sum)
	})
}
