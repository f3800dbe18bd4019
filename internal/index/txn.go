package index

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// Txn is a transaction that keeps its statements prepared and remembers
// its first error, so that a run of statements needs one check at the end.
// After an error every method does nothing and returns zero.
type Txn struct {
	tx         *sql.Tx
	ids        *idCache
	statements map[string]*sql.Stmt
	err        error
}

// Update runs change in one transaction. step names it in an error.
func (f *File) Update(ctx context.Context, step string, change func(*Txn)) error {
	err := f.write(ctx, func(tx *sql.Tx) error {
		t := &Txn{tx: tx, ids: &f.ids, statements: map[string]*sql.Stmt{}}
		f.ids.dropIfStale(t.Number(`PRAGMA data_version`))
		change(t)
		return t.err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}

// View runs read on one snapshot of the file, without holding the writer.
func (f *File) View(ctx context.Context, read func(*Txn)) error {
	db, err := f.readPool(ctx)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() // it wrote nothing

	t := &Txn{tx: tx, statements: map[string]*sql.Stmt{}}
	read(t)
	return t.err
}

// Fail ends the transaction with err, unless it has failed already.
func (t *Txn) Fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *Txn) prepare(query string) *sql.Stmt {
	if t.err == nil && t.statements[query] == nil {
		t.statements[query], t.err = t.tx.Prepare(query)
	}
	return t.statements[query]
}

// Exec runs a statement that returns no rows.
func (t *Txn) Exec(query string, args ...any) {
	if statement := t.prepare(query); t.err == nil {
		_, t.err = statement.Exec(args...)
	}
}

// insert adds one row and returns its id.
func (t *Txn) insert(query string, args ...any) (id int64) {
	if statement := t.prepare(query); t.err == nil {
		var result sql.Result
		if result, t.err = statement.Exec(args...); t.err == nil {
			id, t.err = result.LastInsertId()
		}
	}
	return id
}

// QueryContext makes a Txn a querier.
func (t *Txn) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement := t.prepare(query)
	if t.err != nil {
		return nil, t.err
	}
	return statement.QueryContext(ctx, args...)
}

// Rows is List inside a transaction.
func Rows[T any](t *Txn, fields func(*T) []any, query string, args ...any) (all []T) {
	all, t.err = collect(context.Background(), t, fields, query, args...)
	return all
}

// Row is the first of a query's Rows, or the zero value if there is none.
func Row[T any](t *Txn, fields func(*T) []any, query string, args ...any) (row T) {
	if all := Rows(t, fields, query, args...); len(all) > 0 {
		return all[0]
	}
	return row
}

// Number is a query's one integer, or 0 for NULL or no row.
func (t *Txn) Number(query string, args ...any) int64 {
	return Row(t, Column[sql.NullInt64], query, args...).Int64
}

// rowsPerStatement spreads the cost of running a statement; more gains nothing.
const rowsPerStatement = 64

// Bulk inserts many rows through few statements.
type Bulk struct {
	t              *Txn
	single, filled string
	width          int
	args           []any
}

// Bulk starts an insert whose statement has %s in place of its rows.
func (t *Txn) Bulk(statement string, width int) *Bulk {
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	return &Bulk{
		t: t, width: width,
		single: fmt.Sprintf(statement, row),
		filled: fmt.Sprintf(statement, row+strings.Repeat(", "+row, rowsPerStatement-1)),
	}
}

// Add queues one row.
func (b *Bulk) Add(row ...any) {
	if b.args = append(b.args, row...); len(b.args) == rowsPerStatement*b.width {
		b.t.Exec(b.filled, b.args...)
		b.args = b.args[:0]
	}
}

// Flush inserts the rows still queued.
func (b *Bulk) Flush() {
	for ; len(b.args) > 0; b.args = b.args[b.width:] {
		b.t.Exec(b.single, b.args[:b.width]...)
	}
}
