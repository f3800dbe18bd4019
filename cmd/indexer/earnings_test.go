package main

import (
	"encoding/json"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/text"
)

func TestEarningsAreWhatHooksHold(t *testing.T) {
	ctx, c := t.Context(), devnettest.Isolated(t, devnet.Options{Bare: true})
	pair := []devnet.Token{c.Tokens["ETH"], c.Tokens["USDG"]}
	var hooks []devnet.Hook
	var trades []devnet.Trade
	for _, name := range []string{"fee", "input-fee", "owner-fee", "one-in-ten", "size", "custom-curve"} {
		hook, err := c.NewHook(ctx, name)
		require.NoError(t, err)
		pool, err := c.NewPool(ctx, devnet.PoolSpec{A: pair[0], B: pair[1], Hook: hook.Address, Fee: 500, DepthUSD: 1e7})
		require.NoError(t, err)
		hooks = append(hooks, hook)
		for i, token := range pair {
			require.NoError(t, c.FundHook(ctx, hook.Address, token.Address, token.Worth(1e6)))
			trades = append(trades, devnet.Trade{Pool: pool, ZeroForOne: i == 0, AmountIn: token.Worth(30_000)})
		}
	}
	held := func() map[string]float64 {
		usd := map[string]float64{}
		for _, hook := range hooks {
			for _, token := range pair {
				out, err := c.Call(ctx, c.Profile.Contracts.PoolManager.Address, "balanceOf(address,uint256)", hook.Address, token.Address)
				require.NoError(t, err)
				dollars, _ := new(big.Rat).SetFrac(new(big.Int).SetBytes(out), token.Worth(1000)).Float64()
				usd[text.Hex(hook.Address)] += 1000 * dollars
			}
		}
		return usd
	}
	before := held()
	for round := range 10 {
		_, err := c.Trade(ctx, trades...)
		require.NoError(t, err)
		if round == 3 {
			require.NoError(t, c.SetFee(ctx, hooks[2].Address, 200))
		}
	}
	after := held()

	dir := t.TempDir()
	env := cmdtest.NewEnv(t).With("HOOKLINE_DB="+filepath.Join(dir, "index.db"), "HOOKLINE_CHAIN_FILE="+devnettest.ProfileFile(t, c))
	run := func(args ...string) string {
		result := env.Run(t, "indexer", args...)
		require.Zero(t, result.Code, result.Stderr)
		return result.Stdout
	}
	run("run", "--once")
	run("export", "--out", dir)
	type row struct {
		Hook    string  `parquet:"hook,optional"`
		TakeUSD float64 `parquet:"take_usd,optional"`
	}
	exported := func(pattern string) map[string]float64 {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		require.NoError(t, err)
		usd := map[string]float64{}
		for _, path := range paths {
			rows, err := parquet.ReadFile[row](path)
			require.NoError(t, err)
			for _, r := range rows {
				usd[r.Hook] += r.TakeUSD
			}
		}
		return usd
	}

	var ranking []row
	require.NoError(t, json.Unmarshal([]byte(run("hooks", "--sort", "earnings", "--json")), &ranking))
	require.Len(t, ranking, len(hooks))
	for i, r := range ranking {
		kept := after[r.Hook] - before[r.Hook]
		t.Logf("%s kept $%.2f, and has $%.2f", r.Hook, kept, r.TakeUSD)
		assert.InDelta(t, kept, r.TakeUSD, 0.05*kept, r.Hook)
		assert.LessOrEqual(t, r.TakeUSD, ranking[max(i-1, 0)].TakeUSD)
		for _, files := range []string{"hooks.parquet", "pools.parquet", "swaps/*/*.parquet"} {
			assert.InDelta(t, r.TakeUSD, exported(files)[r.Hook], 0.01, files)
		}
	}
	assert.Regexp(t, `(?s)EARNINGS +AUDITED.* 100% `, run("hooks", "--sort", "earnings"))
}
