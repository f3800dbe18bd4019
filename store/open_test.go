package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

func TestAFileThatIsNotOursIsRefusedUntouched(t *testing.T) {
	for change, want := range map[string]string{
		`PRAGMA user_version = 3`:                          "format version 3, newer than the 2",
		`PRAGMA application_id = 0`:                        "not a Hookline index",
		`UPDATE meta SET chain_id = 46630`:                 "chain 46630, but the profile is for chain 4663",
		`UPDATE meta SET pool_manager = '0x01'`:            "its PoolManager is 0x0000000000000000000000000000000000000001",
		`UPDATE tokens SET address = '0x02' WHERE id = 1 `: "its USDG is",
	} {
		path := filepath.Join(t.TempDir(), "index.db")
		s, err := store.Open(t.Context(), path, profile)
		require.NoError(t, err)
		testIndex{ingest.Into(s), t}.rows(change)
		require.NoError(t, s.Close())
		before, err := os.ReadFile(path)
		require.NoError(t, err)

		_, err = store.Open(t.Context(), path, profile)
		assert.ErrorContains(t, err, want)
		_, err = store.OpenReader(t.Context(), path, profile)
		assert.ErrorContains(t, err, want)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	}

	notes := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(notes, []byte("these are my notes, not a database"), 0o600))
	_, err := store.Open(t.Context(), notes, profile)
	assert.ErrorContains(t, err, "not a database")
}

func TestAReaderStartsEmptyAndPicksUpTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "odd?name#1%.db")
	reader, err := store.OpenReader(t.Context(), path, chain.Robinhood())
	require.NoError(t, err)
	defer reader.Close()
	status, err := reader.Status(t.Context())
	require.NoError(t, err)
	assert.Contains(t, status.Problem(0), "`indexer run`")
	assert.NoFileExists(t, path)

	writer, err := store.Open(t.Context(), path, profile)
	require.NoError(t, err)
	defer writer.Close()
	testIndex{ingest.Into(writer), t}.advance(0, 9000, created(v4(eth, usdg, 500, eth), 8999))

	pools, err := reader.PairPools(t.Context(), usdg, weth, 4)
	require.NoError(t, err)
	assert.Len(t, pools, 1)
	status, err = reader.Status(t.Context())
	require.NoError(t, err)
	assert.Empty(t, status.Problem(9010))
	assert.Contains(t, status.Problem(19000), "10000 blocks behind")
	assert.FileExists(t, path)
	assert.ErrorContains(t, ingest.Into(reader).Touch(t.Context()), "reading only")
}

func TestOnlyOneIndexerClaimsAFile(t *testing.T) {
	x := newIndex(t)
	release, err := x.Claim()
	require.NoError(t, err)
	_, err = x.Claim()
	require.ErrorContains(t, err, "another indexer")
	require.NoError(t, release())
	release, err = x.Claim()
	require.NoError(t, err)
	require.NoError(t, release())
}

func TestTheWriterIsSetToSurviveAPowerCut(t *testing.T) {
	file := (*index.File)(newIndex(t).Store)
	require.NoError(t, file.Update(t.Context(), "read settings", func(tx *index.Txn) {
		assert.Equal(t, []string{"wal"}, index.Rows(tx, index.Column[string], `PRAGMA journal_mode`))
		assert.EqualValues(t, 1, tx.Number(`PRAGMA synchronous`))
		assert.EqualValues(t, 1, tx.Number(`PRAGMA checkpoint_fullfsync`))
	}))
}
