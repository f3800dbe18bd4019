package durable

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailedWriteKeepsTheOldContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path+".new", []byte("left by a crash"), 0o600))
	require.NoError(t, WriteFile(path, []byte("old")))
	assert.NoFileExists(t, path+".new")

	require.NoError(t, os.Mkdir(path+".new", 0o700))
	require.Error(t, WriteFile(path, []byte("new")))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
}
