package index

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"os"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// readPool is a set of read-only connections that keeps its statements
// prepared: a quote makes dozens of small queries, and parsing would dominate.
type readPool struct {
	*sql.DB
	file       fs.FileInfo // nil for the stand-in of a missing index
	uri        string
	immutable  bool
	statements sync.Map
}

// current reports whether the pool reads the file as it is now. Immutable
// connections would not notice a writer, whether it runs or has come and gone.
func (p *readPool) current(path string, file fs.FileInfo) bool {
	return os.SameFile(file, p.file) && (!p.immutable || !hasWAL(path) && file.ModTime().Equal(p.file.ModTime()))
}

func hasWAL(path string) bool {
	_, err := os.Stat(realPath(path) + "-wal")
	return !errors.Is(err, fs.ErrNotExist)
}

// openReadPool returns nil if there is no index at the path yet.
func openReadPool(ctx context.Context, path string, file fs.FileInfo, p *chain.Profile) (*readPool, error) {
	if file == nil {
		return nil, nil
	}
	if file.IsDir() {
		return nil, errors.New("it is a folder")
	}
	pool, err := (&readPool{file: file, uri: text.FileURI(path, readOptions)}).open(ctx, p)
	// SQLite reads through a -wal file, which a stopped indexer has removed and another
	// user may not create. Without one the file is whole, and nothing is writing to it.
	if failed, ok := errors.AsType[*sqlite.Error](err); ok && !hasWAL(path) &&
		(failed.Code() == sqlite3.SQLITE_READONLY_DIRECTORY || failed.Code() == sqlite3.SQLITE_CANTOPEN) {
		return (&readPool{file: file, uri: text.FileURI(path, readOptions+"&immutable=1"), immutable: true}).open(ctx, p)
	}
	return pool, err
}

func (p *readPool) open(ctx context.Context, profile *chain.Profile) (*readPool, error) {
	db, err := sql.Open("sqlite", p.uri)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxReaders)
	db.SetMaxIdleConns(maxReaders)
	version, err := checkFormat(ctx, db, profile)
	if err == nil && version != 0 && version < formatVersion {
		err = ErrOutdated
	}
	if version == 0 || err != nil {
		return nil, errors.Join(err, db.Close())
	}
	p.DB = db
	return p, nil
}

// QueryContext runs a statement that stays prepared.
func (p *readPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	kept, ok := p.statements.Load(query)
	if !ok {
		statement, err := p.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		kept, _ = p.statements.LoadOrStore(query, statement)
	}
	return kept.(*sql.Stmt).QueryContext(ctx, args...)
}

func emptyReadPool(p *chain.Profile) *readPool {
	return &readPool{DB: sql.OpenDB(emptyIndex{creationScript(p)})}
}

// emptyIndex connects to a new, empty index in memory.
type emptyIndex struct{ script string }

func (emptyIndex) Driver() driver.Driver { return &sqlite.Driver{} }

func (e emptyIndex) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := e.Driver().Open(":memory:")
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, e.script+"PRAGMA query_only = ON", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
