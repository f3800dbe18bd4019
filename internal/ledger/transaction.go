package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	_ "modernc.org/sqlite" // the driver

	"github.com/hookline/hookline/internal/text"
)

var (
	errOutdated = errors.New("the format is an older one") // and only a write may convert it
	errDiscard  = errors.New("roll back")
)

// transact runs step on an existing ledger in the present format, between checking
// its seal and, for a write, renewing it.
func (l *Ledger) transact(ctx context.Context, path string, write bool, step func(*sql.Tx) error) error {
	// A rollback journal keeps every commit in the one file. A write-ahead log
	// is a second file, whose loss would silently undo spends. Readers open for
	// writing too, to roll back what a killed process left.
	options := fmt.Sprintf("mode=rw&_pragma=busy_timeout(%d)&_pragma=synchronous(EXTRA)&_pragma=fullfsync(1)", lockWait.Milliseconds())
	if write {
		// A commit ends by emptying the journal, which SQLite flushes like any write.
		// Deleting it gets no full flush on macOS and none on Windows, so a power cut
		// could bring it back and undo the spend.
		options += "&_txlock=immediate&_pragma=journal_mode(TRUNCATE)"
	}
	err := inTransaction(ctx, text.FileURI(path, options), func(tx *sql.Tx) error {
		version, err := formatOf(ctx, tx)
		if err != nil {
			return err
		}
		if version < formatVersion && !write && !l.passive {
			return errOutdated
		}
		if err := checkWhole(ctx, tx, path); err != nil {
			return err
		}
		if err := convert(ctx, tx, version); err != nil {
			return err
		}
		if err := step(tx); err != nil || !write {
			return cmp.Or(err, errDiscard)
		}
		return reseal(ctx, tx)
	})
	if errors.Is(err, errDiscard) {
		return nil
	}
	return err
}

func inTransaction(ctx context.Context, source string, step func(*sql.Tx) error) error {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	defer db.Close()
	// database/sql rolls a cancelled transaction back in the background, which
	// could outlast our lock.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	if err := cmp.Or(step(tx), ctx.Err()); err != nil {
		_ = tx.Rollback() // closing rolls back too, and err is the cause
		return err
	}
	return tx.Commit()
}

// exec writes with one statement.
func (l *Ledger) exec(ctx context.Context, statement string, args ...any) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

func selectAll[T any](ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}
