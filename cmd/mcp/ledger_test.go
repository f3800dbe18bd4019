package main

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
)

func TestAMistypedLedgerIsNotShownAsEmpty(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledgr.json")
	result := cmdtest.NewEnv(t).With("ZHOOK_LEDGER_FILE="+path).Run(t, "mcp", "ledger")
	assert.Zero(t, result.Code)
	assert.Contains(t, result.Stdout, "There is no ledger at "+path)
	assert.NoFileExists(t, path)
}

func TestLedgerShowsBothDailyTotals(t *testing.T) {
	path := cmdtest.WriteFile(t, "ledger.json", fmt.Sprintf(`[{"at": %d, "usd": 240.5}]`, time.Now().UnixMilli()))
	env := cmdtest.NewEnv(t).With("ZHOOK_LEDGER_FILE=" + path)
	assert.Contains(t, env.Run(t, "mcp", "ledger", "--outcome", "refused").Stdout, "Trades in the last 24 h: 1, for $240.50\n\nNo decision matches.\n")

	book, err := ledger.Open(path)
	require.NoError(t, err)
	_, err = book.Commit(t.Context(), ledger.Entry{Kind: ledger.KindPayment, USD: policy.SpendUSD(30)}, func(policy.Usage) []policy.Rule { return nil })
	require.NoError(t, err)
	assert.Contains(t, env.Run(t, "mcp", "ledger").Stdout, "1, for $240.50\nPayments in the last 24 h: 1, for $30\n")
}
