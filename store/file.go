package store

import (
	"context"
	"fmt"
	"os"

	"github.com/hookline/hookline/internal/index"
)

// QuickCheck reads every page of the file, and returns the first damage that it
// finds. It does not compare tables with their indexes, nor with the chain.
func (s *Store) QuickCheck(ctx context.Context) error {
	verdict, _, err := index.Find(ctx, s.file(), index.Column[string], `PRAGMA quick_check(1)`)
	if err == nil && verdict != "ok" {
		return fmt.Errorf("the index is damaged: %s", verdict)
	}
	return err
}

// WALSize is the size of the write-ahead log in bytes.
func (s *Store) WALSize() int64 {
	file, err := os.Stat(s.Path() + "-wal")
	if err != nil {
		return 0
	}
	return file.Size()
}
