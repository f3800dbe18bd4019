package index

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"sync"

	"modernc.org/sqlite"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// readPool is a set of read-only connections that keeps its statements
// prepared: a quote makes dozens of small queries, and parsing would dominate.
type readPool struct {
	*sql.DB
	file       fs.FileInfo // nil for the stand-in of a missing index
	statements sync.Map
}

// openReadPool returns nil if there is no index at the path yet.
func openReadPool(ctx context.Context, path string, file fs.FileInfo, p *chain.Profile) (*readPool, error) {
	if file == nil {
		return nil, nil
	}
	if file.IsDir() {
		return nil, errors.New("it is a folder")
	}
	db, err := sql.Open("sqlite", text.FileURI(path, readOptions))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxReaders)
	db.SetMaxIdleConns(maxReaders)
	version, err := checkFormat(ctx, db, p)
	if err == nil && version != 0 && version < formatVersion {
		err = ErrOutdated
	}
	if version == 0 || err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &readPool{DB: db, file: file}, nil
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
