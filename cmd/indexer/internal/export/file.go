package export

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"
)

// rowsPerGroup bounds the memory that writing a file takes.
const rowsPerGroup = 1 << 17

// replaceFile writes under a temporary name and renames last. The file is on
// disk when it returns, since the index may then delete what it holds.
func replaceFile(path string, write func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// One name will do: the folder is locked, and a crash's leftover is overwritten.
	temporary, err := os.Create(filepath.Join(dir, ".writing"))
	if err != nil {
		return err
	}
	if err := errors.Join(write(temporary), temporary.Sync(), temporary.Close()); err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	if err := os.Rename(temporary.Name(), path); err != nil {
		return err
	}
	for _, parent := range []string{dir, filepath.Dir(dir)} {
		if folder, err := os.Open(parent); err == nil {
			_ = folder.Sync() // not possible on Windows, nor needed there
			folder.Close()
		}
	}
	return nil
}

// writeParquet replaces a file with the rows that fill writes.
func writeParquet[T any](path string, fill func(*parquet.GenericWriter[T]) error) error {
	return replaceFile(path, func(w io.Writer) error {
		writer := parquet.NewGenericWriter[T](w, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(rowsPerGroup),
			parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain)) // which every reader knows
		if err := fill(writer); err != nil {
			return err
		}
		return writer.Close()
	})
}

// readFooter returns one value from a file's metadata.
func readFooter(path, key string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	file, err := parquet.OpenFile(f, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return "", err
	}
	value, _ := file.Lookup(key)
	return value, nil
}
