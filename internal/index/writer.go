package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/hookline/hookline/internal/text"
)

var errReadOnly = errors.New("the index is open for reading only")

// ErrDeleted is a file of the index that was deleted or replaced while it was open
// for writing. SQLite would go on writing to it, unseen by any reader.
var ErrDeleted = errors.New("was deleted or replaced while in use")

// ErrClaimed is the error of [File.Claim] while another process has the claim.
var ErrClaimed = errors.New("another indexer is already running")

func (f *File) openWriter(ctx context.Context, report func(MigrationStep)) (err error) {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	if f.writer, err = sql.Open("sqlite", text.FileURI(f.path, writeOptions)); err != nil {
		return err
	}
	f.writer.SetMaxOpenConns(1)
	if _, err := f.writer.ExecContext(ctx, `PRAGMA page_size = 8192; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	var version int
	err = f.write(ctx, func(tx *sql.Tx) (err error) {
		switch version, err = checkFormat(ctx, tx, f.profile); {
		case err != nil || version == formatVersion:
			return err
		case version == 0:
			_, err = tx.ExecContext(ctx, creationScript(f.profile))
			return err
		}
		// An indexer of the older version would go on writing its own format.
		release, err := f.Claim()
		if err != nil {
			return fmt.Errorf("%w; stop it first", err)
		}
		return errors.Join(migrate(ctx, tx, version, f.profile, report), release())
	})
	if err != nil && version != 0 && version < formatVersion {
		return fmt.Errorf("it could not be converted, and stays whole in format %d: %w", version, err)
	}
	if err != nil {
		return err
	}
	f.written = map[string]fs.FileInfo{}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if f.written[suffix], err = os.Stat(realPath(f.path) + suffix); err != nil {
			return err
		}
	}
	return nil
}

// realPath follows links, as SQLite does to name the files beside the index.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// CheckFiles returns ErrDeleted unless the writer's files are still those at the path.
func (f *File) CheckFiles() error {
	path := realPath(f.path)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		now, err := os.Stat(path + suffix)
		if then := f.written[suffix]; then != nil && (errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(then, now)) {
			return fmt.Errorf("%s %w", path+suffix, ErrDeleted)
		}
	}
	return nil
}

// Claim makes this process the file's only indexer, until release is called or
// the process ends in any way.
func (f *File) Claim() (release func() error, err error) {
	lock := flock.New(realPath(f.path) + ".lock")
	switch held, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock index: %w", err)
	case !held:
		return nil, fmt.Errorf("%w on %s", ErrClaimed, f.path)
	}
	return lock.Unlock, nil
}

// write runs one transaction. A transaction that has begun is not cancelled: it
// is short, and stopping cleanly should not throw away its work.
func (f *File) write(ctx context.Context, change func(*sql.Tx) error) error {
	if f.writer == nil {
		return errReadOnly
	}
	f.writeMu.Lock()
	defer f.writeMu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	tx, err := f.writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() // a no-op after Commit; otherwise the first error is the one to report

	if err = change(tx); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		f.ids = idCache{} // it may name rows that were rolled back
	}
	return err
}

// TruncateWAL empties the write-ahead log. SQLite reuses it by itself only from a
// moment when nobody reads, which overlapping readers can put off for ever.
// This waits briefly for such a moment, and leaves the log as it is otherwise.
func (f *File) TruncateWAL(ctx context.Context) error {
	if f.writer == nil {
		return errReadOnly
	}
	f.writeMu.Lock()
	defer f.writeMu.Unlock()
	ctx = context.WithoutCancel(ctx)
	_, err := f.writer.ExecContext(ctx, `PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)`)
	_, restoreErr := f.writer.ExecContext(ctx, `PRAGMA busy_timeout = 30000`) // also after a full disk
	return errors.Join(err, restoreErr)
}
