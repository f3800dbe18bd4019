//go:build unix

package store_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

func TestAReaderThatCannotCreateTheWALReadsAStoppedIndex(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "index.db")
	writer, err := store.Open(ctx, path, chain.Robinhood())
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	// No folder is closed to root, but SQLite follows no link.
	require.NoError(t, os.Symlink("nowhere", path+"-wal"))

	reader, err := store.OpenReader(ctx, path, chain.Robinhood())
	require.NoError(t, err)
	defer reader.Close()
	_, err = reader.Query(ctx, `SELECT history_seconds FROM v_status`, store.QueryLimits{})
	require.NoError(t, err)
	before, err := reader.Status(ctx)
	require.NoError(t, err)

	require.NoError(t, os.Remove(path+"-wal"))
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(ctx, `UPDATE meta SET history = 2 * history`)
	require.NoError(t, err)
	after, err := reader.Status(ctx)
	require.NoError(t, err)
	assert.Equal(t, 2*before.History, after.History, "it follows a writer that starts")
}
