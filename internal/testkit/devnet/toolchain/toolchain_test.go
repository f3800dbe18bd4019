package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestMissingNodeIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Install(t.Context(), Core)
	assert.ErrorIs(t, err, ErrNoNode)
}

func TestLockfilesNameNoRegistryAndCoverEveryPlatform(t *testing.T) {
	for _, set := range []Set{Core, Clients, Payments} {
		assert.NotContains(t, string(set.manifest("package-lock.json")), `"resolved"`)
	}
	for _, platform := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"} {
		goos, goarch, _ := strings.Cut(platform, "/")
		pkg, _, _ := strings.Cut(anvilFile(goos, goarch), "/bin/")
		assert.Contains(t, string(Core.manifest("package-lock.json")), `"node_modules/`+pkg+`"`)
	}
}

func TestCacheIsFilledOnceAndNeverByHalf(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	broken := errors.New("disk full")
	_, err := cached(t.Context(), "entry", func(tmp string) error {
		return errors.Join(os.WriteFile(filepath.Join(tmp, "half"), nil, 0o644), broken)
	})
	require.ErrorIs(t, err, broken)

	var fills atomic.Int32
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			dir, err := cached(t.Context(), "entry", func(tmp string) error {
				fills.Add(1)
				return os.WriteFile(filepath.Join(tmp, "whole"), nil, 0o644)
			})
			assert.FileExists(t, filepath.Join(dir, "whole"))
			assert.NoFileExists(t, filepath.Join(dir, "half"))
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.EqualValues(t, 1, fills.Load())
}

// module writes a tiny repository in which a contract imports a file from another directory.
func module(t *testing.T, library string) string {
	root := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":      "module example",
		"lib/Lib.sol": library,
		"app/App.sol": `import {ANSWER} from "../lib/Lib.sol"; contract App { uint32 public constant answer = ANSWER; }`,
	} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return filepath.Join(root, "app", "App.sol")
}

func TestCodeDependsOnNeitherPlaceNorComments(t *testing.T) {
	first, err := CompileFile(t.Context(), module(t, "uint32 constant ANSWER = 0xc0ffee42;")+":App")
	require.NoError(t, err)
	assert.Contains(t, string(first.Runtime), "\xc0\xff\xee\x42")

	file := module(t, "// A comment.\r\nuint32 constant ANSWER = 0xc0ffee42;")
	t.Chdir(filepath.Dir(file))
	second, err := CompileFile(t.Context(), "App.sol:App")
	require.NoError(t, err)
	assert.Equal(t, first.Runtime, second.Runtime)

	_, err = CompileFile(t.Context(), "App.sol:Other")
	assert.ErrorContains(t, err, `no deployable contract named "Other"`)
	_, err = CompileFile(t.Context(), "App.sol")
	assert.ErrorContains(t, err, "File.sol:Contract")
}

func TestACompileErrorNamesItsLine(t *testing.T) {
	_, err := CompileFile(t.Context(), module(t, "\nuint32 constant ANSWER = ;")+":App")
	assert.ErrorContains(t, err, "lib/Lib.sol:2")
}
