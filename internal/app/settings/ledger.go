package settings

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hookline/hookline/chain"
)

// LedgerPath is the spend ledger's file, which is the same in any working folder.
//
// Its default sits beside the index but is named after the chain, so that neither
// "rm index.db*" nor a new index in the same folder resets a cap. If the index's
// path is relative, or its folder is closed to this user, the default is in the
// user's data directory. A ledger beside the index is never passed over.
func (c Chain) LedgerPath(p *chain.Profile) (string, error) {
	path, _, err := c.chooseLedger(p)
	return path, err
}

// KeepLedgerChoice notes that the user's own ledger serves an index in a closed
// folder, so that opening the folder later does not begin a new ledger there.
func (c Chain) KeepLedgerChoice(p *chain.Profile) error {
	_, note, err := c.chooseLedger(p)
	if err != nil || note == "" {
		return err
	}
	// Where these fail, the ledger cannot be written either, and says so itself.
	_ = os.MkdirAll(filepath.Dir(note), 0o700)
	_ = os.WriteFile(note, nil, 0o600)
	return nil
}

func (c Chain) chooseLedger(p *chain.Profile) (path, note string, err error) {
	if named := Get("LEDGER_FILE"); named != "" {
		path, err = c.namedLedger(named, p)
		return path, "", err
	}
	index, err := c.indexAsNamed(p)
	if err != nil {
		return "", "", err
	}
	name := fmt.Sprintf("ledger-%d.sqlite", p.ChainID)
	beside, err := filepath.Abs(filepath.Join(filepath.Dir(index), name))
	if err != nil {
		return "", "", err
	}
	dir, noDataDir := dataDir()
	own := filepath.Join(dir, name)
	if filepath.IsAbs(index) {
		note = fmt.Sprintf("%s.for-%.6x", own, sha256.Sum256([]byte(beside)))
	}
	moved := note == "" || noDataDir == nil && exists(note) && exists(own)
	switch {
	case beside == own, !moved && (exists(beside) || !closed(filepath.Dir(beside))):
		return beside, "", nil
	case exists(beside) && note == "":
		return "", "", fmt.Errorf("the index's path is relative, so the working folder would decide which ledger counts; "+
			"give --db or HOOKLINE_DB as an absolute path, or set HOOKLINE_LEDGER_FILE=%s", beside)
	case exists(beside):
		return "", "", fmt.Errorf("there are two ledgers, %s and %s; name the one that counts in HOOKLINE_LEDGER_FILE", own, beside)
	case noDataDir != nil:
		return "", "", fmt.Errorf("no data directory for the ledger (%w); set HOOKLINE_LEDGER_FILE", noDataDir)
	}
	return own, note, nil
}

func (c Chain) namedLedger(named string, p *chain.Profile) (string, error) {
	path, err := expandHome(named)
	if err != nil {
		return "", err
	}
	// A folder that is really called ~ may hold a ledger too.
	if !filepath.IsAbs(path) || path != named && exists(named) {
		here, _ := filepath.Abs(named) // only an example
		return "", fmt.Errorf("HOOKLINE_LEDGER_FILE (or ZHOOK_LEDGER_FILE) must be an absolute path, such as %s: "+
			"the working folder may not decide which ledger counts", here)
	}
	if index, err := c.IndexPath(p); err == nil && index == filepath.Clean(path) {
		return "", fmt.Errorf("the ledger and the index are both %s; give the ledger a file of its own", index)
	}
	return filepath.Clean(path), nil
}

// exists counts a file that cannot be looked at: unknown is not absent.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// closed reports whether this user is forbidden to make files in a folder. A full
// disk is no reason to change ledgers. Tests replace it, since nothing is closed to root.
var closed = func(dir string) bool {
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, ".hookline-*")
	if err == nil {
		_, _ = probe.Close(), os.Remove(probe.Name()) // it is empty
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
