package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/hookline/hookline/internal/ledger/durable"
	"github.com/hookline/hookline/internal/text"
)

const (
	applicationID = 0x484b4c47 // "HKLG"

	// From https://sqlite.org/fileformat.html#the_database_header.
	sqliteMagic       = "SQLite format 3\x00"
	headerBytes       = 100
	versionOffset     = 60
	applicationOffset = 68
)

// contents is what stands at the ledger's path: our file, a Zerohook ledger, or
// as its zero value nothing.
type contents struct {
	ours     bool
	original []byte
	spends   []zerohookSpend
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged (%s); restore it, or move it aside and restart to begin again from zero", fmt.Sprintf(format, args...))
}

// inspect reads the header itself. SQLite would take an empty file for a new
// database, and might write to one that is not ours to touch.
func inspect(path string) (contents, error) {
	info, err := os.Stat(path)
	if err != nil {
		return contents{}, err
	}
	if !info.Mode().IsRegular() {
		return contents{}, errors.New("not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return contents{}, err
	}
	defer f.Close()
	header, err := io.ReadAll(io.LimitReader(f, headerBytes))
	switch {
	case err != nil:
		return contents{}, err
	case len(header) == 0:
		return contents{}, damaged("the file is empty")
	case !bytes.HasPrefix(header, []byte(sqliteMagic)):
		return readZerohook(io.MultiReader(bytes.NewReader(header), f))
	case len(header) < headerBytes:
		return contents{}, damaged("the file is cut short")
	case binary.BigEndian.Uint32(header[applicationOffset:]) != applicationID:
		return contents{}, errors.New("a database, but not a ledger; give the ledger a file of its own")
	}
	if binary.BigEndian.Uint32(header[versionOffset:]) == 0 {
		return contents{}, damaged("no format version")
	}
	return contents{ours: true}, nil
}

// digest changes with any spend's presence, size, date or budget.
const digest = `(SELECT concat_ws(' ', count(*), sum(micro_usd), sum(at_ms), sum(chain_time),
	sum(id * (budget = 'trades')), sum(id * (budget = 'payments'))) FROM spends)`

func checkWhole(ctx context.Context, tx *sql.Tx, path string) error {
	var (
		sealed bool
		size   int64
	)
	err := tx.QueryRowContext(ctx, `SELECT digest = `+digest+`, page_count * page_size
		FROM seal, pragma_page_count, pragma_page_size`).Scan(&sealed, &size)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Size() < size:
		return damaged("the file is cut short")
	case !sealed:
		return damaged("its spends do not match their seal")
	}
	return nil
}

func reseal(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `UPDATE seal SET digest = `+digest)
	return err
}

// withNewLedger makes a ledger that holds these spends, and runs step on it.
func withNewLedger(ctx context.Context, source string, spends []zerohookSpend, step func(*sql.Tx) error) error {
	return inTransaction(ctx, source, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d", applicationID)); err != nil {
			return err
		}
		if err := convert(ctx, tx, 0); err != nil {
			return err
		}
		if err := importSpends(ctx, tx, spends); err != nil {
			return err
		}
		return step(tx)
	})
}

// install puts a new ledger at path, with the caller holding the lock. The
// rename comes last, so a crash leaves either what was there or a whole ledger.
func install(ctx context.Context, path string, found contents) error {
	draft := path + ".new"
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(draft)
	err := withNewLedger(ctx, text.FileURI(draft, "_pragma=journal_mode(MEMORY)&_pragma=fullfsync(1)"), found.spends,
		func(tx *sql.Tx) error { return reseal(ctx, tx) })
	if err != nil {
		return err
	}
	if found.original != nil {
		if err := keepOriginal(path, found.original); err != nil {
			return err
		}
	}
	// SQLite would play the journal of a ledger that was moved aside into this one.
	if err := os.Remove(path + "-journal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return durable.Rename(draft, path)
}
