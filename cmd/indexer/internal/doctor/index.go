package doctor

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

type indexFacts struct {
	indexPath string
	status    *store.Status // nil if the index cannot be used
}

func (e *exam) checkIndex(ctx context.Context) []Check {
	const fix = "Point --db or HOOKLINE_DB at the right file. If this is the one, restore a backup, or move it away and let `indexer run` make a new one."
	index, err := store.OpenReader(ctx, e.indexPath, e.profile)
	if err != nil {
		return one(failure("index", fix, "%s", err))
	}
	defer index.Close()
	status, err := index.Status(ctx)
	if err != nil {
		return one(failure("index", fix, "%s: %s", e.indexPath, err))
	}
	if !exists(e.indexPath) {
		e.status = &status
		return nil
	}
	if err = index.QuickCheck(ctx); err != nil && ctx.Err() == nil {
		return one(failure("index", fix, "%s: %s", e.indexPath, err))
	}
	if e.status = &status; err != nil {
		return one(warning("index", "To check all of it, run: sqlite3 FILE 'PRAGMA quick_check'",
			"%s has the right format, but is too large to read through in %s", e.indexPath, stageLimit))
	}
	return one(passed("index", "%s has the right format and chain, and no damaged page", e.indexPath))
}

func (e *exam) checkProgress(context.Context) []Check {
	const fix = "Start `indexer run`, and leave it running."
	s := e.status
	switch {
	case s == nil:
		return one(skipped("coverage", "a usable index"))
	case s.Empty():
		return one(warning("coverage", fix, "nothing has been indexed at %s", e.indexPath))
	case s.Problem(e.chainHead) != "":
		return one(warning("coverage", fix, "%s", s.Problem(e.chainHead)))
	case s.SwapProgress() < 1:
		return one(warning("coverage", fix, "%d%% of the history has been read for swaps, so rankings are partial", int(100*s.SwapProgress())))
	}
	return one(passed("coverage", "%s and %s, complete up to block %d, last at the head %s ago",
		report.Plural(s.Pools, "pool"), report.Plural(s.Hooks, "hook"), s.HeadBlock, s.Lag()))
}

// leaveNoSideFiles returns a function that has SQLite remove the -wal and -shm
// files that reading the index made. Only a connection that may write does so,
// as it closes, and only if no other is open.
func leaveNoSideFiles(path string) func() {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	wereThere := exists(path + "-wal")
	return func() {
		if wereThere || !exists(path+"-wal") {
			return
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return
		}
		if db, err := sql.Open("sqlite", text.FileURI(absolute, "mode=rw")); err == nil {
			_, _ = db.Exec(`PRAGMA schema_version`) // if it fails, two harmless files stay
			db.Close()
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
