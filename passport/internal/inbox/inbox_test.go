package inbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFirstReportStaysUntilRemoved(t *testing.T) {
	in := Beside(filepath.Join(t.TempDir(), "no index yet", "index.db"))
	first := Report{Key{common.Address{1}, common.Hash{2}, 3}, 4, "it moved"}
	require.NoError(t, in.Post(first))
	require.NoError(t, in.Post(Report{first.Key, 5, "it moved again"}))
	reports, err := in.List()
	require.NoError(t, err)
	assert.Equal(t, []Report{first}, reports)

	in.Remove(first.Key)
	_, found, err := in.Find(first.Key)
	require.NoError(t, err)
	assert.False(t, found)
}

func TestDamagedReportStillCounts(t *testing.T) {
	in := Beside(filepath.Join(t.TempDir(), "index.db"))
	key := Key{Address: common.Address{1}}
	require.NoError(t, os.Mkdir(in.dir, 0o755))
	for _, name := range []string{key.name(), "notes.txt", "01-02-0.json"} {
		require.NoError(t, os.WriteFile(filepath.Join(in.dir, name), []byte(`{"block":`), 0o644))
	}
	reports, err := in.List()
	require.NoError(t, err)
	require.Len(t, reports, 1)
	assert.Equal(t, key, reports[0].Key)
	assert.Contains(t, reports[0].Detail, "cannot be read")
}

func TestFolderIsOpenToWhoeverReadsTheIndex(t *testing.T) {
	if runtime.GOOS == "windows" {
		return // a folder there inherits its parent's access list
	}
	for index, folder := range map[fs.FileMode]fs.FileMode{0o644: 0o777, 0o640: 0o770, 0o600: 0o700} {
		in := Beside(filepath.Join(t.TempDir(), "index.db"))
		require.NoError(t, os.WriteFile(in.index, nil, index))
		require.NoError(t, os.Chmod(in.index, index))
		require.NoError(t, in.Create())
		info, err := os.Stat(in.dir)
		require.NoError(t, err)
		assert.Equal(t, fs.ModeDir|fs.ModeSticky|folder, info.Mode())
	}
}
