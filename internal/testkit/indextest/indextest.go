// Package indextest fills an index from a local chain, for tests of what reads it.
package indextest

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// Build indexes the chain into a new file, and returns its path.
func Build(t testing.TB, c *devnet.Chain) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "index.db")
	Update(t, c, path)
	return path
}

// Update does what "indexer run --once" does, and fails the test if any job fails.
func Update(t testing.TB, c *devnet.Chain, path string) {
	t.Helper()
	client, err := chain.NewClient(c.Profile, chain.Options{Backoff: 10 * time.Millisecond, Timeout: time.Minute})
	require.NoError(t, err)
	index, err := store.Open(t.Context(), path, c.Profile)
	require.NoError(t, err)
	defer func() { require.NoError(t, index.Close()) }()

	var log bytes.Buffer
	x, err := indexer.New(client, c.Profile, index, indexer.Options{
		Inspector: passport.NewInspector(client, c.Profile, index, passport.Options{}),
		Poll:      50 * time.Millisecond,
		Logger:    slog.New(slog.NewTextHandler(&log, nil)),
	})
	require.NoError(t, err)
	require.NoError(t, x.Once(t.Context()))
	require.Zero(t, x.Stats().Faults, log.String())
}

// AddTokenPassports runs the job that Build and Update leave out, since it takes seconds.
func AddTokenPassports(t testing.TB, c *devnet.Chain, path string) {
	t.Helper()
	client, err := chain.NewClient(c.Profile, chain.Options{Timeout: time.Minute})
	require.NoError(t, err)
	index, err := store.Open(t.Context(), path, c.Profile)
	require.NoError(t, err)
	defer func() { require.NoError(t, index.Close()) }()

	tokens := passport.NewTokens(passport.NewInspector(client, c.Profile, index, passport.Options{}))
	for more := true; more; {
		more, err = tokens.RunDue(t.Context())
		require.NoError(t, err)
	}
}
