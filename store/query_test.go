package store

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
)

func TestQueryValuesSurviveJSON(t *testing.T) {
	s := indexOfSymbols(t)
	rows, err := s.Query(t.Context(), `SELECT 9007199254740991, 9007199254740993, -9223372036854775808, 0.1, 9e999, x'00ff', NULL`, QueryLimits{})
	require.NoError(t, err)
	encoded, err := json.Marshal(rows.Values)
	require.NoError(t, err)
	assert.Equal(t, `[[9007199254740991,"9007199254740993","-9223372036854775808",0.1,"+Inf","0x00ff",null]]`, string(encoded))
}

func TestQueryReadsEveryViewOfAMissingIndexAndThenOfTheRealOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	reader, err := OpenReader(t.Context(), path, chain.Robinhood())
	require.NoError(t, err)
	defer reader.Close()
	views, err := reader.Query(t.Context(), `SELECT name FROM sqlite_schema WHERE name GLOB 'v_*'`, QueryLimits{})
	require.NoError(t, err)
	require.Contains(t, views.Values, []any{"v_swaps"})
	for _, view := range views.Values {
		_, err := reader.Query(t.Context(), fmt.Sprint("SELECT * FROM ", view[0]), QueryLimits{})
		assert.NoError(t, err, view)
	}
	_, err = reader.Query(t.Context(), `DELETE FROM tokens`, QueryLimits{})
	assert.ErrorIs(t, err, ErrQueryInvalid)
	assert.NoFileExists(t, path)

	writer, err := Open(t.Context(), path, chain.Robinhood())
	require.NoError(t, err)
	defer writer.Close()
	addSymbols(t, writer, "NEW")
	rows, err := reader.Query(t.Context(), `SELECT symbol FROM v_tokens WHERE symbol = 'NEW'`, QueryLimits{})
	require.NoError(t, err)
	assert.Equal(t, Rows{Columns: []string{"symbol"}, Values: [][]any{{"NEW"}}}, rows)
}

func TestQueryLimits(t *testing.T) {
	s := indexOfSymbols(t)
	const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `
	rows, err := s.Query(t.Context(), endless+`SELECT i FROM n`, QueryLimits{})
	require.NoError(t, err)
	assert.Len(t, rows.Values, 1000)
	assert.Equal(t, "rows", rows.CutBy)
	_, err = s.Query(t.Context(), endless+`SELECT count(*) FROM n`, QueryLimits{Time: 10 * time.Millisecond})
	assert.ErrorIs(t, err, ErrQueryTime)
	_, err = s.Query(t.Context(), endless+`SELECT i || zeroblob(9000) FROM n ORDER BY 1`, QueryLimits{Memory: 4 << 20, Time: time.Minute})
	assert.ErrorIs(t, err, ErrQueryMemory)
}

func TestLookAlikes(t *testing.T) {
	s := indexOfSymbols(t, "USDC", "usdg", "$USDG", "U5DG", "\uff35SDG", "USDG", "INTC", "lNTC", "1NTC", "rneta", "ZM", "美元", "...")
	for symbol, want := range map[string][]string{
		"USDG": {"USDG", "\uff35SDG", "U5DG", "$USDG"},
		"INTC": {"1NTC", "lNTC", "INTC"},
		"META": {"rneta"},
		"zm":   {"ZM"},
		"美元":   {"美元"},
		"---":  nil,
	} {
		tokens, err := s.LookAlikes(t.Context(), symbol, 4)
		require.NoError(t, err)
		var got []string
		for _, token := range tokens {
			got = append(got, token.Symbol)
		}
		assert.Equal(t, want, got)
	}
}

func indexOfSymbols(t testing.TB, symbols ...string) *Store {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), chain.Robinhood())
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	addSymbols(t, s, symbols...)
	return s
}

// addSymbols gives each token more pools than the one before.
func addSymbols(t testing.TB, s *Store, symbols ...string) {
	encoded, err := json.Marshal(symbols)
	require.NoError(t, err)
	require.NoError(t, s.file().Update(t.Context(), "add symbols", func(tx *index.Txn) {
		tx.Exec(`INSERT INTO tokens (address, pools, read_block, symbol, name, decimals, is_stock, symbol_key)
			SELECT printf('0x%040x', key + 1), key, 1, value, '', 18, 0, hookline_symbol_key(value) FROM json_each(?) WHERE key IS NOT NULL`, string(encoded))
	}))
}
