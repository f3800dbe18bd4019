// Package sandbox runs a stranger's SQL against one SQLite file.
//
// It drives SQLite's C interface itself, because database/sql hides what the
// limits need: the thread on which a statement allocates, the text after the
// first statement, and a progress callback.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// maxSQL bounds a statement, in bytes.
	maxSQL = 64 << 10

	// minValueLimit is the least that Limits.Bytes allows one string or blob on
	// the way to the result. Functions such as trim take quadratic time and cannot
	// be interrupted, so the limit is no higher than the result needs.
	minValueLimit = 128 << 10

	// minNamesLimit is the least that Limits.Bytes allows the column names together.
	minNamesLimit = 16 << 10
)

// The failures that are the statement's fault, rather than the file's.
var (
	ErrInvalid = errors.New("invalid query")
	ErrTime    = errors.New("the query ran out of time")
	ErrMemory  = errors.New("the query ran out of memory")

	errNotReadOnly = invalid("it may only read the index: no writes, ATTACH, VACUUM, transactions or settings")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Source is the database to read: a file, by its name or URI, or without a Path, what Script makes in memory.
type Source struct {
	Path, Script string
}

// Limits bound one statement. All are required.
type Limits struct {
	Rows   int
	Bytes  int // of the result's values
	Memory int64
	Time   time.Duration
}

// Result is a statement's first rows. A value is nil, int64, float64, string or []byte.
type Result struct {
	Columns []string
	Rows    [][]any
	CutBy   string // "rows" or "bytes" if that limit left rows out
}

// Run executes one read-only statement on a connection of its own.
func Run(ctx context.Context, source Source, sql string, limits Limits) (Result, error) {
	switch {
	case errInstall != nil:
		return Result{}, errInstall
	case len(sql) > maxSQL:
		return Result{}, invalid("the statement is %d bytes, over the limit of %d", len(sql), maxSQL)
	case strings.ContainsRune(sql, 0):
		return Result{}, invalid("the statement holds a NUL character")
	}
	var m *meter
	select {
	case m = <-idleMeters:
	case <-ctx.Done():
		return Result{}, fmt.Errorf("waiting for other queries to end: %w", ctx.Err())
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, fmt.Errorf("%w: the limit is %s", ErrTime, limits.Time))
	defer cancel()

	// The caller leaves at the deadline even if SQLite is inside one long function
	// call. The meter stays taken until that returns, which bounds the harm.
	type outcome struct {
		Result
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := run(m, ctx.Done(), source, sql, limits)
		idleMeters <- m
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		if o.err == nil || ctx.Err() == nil {
			return o.Result, o.err
		}
	case <-ctx.Done():
	}
	return Result{}, context.Cause(ctx)
}

func run(m *meter, stop <-chan struct{}, source Source, sql string, limits Limits) (Result, error) {
	c := newConn(m, stop, limits)
	defer c.close()
	if err := c.open(source); err != nil {
		return Result{}, err
	}
	if err := c.prepare(sql); err != nil {
		return Result{}, err
	}
	result := Result{Columns: c.columns()}
	// A short statement can repeat one long name in thousands of columns.
	if names := len(strings.Join(result.Columns, "")); names > max(limits.Bytes, minNamesLimit) {
		return Result{}, invalid("the column names take %d bytes; select fewer, or shorten them with AS", names)
	}
	for room := limits.Bytes; ; {
		if more, err := c.step(); err != nil || !more {
			return result, err
		}
		if len(result.Rows) == limits.Rows {
			result.CutBy = "rows"
			return result, nil
		}
		row := make([]any, len(result.Columns))
		for i := range row {
			value, size, err := c.value(int32(i))
			if err != nil {
				return Result{}, err
			}
			if room -= size; room < 0 {
				result.CutBy = "bytes"
				return result, nil
			}
			row[i] = value
		}
		result.Rows = append(result.Rows, row)
	}
}
