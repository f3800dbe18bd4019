// Package index opens the index's SQLite file and runs statements on it.
//
// Packages store, ingest and trust hold the SQL. A store.Store is a File under
// another name, so only code of this module can convert one and write through it.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hookline/hookline/chain"
)

// The tokens that every index starts with. schema.sql relies on these ids.
const (
	USDGRow = 1
	ETHRow  = 2
	WETHRow = 3
)

// SecondsPerHour turns a Unix time into an hour of the rollups.
const SecondsPerHour = 3600

// Cache sizes are in KiB, and cost twice that: a page and its header just pass a
// power of two, to which the allocator rounds up.
const (
	readOptions = "mode=ro&_pragma=busy_timeout(10000)&_pragma=cache_size(-3072)"

	// In WAL mode, synchronous=NORMAL keeps every commit through a crash of the
	// process. A power cut may drop those since the last checkpoint, each whole:
	// on macOS only if the checkpoint makes a full flush.
	writeOptions = "_txlock=immediate&_pragma=busy_timeout(30000)" +
		"&_pragma=synchronous(NORMAL)&_pragma=checkpoint_fullfsync(1)" +
		"&_pragma=cache_size(-24576)&_pragma=temp_store(MEMORY)" +
		"&_pragma=wal_autocheckpoint(4096)&_pragma=journal_size_limit(67108864)"

	maxReaders = 8
)

// File is an open index. It is safe for concurrent use.
type File struct {
	path    string
	profile *chain.Profile

	writeMu sync.Mutex
	writer  *sql.DB // one connection; nil after OpenReader
	ids     idCache // guarded by writeMu
	// written is the files that the writer opened, by their suffix.
	written map[string]fs.FileInfo

	readMu  sync.Mutex
	readers *readPool
}

// Open opens the file for reading and writing. It creates one that is missing,
// and converts one of an older format, telling report of each step.
func Open(ctx context.Context, path string, p *chain.Profile, report func(MigrationStep)) (*File, error) {
	f, err := OpenReader(ctx, path, p)
	if err != nil {
		return nil, err
	}
	if err := f.openWriter(ctx, report); err != nil {
		return nil, errors.Join(fmt.Errorf("open index %s: %w", f.path, err), f.Close())
	}
	return f, nil
}

// OpenReader opens the file for reading. While it is missing, an empty index
// stands in. While it has an older format, every read fails with ErrOutdated.
func OpenReader(ctx context.Context, path string, p *chain.Profile) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, profile: p}
	if _, err := f.readPool(ctx); err != nil && !errors.Is(err, ErrOutdated) {
		return nil, err
	}
	return f, nil
}

// Path is the index's file.
func (f *File) Path() string { return f.path }

// Profile is the chain that the index belongs to.
func (f *File) Profile() *chain.Profile { return f.profile }

// Source is the URI by which another connection can read the file now or, while
// that is missing, the script that makes what is read in its place.
func (f *File) Source(ctx context.Context) (uri, script string, err error) {
	pool, err := f.readPool(ctx)
	switch {
	case err != nil:
		return "", "", err
	case pool.file == nil:
		return "", creationScript(f.profile), nil
	}
	return pool.uri, "", nil
}

// Close releases the file.
func (f *File) Close() error {
	f.readMu.Lock()
	defer f.readMu.Unlock()
	var err error
	if f.readers != nil {
		err = closeAll(f.readers.DB)
	}
	if f.writer != nil {
		// Last, since the last connection to close folds the WAL into the file.
		err = errors.Join(err, closeAll(f.writer))
	}
	return err
}

// closeAll also waits, for a while, for the connections of cancelled
// transactions, which database/sql rolls back and closes in the background.
func closeAll(db *sql.DB) error {
	err := db.Close()
	for giveUp := time.Now().Add(time.Second); db.Stats().OpenConnections > 0 && time.Now().Before(giveUp); {
		time.Sleep(time.Millisecond)
	}
	return err
}

// readPool returns connections to the file as it is now.
func (f *File) readPool(ctx context.Context) (*readPool, error) {
	file, err := os.Stat(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("open index: %w", err)
	}
	f.readMu.Lock()
	defer f.readMu.Unlock()
	if f.readers != nil && f.readers.current(f.path, file) {
		return f.readers, nil
	}

	next, err := openReadPool(ctx, f.path, file, f.profile)
	switch {
	case err != nil:
		return nil, fmt.Errorf("open index %s: %w", f.path, err)
	case next == nil && f.readers != nil && f.readers.file == nil:
		return f.readers, nil
	case next == nil:
		next = emptyReadPool(f.profile)
	}
	if f.readers != nil {
		f.readers.SetMaxIdleConns(0) // not closed: a query may be about to use it
	}
	f.readers = next
	return next, nil
}
