package ledger

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
)

// formatVersion is the number of scripts in format/.
const formatVersion = 2

//go:embed format
var formats embed.FS

// formatOf asks SQLite, not the header: a crash in a conversion leaves the new
// number there until the journal is rolled back.
func formatOf(ctx context.Context, tx *sql.Tx) (version int, err error) {
	if err := tx.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return 0, fmt.Errorf("cannot be read: %w", err)
	}
	if version > formatVersion {
		return 0, fmt.Errorf("format version %d is newer than this program's %d; upgrade Hookline", version, formatVersion)
	}
	return version, nil
}

// convert runs the scripts that a ledger of this version has yet to run. They
// share the caller's transaction, so a crash or a full disk leaves the old format
// whole. An older program reads the version under the same lock before each
// spend, and so refuses from the commit on.
func convert(ctx context.Context, tx *sql.Tx, version int) error {
	for version++; version <= formatVersion; version++ {
		script, err := formats.ReadFile(fmt.Sprintf("format/%d.sql", version))
		if err == nil {
			_, err = tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d;", script, version))
		}
		if err != nil {
			return fmt.Errorf("cannot be converted to format version %d: %w", version, err)
		}
	}
	return nil
}
