// Package store opens and reads the index: one SQLite file that the indexer
// writes and that any number of programs read at the same time.
//
// Programs that only read use OpenReader. The views of schema.sql offer the
// same data to any SQLite client. Packages indexer and passport do all the writing.
package store

import (
	"context"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
)

// Store is an open index. It is safe for concurrent use.
type Store index.File

// Open opens the index for reading and writing, and creates it if it is
// missing. A file of an older format is converted. One of a newer format, of
// another chain or of another program is refused and left as it is.
func Open(ctx context.Context, path string, p *chain.Profile) (*Store, error) {
	file, err := index.Open(ctx, path, p, func(index.MigrationStep) {})
	return (*Store)(file), err
}

// OpenReader opens the index for reading only. A missing file reads as an empty
// index until an indexer creates it, and a replaced file is picked up.
func OpenReader(ctx context.Context, path string, p *chain.Profile) (*Store, error) {
	file, err := index.OpenReader(ctx, path, p)
	return (*Store)(file), err
}

// Path is the index's file.
func (s *Store) Path() string { return s.file().Path() }

// Close releases the file.
func (s *Store) Close() error { return s.file().Close() }

func (s *Store) file() *index.File { return (*index.File)(s) }
