// Package store holds all SQL of the index: one SQLite file that the indexer
// writes and that any number of programs read at the same time.
//
// Programs that only read use OpenReader. The views of schema.sql offer the
// same data to any SQLite client.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hookline/hookline/chain"
)

// The tokens that every index starts with. schema.sql relies on these ids.
const (
	usdgID = 1
	ethID  = 2
	wethID = 3
)

// Cache sizes are in KiB, and cost twice that: a page and its header just pass a
// power of two, to which the allocator rounds up.
const (
	readOptions = "mode=ro&_pragma=busy_timeout(10000)&_pragma=cache_size(-3072)"

	// In WAL mode, synchronous=NORMAL keeps every commit through a crash of the
	// process. A power cut may drop the last few, each whole.
	writeOptions = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(NORMAL)" +
		"&_pragma=cache_size(-24576)&_pragma=temp_store(MEMORY)" +
		"&_pragma=wal_autocheckpoint(4096)&_pragma=journal_size_limit(67108864)"

	maxReaders = 8
)

// Store is an open index. It is safe for concurrent use.
type Store struct {
	path    string
	profile *chain.Profile

	writeMu sync.Mutex
	writer  *sql.DB // one connection; nil after OpenReader
	ids     idCache // guarded by writeMu

	readMu  sync.Mutex
	readers *readPool
}

// Open opens the index for reading and writing, and creates it if it is
// missing. A file of a newer format, of another chain or of another program is
// refused and left as it is.
func Open(ctx context.Context, path string, p *chain.Profile) (*Store, error) {
	s, err := OpenReader(ctx, path, p)
	if err != nil {
		return nil, err
	}
	if err := s.openWriter(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open index %s: %w", s.path, err), s.Close())
	}
	return s, nil
}

// OpenReader opens the index for reading only. A missing file reads as an empty
// index until an indexer creates it, and a replaced file is picked up.
func OpenReader(ctx context.Context, path string, p *chain.Profile) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, profile: p}
	if _, err := s.reader(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Path is the index's file.
func (s *Store) Path() string { return s.path }

// Close releases the file.
func (s *Store) Close() error {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	err := s.readers.Close()
	if s.writer != nil {
		// Last, since the last connection to close folds the WAL into the file.
		err = errors.Join(err, s.writer.Close())
	}
	return err
}

func (s *Store) openWriter(ctx context.Context) (err error) {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o755); err != nil {
		return err
	}
	if s.writer, err = sql.Open("sqlite", fileURI(s.path, writeOptions)); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if _, err := s.writer.ExecContext(ctx, `PRAGMA page_size = 8192; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if created, err := checkFormat(ctx, tx, s.profile); created || err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, creationScript(s.profile))
		return err
	})
}

// write runs one transaction. A transaction that has begun is not cancelled: it
// is short, and stopping cleanly should not throw away its work.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	if s.writer == nil {
		return errors.New("the index is open for reading only")
	}
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	tx, err := s.writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // a no-op after Commit; otherwise the first error is the one to report

	if err = change(tx); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		s.ids = idCache{} // it may name rows that were rolled back
	}
	return err
}

// reader returns connections to the file as it is now.
func (s *Store) reader(ctx context.Context) (*sql.DB, error) {
	pool, err := s.readPool(ctx)
	if err != nil {
		return nil, err
	}
	return pool.DB, nil
}

func (s *Store) readPool(ctx context.Context) (*readPool, error) {
	file, err := os.Stat(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("open index: %w", err)
	}
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.readers != nil && os.SameFile(file, s.readers.file) {
		return s.readers, nil
	}

	next, err := openReadPool(ctx, s.path, file, s.profile)
	switch {
	case err != nil:
		return nil, fmt.Errorf("open index %s: %w", s.path, err)
	case next == nil && s.readers != nil && s.readers.file == nil:
		return s.readers, nil
	case next == nil:
		next = emptyReadPool(s.profile)
	}
	if s.readers != nil {
		s.readers.SetMaxIdleConns(0) // not closed: a query may be about to use it
	}
	s.readers = next
	return next, nil
}

// fileURI spells a path so that no character in it reads as an option.
func fileURI(path, options string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}
