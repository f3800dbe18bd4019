package index

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"modernc.org/sqlite"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/token/lookalike"
)

// migrations holds a folder for each format version after the first. Its scripts
// run in the order of their names, and change tables and their indexes only.
//
//go:embed migrations
var migrations embed.FS

// The scripts may call hookline_symbol_key, which is lookalike.Key.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("hookline_symbol_key", 1,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			symbol, _ := args[0].(string)
			return lookalike.Key(symbol), nil
		})
}

// MigrationStep is the part of a conversion that is about to run.
type MigrationStep struct {
	From, To     int    // format versions
	Number, Last int    // counted from 1
	Subject      string // from the script's name
}

// migrate converts an index to the present format within the caller's
// transaction, so that a crash or a full disk leaves the old format whole.
func migrate(ctx context.Context, tx *sql.Tx, from int, p *chain.Profile, report func(MigrationStep)) error {
	scripts, err := migrationScripts(from)
	if err != nil {
		return err
	}
	if err := dropViewsAndTriggers(ctx, tx); err != nil {
		return err
	}
	for i, name := range scripts {
		_, subject, _ := strings.Cut(strings.TrimSuffix(path.Base(name), ".sql"), "-")
		report(MigrationStep{From: from, To: formatVersion, Number: i + 1, Last: len(scripts), Subject: subject})
		script, err := migrations.ReadFile(name)
		if err == nil {
			_, err = tx.ExecContext(ctx, string(script))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", subject, err)
		}
	}
	if err := createViewsAndTriggers(ctx, tx, p); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf(`ANALYZE sqlite_schema; PRAGMA user_version = %d`, formatVersion))
	return err
}

func migrationScripts(from int) (scripts []string, err error) {
	for version := from + 1; version <= formatVersion; version++ {
		names, err := fs.Glob(migrations, fmt.Sprintf("migrations/%d/*.sql", version))
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, names...)
	}
	return scripts, nil
}

// dropViewsAndTriggers frees the tables to change. Neither holds data.
func dropViewsAndTriggers(ctx context.Context, tx *sql.Tx) error {
	return replay(ctx, tx, tx, `SELECT format('DROP %s "%w"', type, name) FROM sqlite_schema WHERE type IN ('view', 'trigger')`)
}

// createViewsAndTriggers copies those of a new index.
func createViewsAndTriggers(ctx context.Context, tx *sql.Tx, p *chain.Profile) error {
	fresh := emptyReadPool(p)
	defer fresh.Close()
	return replay(ctx, fresh, tx, `SELECT sql FROM sqlite_schema WHERE type IN ('view', 'trigger') ORDER BY rowid`)
}

// replay runs the statements that a query of source returns.
func replay(ctx context.Context, source querier, tx *sql.Tx, query string) error {
	statements, err := collect(ctx, source, Column[string], query)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, strings.Join(statements, ";\n"))
	return err
}
