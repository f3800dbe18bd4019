package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockWait is how long a step waits for other processes before it refuses.
	lockWait = 30 * time.Second
	lockPoll = 2 * time.Millisecond
)

// turn lets one goroutine at a time near a ledger's file. It belongs to the
// process because closing any descriptor of a file drops all of the process's
// POSIX locks on it, SQLite's included.
var turn = make(chan struct{}, 1)

// Ledger is the record of spends and decisions, in a SQLite file of its own
// that any number of processes may share.
//
// It holds nothing open and remembers no figure. Every step locks the file,
// proves it whole and closes it again, so damage is noticed when it happens and
// a restored file is used at once.
type Ledger struct {
	path    string
	passive bool

	// existed is guarded by turn. A file that vanishes is not a fresh start.
	existed bool
}

// Open names the ledger's file. The first decision creates it, or takes
// over a Zerohook ledger found there. A damaged file is no error here: it makes
// each step refuse, and Usage says why.
func Open(path string) (*Ledger, error) {
	if path == "" {
		return nil, errors.New("the ledger needs a file")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("ledger: %w", err)
	}
	return &Ledger{path: path}, nil
}

// Path is the ledger's file.
func (l *Ledger) Path() string { return l.path }

// Passive is the same ledger for a program that only looks on. Its reads convert
// nothing for good, and so do not shut out an older server.
func (l *Ledger) Passive() *Ledger { return &Ledger{path: l.path, passive: true} }

// read runs step on the ledger as it stands. It makes no file, and changes one
// only to convert it.
func (l *Ledger) read(ctx context.Context, step func(*sql.Tx) error) error {
	err := l.inTurn(ctx, func(path string) error {
		found, err := l.identify(path)
		if err != nil {
			return err
		}
		if found.ours {
			return l.transact(ctx, path, false, step)
		}
		return withNewLedger(ctx, ":memory:", found.spends, step)
	})
	if errors.Is(err, errOutdated) {
		return l.write(ctx, step)
	}
	return err
}

// write runs step in a transaction that is on disk when it returns.
func (l *Ledger) write(ctx context.Context, step func(*sql.Tx) error) error {
	return l.inTurn(ctx, func(path string) error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		// SQLite's own lock cannot cover a file that is yet to be made or replaced.
		lock := flock.New(path + ".lock")
		defer lock.Close()
		wait, cancel := context.WithTimeout(ctx, lockWait)
		defer cancel()
		if _, err := lock.TryLockContext(wait, lockPoll); err != nil {
			return fmt.Errorf("cannot be locked: %w", err)
		}

		found, err := l.identify(path)
		if err == nil && !found.ours {
			err = install(ctx, path, found)
		}
		if err != nil {
			return err
		}
		l.existed = true
		return l.transact(ctx, path, true, step)
	})
}

func (l *Ledger) inTurn(ctx context.Context, step func(path string) error) error {
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := step(followLinks(l.path)); err != nil {
		return fmt.Errorf("ledger %s: %w", l.path, err)
	}
	return nil
}

// followLinks finds the file behind symbolic links, even one not made yet, so
// that all its names share one lock and a takeover replaces the file, not a link.
func followLinks(path string) string {
	for range 16 {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}

func (l *Ledger) identify(path string) (contents, error) {
	found, err := inspect(path)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		l.existed = l.existed || err == nil
		return found, err
	case l.existed:
		return contents{}, errors.New("it has disappeared; put it back, or restart to begin a new one")
	}
	return contents{}, nil
}
