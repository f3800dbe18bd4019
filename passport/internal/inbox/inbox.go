// Package inbox carries a change of code from the process that saw it to the
// indexer. A server cannot write the index, and the indexer may not be running,
// so the change waits as a file in a folder beside the index.
package inbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
)

const (
	nameFormat = "%x-%x-%d.json"
	maxReport  = 4 << 10
	maxDetail  = 400
)

// Key says which pin was found changed.
type Key struct {
	Address common.Address `json:"-"`
	// Pool is set if the code prices only this pool of the hook.
	Pool common.Hash `json:"-"`
	// Acceptances is the pin's count at the time. The next acceptance answers the report.
	Acceptances int `json:"-"`
}

func (k Key) name() string { return fmt.Sprintf(nameFormat, k.Address[:], k.Pool[:], k.Acceptances) }

func parseName(name string) (k Key, ok bool) {
	var address, pool []byte
	_, err := fmt.Sscanf(name, nameFormat, &address, &pool, &k.Acceptances)
	k.Address, k.Pool = common.BytesToAddress(address), common.BytesToHash(pool)
	return k, err == nil && k.name() == name
}

// Report is a change, as the process that saw it words it.
type Report struct {
	Key
	Block  uint64 `json:"block"`
	Detail string `json:"detail"`
}

// Inbox is the folder of reports. A report can only withdraw trust, so every
// user who can read the index may add one.
type Inbox struct{ index, dir string }

// Beside returns the inbox of an index file. It does no I/O.
func Beside(index string) Inbox { return Inbox{index, index + "-changes"} }

// Create makes the folder and opens it to the index's readers. The sticky bit
// keeps them from removing each other's reports.
func (in Inbox) Create() error {
	index, err := os.Stat(in.index)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(in.dir, 0o700); err != nil {
		return err
	}
	read := index.Mode().Perm() & 0o444
	err = os.Chmod(in.dir, read|read>>1|read>>2|fs.ModeSticky)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a server of another user made it first
	}
	return err
}

// Post keeps a report, unless there is one for its key already.
func (in Inbox) Post(r Report) error {
	if _, found, err := in.Find(r.Key); found || err != nil {
		return err
	}
	if err := os.MkdirAll(in.dir, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(in.dir, "draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(r), draft.Chmod(0o644), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(in.dir, r.name()))
}

// Find returns the report for a key. A file that cannot be read still reports
// a change: its name says as much.
func (in Inbox) Find(k Key) (r Report, found bool, err error) {
	path := filepath.Join(in.dir, k.name())
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, false, nil
	} else if err != nil {
		return r, false, fmt.Errorf("read reported changes: %w", err)
	}
	if info.Mode().IsRegular() {
		r = decode(path)
	}
	r.Key, r.Detail = k, cmp.Or(text.Sanitize(r.Detail, maxDetail), "a server reported a change, but its report cannot be read")
	return r, true, nil
}

func decode(path string) (r Report) {
	file, err := os.Open(path)
	if err != nil {
		return Report{}
	}
	defer file.Close()
	if json.NewDecoder(io.LimitReader(file, maxReport)).Decode(&r) != nil || int64(r.Block) < 0 {
		return Report{}
	}
	return r
}

// List returns the reports that wait.
func (in Inbox) List() ([]Report, error) {
	entries, err := os.ReadDir(in.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read reported changes: %w", err)
	}
	var reports []Report
	for _, entry := range entries {
		key, ok := parseName(entry.Name())
		if !ok {
			continue
		}
		report, found, err := in.Find(key)
		if err != nil {
			return nil, err
		}
		if found {
			reports = append(reports, report)
		}
	}
	return reports, nil
}

// Remove drops a report that the index has taken in. One that cannot be removed
// does no harm: taking it in again changes nothing.
func (in Inbox) Remove(k Key) { _ = os.Remove(filepath.Join(in.dir, k.name())) }
