package settings_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
)

func TestAFlagWinsOverAVariableWhichWinsOverZerohooks(t *testing.T) {
	urls := func(c settings.Chain) []string {
		p, err := c.Profile()
		require.NoError(t, err)
		return append(append(p.RPCURLs, "for logs:"), p.LogURLs...)
	}
	builtIn := chain.Robinhood().RPCURLs
	t.Setenv("HOOKLINE_CHAIN_FILE", "")
	t.Setenv("HOOKLINE_RPC_URLS", "")
	t.Setenv("ZHOOK_RPC_URLS", "http://z1, "+builtIn[1]+",")
	assert.Equal(t, []string{"http://z1", builtIn[1], "for logs:", builtIn[0]}, urls(settings.Chain{}))
	t.Setenv("HOOKLINE_RPC_URLS", "http://h")
	assert.Equal(t, []string{"http://h", "for logs:"}, urls(settings.Chain{}))
	assert.Equal(t, []string{"http://f", "for logs:"}, urls(settings.Chain{RPC: "http://f"}))
}

func TestDefaultPaths(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_DATA_HOME", dir)
	for _, name := range []string{"HOOKLINE_DB", "HOOKLINE_LEDGER_FILE", "ZHOOK_LEDGER_FILE"} {
		t.Setenv(name, "")
	}
	index, err := settings.Chain{}.IndexPath(chain.Robinhood())
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "hookline", "4663.db"), index)
	ledger, err := settings.Chain{}.LedgerPath(chain.Robinhood())
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "hookline", "ledger-4663.sqlite"), ledger)

	t.Setenv("ZHOOK_LEDGER_FILE", index)
	_, err = settings.Chain{}.LedgerPath(chain.Robinhood())
	assert.ErrorContains(t, err, "a file of its own")
}
