package sandbox

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/hookline/hookline/internal/text"
)

const (
	busyMillis = 2000
	// stepsPerCheck is how many instructions run between looks at the clock.
	stepsPerCheck = 200

	// Sorts and temporary tables stay in memory, where the meter sees them, so a
	// query writes no file at all.
	setup = "PRAGMA query_only = 1; PRAGMA temp_store = MEMORY; PRAGMA mmap_size = 0; PRAGMA trusted_schema = 0"

	wordSize = int(unsafe.Sizeof(uintptr(0)))
)

// describingPragmas take a name as their argument and change nothing.
var describingPragmas = []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo"}

// conn is a connection with one statement, used by one goroutine.
type conn struct {
	tls      *libc.TLS
	meter    *meter
	limits   Limits
	db, stmt uintptr
}

func newConn(m *meter, stop <-chan struct{}, limits Limits) *conn {
	c := &conn{tls: libc.NewTLS(), meter: m, limits: limits}
	m.room, m.stop = limits.Memory, stop
	return c
}

func (c *conn) close() {
	c.meter.thread.Store(nil)
	sqlite3.Xsqlite3_finalize(c.tls, c.stmt)
	sqlite3.Xsqlite3_close_v2(c.tls, c.db)
	c.tls.Close()
}

func (c *conn) open(source Source) error {
	path, mode, script := source.Path, int32(sqlite3.SQLITE_OPEN_READONLY), setup
	if path == "" {
		path, mode, script = ":memory:", sqlite3.SQLITE_OPEN_READWRITE, source.Script+";"+setup
	}
	var code int32
	c.withText(path, func(name, out uintptr) {
		code = sqlite3.Xsqlite3_open_v2(c.tls, name, out, mode|sqlite3.SQLITE_OPEN_URI|sqlite3.SQLITE_OPEN_PRIVATECACHE, 0)
		c.db = libc.AtomicLoadPUintptr(out)
	})
	if code == sqlite3.SQLITE_OK {
		sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, busyMillis)
		c.withText(script, func(sql, _ uintptr) { code = sqlite3.Xsqlite3_exec(c.tls, c.db, sql, 0, 0, 0) })
	}
	if code != sqlite3.SQLITE_OK {
		return fmt.Errorf("opening the index: %s", libc.GoString(sqlite3.Xsqlite3_errstr(c.tls, code)))
	}
	sqlite3.Xsqlite3_limit(c.tls, c.db, sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	sqlite3.Xsqlite3_limit(c.tls, c.db, sqlite3.SQLITE_LIMIT_WORKER_THREADS, 0)
	sqlite3.Xsqlite3_limit(c.tls, c.db, sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 500)
	sqlite3.Xsqlite3_limit(c.tls, c.db, sqlite3.SQLITE_LIMIT_LENGTH, c.valueLimit())
	sqlite3.Xsqlite3_set_authorizer(c.tls, c.db, toC(authorize), 0)
	sqlite3.Xsqlite3_progress_handler(c.tls, c.db, stepsPerCheck, toC(interrupted), 0)
	c.meter.thread.Store(c.tls)
	return nil
}

func (c *conn) valueLimit() int32 { return int32(min(max(c.limits.Bytes, minValueLimit), 1<<29)) }

// authorize is asked about each thing that a statement would do, as it is compiled.
func authorize(_ *libc.TLS, _ uintptr, action int32, first, second, _, _ uintptr) int32 {
	allowed := false
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE:
		allowed = true
	case sqlite3.SQLITE_FUNCTION:
		allowed = !strings.EqualFold(libc.GoString(second), "load_extension")
	case sqlite3.SQLITE_PRAGMA:
		allowed = slices.Contains(describingPragmas, strings.ToLower(libc.GoString(first)))
	}
	if allowed {
		return sqlite3.SQLITE_OK
	}
	return sqlite3.SQLITE_DENY
}

func interrupted(tls *libc.TLS, _ uintptr) int32 {
	m := meterOf(tls)
	return libc.Bool32(m != nil && m.stopped())
}

func (c *conn) prepare(sql string) (err error) {
	c.withText(sql, func(sql, out uintptr) {
		tail := out + uintptr(wordSize)
		code := sqlite3.Xsqlite3_prepare_v2(c.tls, c.db, sql, -1, out, tail)
		c.stmt = libc.AtomicLoadPUintptr(out)
		switch {
		case code != sqlite3.SQLITE_OK:
			err = c.failure(code)
		case c.stmt == 0:
			err = invalid("the statement is empty")
		case sqlite3.Xsqlite3_stmt_readonly(c.tls, c.stmt) == 0:
			err = errNotReadOnly
		case sqlite3.Xsqlite3_bind_parameter_count(c.tls, c.stmt) > 0:
			err = invalid("the statement has parameters; write their values in it")
		case c.holdsStatement(libc.AtomicLoadPUintptr(tail), out):
			err = invalid("give one statement at a time")
		}
	})
	return err
}

// holdsStatement tells SQL from comments and semicolons, by compiling it.
func (c *conn) holdsStatement(sql, out uintptr) bool {
	code := sqlite3.Xsqlite3_prepare_v2(c.tls, c.db, sql, -1, out, 0)
	stmt := libc.AtomicLoadPUintptr(out)
	sqlite3.Xsqlite3_finalize(c.tls, stmt)
	return code != sqlite3.SQLITE_OK || stmt != 0
}

func (c *conn) columns() []string {
	names := make([]string, sqlite3.Xsqlite3_column_count(c.tls, c.stmt))
	for i := range names {
		names[i] = libc.GoString(sqlite3.Xsqlite3_column_name(c.tls, c.stmt, int32(i)))
	}
	return names
}

func (c *conn) step() (more bool, err error) {
	code := sqlite3.Xsqlite3_step(c.tls, c.stmt)
	if code != sqlite3.SQLITE_ROW && code != sqlite3.SQLITE_DONE {
		return false, c.failure(code)
	}
	return code == sqlite3.SQLITE_ROW, nil
}

// value returns a column of the current row, and about how long it is in print.
func (c *conn) value(column int32) (value any, size int, err error) {
	const punctuation = 3
	kind := sqlite3.Xsqlite3_column_type(c.tls, c.stmt, column)
	switch kind {
	case sqlite3.SQLITE_NULL:
		return nil, len("null,"), nil
	case sqlite3.SQLITE_INTEGER:
		n := sqlite3.Xsqlite3_column_int64(c.tls, c.stmt, column)
		return n, len(strconv.FormatInt(n, 10)) + 1, nil
	case sqlite3.SQLITE_FLOAT:
		f := sqlite3.Xsqlite3_column_double(c.tls, c.stmt, column)
		return f, len(strconv.FormatFloat(f, 'g', -1, 64)) + 1, nil
	}
	p := sqlite3.Xsqlite3_column_blob(c.tls, c.stmt, column)
	if p == 0 && sqlite3.Xsqlite3_errcode(c.tls, c.db) == sqlite3.SQLITE_NOMEM {
		return nil, 0, c.failure(sqlite3.SQLITE_NOMEM)
	}
	content := []byte{}
	if p != 0 {
		content = libc.GoBytes(p, int(sqlite3.Xsqlite3_column_bytes(c.tls, c.stmt, column)))
	}
	if kind == sqlite3.SQLITE_TEXT {
		return string(content), len(content) + punctuation, nil
	}
	return bytes.Clone(content), 2*len(content) + punctuation, nil
}

func (c *conn) failure(code int32) error {
	message := text.Sanitize(libc.GoString(sqlite3.Xsqlite3_errmsg(c.tls, c.db)), 300)
	switch code {
	case sqlite3.SQLITE_NOMEM:
		return fmt.Errorf("%w: the limit is %d MB; filter it, or sort with a LIMIT", ErrMemory, c.limits.Memory>>20)
	case sqlite3.SQLITE_TOOBIG:
		return invalid("a value is over the limit of %d bytes", c.valueLimit())
	case sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY:
		return errNotReadOnly
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_RANGE:
		return invalid("%s", message)
	}
	return fmt.Errorf("reading the index: %s", message)
}

// withText lends f a C string, and two zeroed words for SQLite to write pointers to.
func (c *conn) withText(s string, f func(text, out uintptr)) {
	size := 2*wordSize + len(s) + 1
	out := c.tls.Alloc(size)
	defer c.tls.Free(size)
	memory := libc.GoBytes(out, size)
	clear(memory)
	copy(memory[2*wordSize:], s)
	f(out+uintptr(2*wordSize), out)
}
