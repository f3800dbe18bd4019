package signer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/internal/ledger/durable"
)

// sent is a signed transaction whose outcome no caller has been told.
type sent struct {
	Hash  common.Hash   `json:"hash"`
	Raw   hexutil.Bytes `json:"raw"`
	Nonce uint64        `json:"nonce"`
	At    time.Time     `json:"at"`
	// Rejected is set once a node has turned it down. Another may still have it.
	Rejected bool `json:"rejected,omitempty"`

	// request names the call that paid, and Terms is what that call would have
	// returned. An approval has neither.
	request
	Terms json.RawMessage `json:"terms,omitempty"`
}

// request names a call.
type request struct {
	// Meaning is the same for two calls exactly when their arguments mean the same.
	Meaning string `json:"request,omitempty"`
	// Asked leaves out the defaults, if the call took any. They follow the policy, which may change before a retry.
	Asked string `json:"asked,omitempty"`
}

func (r request) repeats(earlier request) bool {
	return r.Meaning == earlier.Meaning || r.Asked != "" && r.Asked == earlier.Asked
}

// journal keeps sent transactions on disk, so that a retry is recognised even
// after a restart. Whoever uses it holds the wallet's turn.
type journal struct {
	path    string
	entries []sent
}

func openJournal(path string) (*journal, error) {
	j := &journal{path: path}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &j.entries)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the list of transactions under way, cannot be read (%w); "+
			"check the wallet in an explorer, then remove the file", path, err)
	}
	return j, nil
}

// put adds or replaces an entry.
func (j *journal) put(s sent) error {
	return j.save(append(j.without(func(other sent) bool { return other.Hash == s.Hash }), s))
}

func (j *journal) lists(nonce uint64) bool {
	return slices.ContainsFunc(j.entries, func(s sent) bool { return s.Nonce == nonce })
}

func (j *journal) remove(matches func(sent) bool) error {
	if !slices.ContainsFunc(j.entries, matches) {
		return nil
	}
	return j.save(j.without(matches))
}

func (j *journal) without(matches func(sent) bool) []sent {
	return slices.DeleteFunc(slices.Clone(j.entries), matches)
}

func (j *journal) save(entries []sent) error {
	content, err := json.Marshal(entries)
	if err == nil {
		err = durable.WriteFile(j.path, content)
	}
	if err != nil {
		return fmt.Errorf("write the list of transactions under way: %w", err)
	}
	j.entries = entries
	return nil
}
