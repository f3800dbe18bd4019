package index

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

// List runs a query on the file's readers and makes one value of each row. fields
// names where the columns go.
func List[T any](ctx context.Context, f *File, fields func(*T) []any, query string, args ...any) ([]T, error) {
	db, err := f.readPool(ctx)
	if err != nil {
		return nil, err
	}
	all, err := collect(ctx, db, fields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read index: %w", err)
	}
	return all, nil
}

// Find is List for a query with at most one row.
func Find[T any](ctx context.Context, f *File, fields func(*T) []any, query string, args ...any) (row T, found bool, err error) {
	all, err := List(ctx, f, fields, query, args...)
	if len(all) == 0 {
		return row, false, err
	}
	return all[0], true, nil
}

// Column is the fields function of a query with one column.
func Column[T any](v *T) []any { return []any{v} }

// HexAddress scans an address that is stored as text. NULL is the zero address.
func HexAddress(into *common.Address) sql.Scanner { return (*hexAddress)(into) }

type hexAddress common.Address

func (a *hexAddress) Scan(src any) error {
	s, _ := src.(string)
	*a = hexAddress(common.HexToAddress(s))
	return nil
}

// HexHash scans a hash that is stored as text.
func HexHash(into *common.Hash) sql.Scanner { return (*hexHash)(into) }

type hexHash common.Hash

func (h *hexHash) Scan(src any) error {
	s, _ := src.(string)
	*h = hexHash(common.HexToHash(s))
	return nil
}

// JSONList binds any number of addresses or hashes as one parameter.
func JSONList[T interface{ Hex() string }](values []T) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = `"` + v.Hex() + `"`
	}
	return "[" + strings.Join(quoted, ",") + "]"
}
