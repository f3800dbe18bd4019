package main

import (
	"encoding/json"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

func TestAudit(t *testing.T) {
	c := devnettest.Isolated(t, devnet.Options{Bare: true})
	hook, err := c.NewHook(t.Context(), "owner-fee")
	require.NoError(t, err)
	pool, err := c.NewPool(t.Context(), devnet.PoolSpec{A: c.Tokens["ETH"], B: c.Tokens["USDG"], Hook: hook.Address, Fee: 500, DepthUSD: 1e6})
	require.NoError(t, err)
	swap := c.TradeTx(devnet.Trade{Pool: pool, ZeroForOne: true, AmountIn: big.NewInt(1e17)})
	receipts, err := c.SendAll(t.Context(), swap, c.SetFeeTx(hook.Address, 900), swap, c.SetFeeTx(hook.Address, hook.TakeBps))
	require.NoError(t, err)
	victim := receipts[2].TxHash.Hex()

	db := filepath.Join(t.TempDir(), "index.db")
	env := cmdtest.NewEnv(t).With("HOOKLINE_DB="+db, "HOOKLINE_CHAIN_FILE="+devnettest.ProfileFile(t, c))
	run := func(args ...string) string {
		result := env.Run(t, "indexer", args...)
		require.Zero(t, result.Code, result.Stderr)
		return result.Stdout
	}

	var rows []map[string]any
	require.NoError(t, json.Unmarshal([]byte(run("audit", "--tx", victim, "--json")), &rows))
	require.Len(t, rows, 1)
	assert.Subset(t, rows[0], map[string]any{"tx_hash": victim, "verdict": "worse", "take_bps": 900.0, "gap_bps": 886.0})
	assert.NoFileExists(t, db)

	run("run", "--once", "--trust-age", "0s")
	assert.Equal(t, "verdict,take_bps\nas_quoted,15\nworse,900\n", run("sql", "--csv", "SELECT verdict, take_bps FROM v_fills ORDER BY log_index"))
	assert.Equal(t, "verdict\ncheats\n", run("sql", "--csv", "SELECT verdict FROM v_pool_verdicts"))
	assert.Contains(t, run("passport", hook.Address.Hex(), "--json"), victim)
	assert.Contains(t, run("audit", hook.Address.Hex(), "--since", "7d"), "2 fills audited, 1 worse than quoted.")

	require.NoError(t, c.RPC(t.Context(), nil, "anvil_mine", "0x210"))
	for want, args := range map[string][]string{
		"either a hook or a transaction": {},
		"--tx":                           {"--tx", "0x12"},
		"--since":                        {hook.Address.Hex(), "--since", "soon"},
		"knows no pool":                  {c.Owner.Address.Hex()},
		"knows no mined transaction":     {"--tx", pool.ID().Hex()},
		"made no Uniswap v4 swap":        {"--tx", receipts[1].TxHash.Hex()},
		"archive endpoint":               {"--tx", victim},
	} {
		result := env.Run(t, "indexer", append([]string{"audit"}, args...)...)
		assert.NotZero(t, result.Code, want)
		assert.Contains(t, result.Stderr, want)
	}
}
