package doctor

import (
	"context"
	"path/filepath"

	"github.com/dustin/go-humanize"
)

const (
	// leastFree holds the write-ahead log of a running indexer.
	leastFree = 200 * humanize.MByte
	// ampleFree holds an index of mainnet with the default history, and room to grow.
	ampleFree = 5 * humanize.GByte
)

func (e *exam) checkDisk(context.Context) []Check {
	dir := nearestExisting(filepath.Dir(e.indexPath))
	free, err := freeBytes(dir)
	if err != nil {
		return one(warning("disk", "See for yourself that it has "+humanize.Bytes(ampleFree)+" free.", "the free space in %s is unknown: %s", dir, err))
	}
	if err := writable(dir); err != nil {
		return one(failure("disk", "Run as a user who may write there, or move the index with --db or HOOKLINE_DB.", "%s cannot be written: %s", dir, err))
	}
	return one(judgeSpace(dir, free))
}

func judgeSpace(dir string, free uint64) Check {
	const fix = "Make room, shorten --history, or move the index with --db or HOOKLINE_DB."
	switch {
	case free < leastFree:
		return failure("disk", fix, "only %s free in %s", humanize.Bytes(free), dir)
	case free < ampleFree:
		return warning("disk", fix, "only %s free in %s", humanize.Bytes(free), dir)
	}
	return passed("disk", "%s free in %s", humanize.Bytes(free), dir)
}

// nearestExisting is the path itself, or the folder in which it would begin to be made.
func nearestExisting(path string) string {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}
