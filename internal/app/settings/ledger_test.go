package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
)

// newUser returns the home folder and the ledger of a user with no settings.
func newUser(t *testing.T) (home, own string) {
	home = t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_DATA_HOME": home, "HOOKLINE_DB": "", "HOOKLINE_LEDGER_FILE": "", "ZHOOK_LEDGER_FILE": ""} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	return home, filepath.Join(home, "hookline", "ledger-4663.sqlite")
}

func ledgerFor(db string) string {
	path, err := Chain{DB: db}.LedgerPath(chain.Robinhood())
	if err != nil {
		return err.Error()
	}
	return path
}

func TestTheWorkingFolderNeverChoosesTheLedger(t *testing.T) {
	home, own := newUser(t)
	assert.Equal(t, own, ledgerFor("index.db"))
	assert.Equal(t, filepath.Join(home, "ledger-4663.sqlite"), ledgerFor("~/index.db"))
	require.NoError(t, os.WriteFile("ledger-4663.sqlite", nil, 0o600))
	assert.Contains(t, ledgerFor("index.db"), "the index's path is relative", "a ledger beside it is not forgotten")

	t.Setenv("ZHOOK_LEDGER_FILE", "./spend.json")
	assert.Contains(t, ledgerFor(""), "must be an absolute path")
	t.Setenv("HOOKLINE_LEDGER_FILE", "~/spend")
	assert.Equal(t, filepath.Join(home, "spend"), ledgerFor(""))
}

func TestAnIndexInAnotherUsersFolder(t *testing.T) {
	_, own := newUser(t)
	shut, original := true, closed
	closed = func(string) bool { return shut }
	defer func() { closed = original }()
	index := filepath.Join(t.TempDir(), "4663.db")
	beside := filepath.Join(filepath.Dir(index), "ledger-4663.sqlite")

	require.NoError(t, os.WriteFile(beside, nil, 0o600))
	assert.Equal(t, beside, ledgerFor(index), "a ledger that is there counts, writable or not")
	require.NoError(t, os.Remove(beside))
	assert.Equal(t, own, ledgerFor(index))

	require.NoError(t, Chain{DB: index}.KeepLedgerChoice(chain.Robinhood()))
	require.NoError(t, os.WriteFile(own, nil, 0o600))
	shut = false
	assert.Equal(t, own, ledgerFor(index), "opening the folder resets no cap")
	require.NoError(t, os.WriteFile(beside, nil, 0o600))
	assert.Contains(t, ledgerFor(index), "two ledgers")
}
