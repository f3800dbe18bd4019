// Package devnettest gives tests a local chain. A test that cannot have one fails: none is skipped.
package devnettest

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
)

// Start returns a chain of the test's own, closed when it ends. It takes at most one Options.
func Start(t testing.TB, opts ...devnet.Options) *devnet.Chain {
	t.Helper()
	c, err := devnet.Start(t.Context(), cmp.Or(opts...))
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// shared holds, for each Options, the function that starts its chain once.
var shared sync.Map

// Shared returns the test binary's one chain with these options, which ends with the process.
// A test that changes the chain should use Isolated instead.
func Shared(t testing.TB, opts ...devnet.Options) *devnet.Chain {
	t.Helper()
	options := cmp.Or(opts...)
	start, _ := shared.LoadOrStore(options, sync.OnceValues(func() (*devnet.Chain, error) {
		return devnet.Start(context.Background(), options)
	}))
	c, err := start.(func() (*devnet.Chain, error))()
	require.NoError(t, err)
	return c
}

// Isolated returns the Shared chain, and undoes the test's changes when it ends.
// Tests that share the chain must not run in parallel with this one.
func Isolated(t testing.TB, opts ...devnet.Options) *devnet.Chain {
	t.Helper()
	c := Shared(t, opts...)
	snapshot, err := c.Snapshot(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() {
		c.Sourcify.SetOutage(0)
		require.NoError(t, c.Revert(context.Background(), snapshot))
	})
	return c
}

// ProfileFile writes the chain's profile into a temporary directory, and returns its path.
func ProfileFile(t testing.TB, c *devnet.Chain) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "chain.json")
	require.NoError(t, c.WriteProfile(path))
	return path
}

// NodeModules returns the directory of devnet.NodeModules.
func NodeModules(t testing.TB) string {
	t.Helper()
	dir, err := devnet.NodeModules(t.Context())
	require.NoError(t, err)
	return dir
}
