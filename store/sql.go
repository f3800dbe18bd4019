package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

// querier is a transaction or a pool of connections.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query and makes one value of each row. fields names where the
// columns go.
func collect[T any](ctx context.Context, db querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	var all []T
	for rows.Next() {
		var zero T
		all = append(all, zero)
		if err := rows.Scan(fields(&all[len(all)-1])...); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}

// list is collect on the store's readers.
func list[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	db, err := s.readPool(ctx)
	if err != nil {
		return nil, err
	}
	all, err := collect(ctx, db, fields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read index: %w", err)
	}
	return all, nil
}

// first picks the only row of a result, if there is one.
func first[T any](all []T, err error) (row T, found bool, _ error) {
	if len(all) == 0 {
		return row, false, err
	}
	return all[0], true, err
}

// column is the fields function of a query with one column.
func column[T any](v *T) []any { return []any{v} }

// hexAddress scans an address that is stored as text. NULL is the zero address.
type hexAddress struct{ *common.Address }

func (a hexAddress) Scan(src any) error {
	s, _ := src.(string)
	*a.Address = common.HexToAddress(s)
	return nil
}

// hexHash scans a hash that is stored as text.
type hexHash struct{ *common.Hash }

func (h hexHash) Scan(src any) error {
	s, _ := src.(string)
	*h.Hash = common.HexToHash(s)
	return nil
}

// txn is a write transaction that keeps its statements prepared and remembers
// its first error, so that a run of statements needs one check at the end.
// After an error every method does nothing and returns zero.
type txn struct {
	tx         *sql.Tx
	ids        *idCache
	statements map[string]*sql.Stmt
	err        error
}

// update runs change in one transaction. step names it in an error.
func (s *Store) update(ctx context.Context, step string, change func(*txn)) error {
	err := s.write(ctx, func(tx *sql.Tx) error {
		t := &txn{tx: tx, ids: &s.ids, statements: map[string]*sql.Stmt{}}
		s.ids.dropIfStale(t.number(`PRAGMA data_version`))
		change(t)
		return t.err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}

func (t *txn) prepare(query string) *sql.Stmt {
	if t.err == nil && t.statements[query] == nil {
		t.statements[query], t.err = t.tx.Prepare(query)
	}
	return t.statements[query]
}

func (t *txn) exec(query string, args ...any) {
	if statement := t.prepare(query); t.err == nil {
		_, t.err = statement.Exec(args...)
	}
}

// insert adds one row and returns its id.
func (t *txn) insert(query string, args ...any) (id int64) {
	if statement := t.prepare(query); t.err == nil {
		var result sql.Result
		if result, t.err = statement.Exec(args...); t.err == nil {
			id, t.err = result.LastInsertId()
		}
	}
	return id
}

// QueryContext makes a txn a querier.
func (t *txn) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement := t.prepare(query)
	if t.err != nil {
		return nil, t.err
	}
	return statement.QueryContext(ctx, args...)
}

// rowsOf is collect inside a transaction.
func rowsOf[T any](t *txn, fields func(*T) []any, query string, args ...any) (all []T) {
	all, t.err = collect(context.Background(), t, fields, query, args...)
	return all
}

// number is a query's one integer, or 0 for NULL or no row.
func (t *txn) number(query string, args ...any) int64 {
	n, _, _ := first(rowsOf(t, column[sql.NullInt64], query, args...), nil)
	return n.Int64
}

// rowsPerStatement spreads the cost of running a statement; more gains nothing.
const rowsPerStatement = 64

// bulk inserts many rows through few statements.
type bulk struct {
	t              *txn
	single, filled string
	width          int
	args           []any
}

// bulk starts an insert whose statement has %s in place of its rows.
func (t *txn) bulk(statement string, width int) *bulk {
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	return &bulk{
		t: t, width: width,
		single: fmt.Sprintf(statement, row),
		filled: fmt.Sprintf(statement, row+strings.Repeat(", "+row, rowsPerStatement-1)),
	}
}

func (b *bulk) add(row ...any) {
	if b.args = append(b.args, row...); len(b.args) == rowsPerStatement*b.width {
		b.t.exec(b.filled, b.args...)
		b.args = b.args[:0]
	}
}

func (b *bulk) flush() {
	for ; len(b.args) > 0; b.args = b.args[b.width:] {
		b.t.exec(b.single, b.args[:b.width]...)
	}
}
