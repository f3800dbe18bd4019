// Package durable writes files that must outlast a crash or a power cut.
package durable

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile leaves either the old content or the new, wherever it is
// interrupted. When it returns, the new is on disk. Writers of one path must
// take turns.
func WriteFile(path string, content []byte) error {
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return Rename(f.Name(), path)
}

// Rename also syncs the folder, without which a power cut can undo a rename.
// Windows cannot sync a folder, so there it syncs the file under its new name.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	path, access := filepath.Dir(to), os.O_RDONLY
	if runtime.GOOS == "windows" {
		path, access = to, os.O_WRONLY
	}
	f, err := os.OpenFile(path, access, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
