package store_test

import (
	"math/big"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// TestCookbook runs each query of the manual on an index in which every question
// has an answer, and checks that the answer is among the rows.
func TestCookbook(t *testing.T) {
	x, answers := cookbookIndex(t)
	manual, err := os.ReadFile("../docs/sql.md")
	require.NoError(t, err)
	_, cookbook, _ := strings.Cut(string(manual), "\n## Cookbook\n")
	recipes := regexp.MustCompile("(?s)### ([^\n]+).*?```sql\n(.*?)```").FindAllStringSubmatch(cookbook, -1)
	require.Len(t, recipes, len(answers))

	shell, err := exec.LookPath("sqlite3")
	require.True(t, err == nil || os.Getenv("CI") != "true", "CI needs the sqlite3 shell")
	for i, recipe := range recipes {
		question, query := recipe[1], recipe[2]
		rows := x.rows(query)
		assert.Regexp(t, answers[i], strings.Join(rows, "\n"), question)
		if shell != "" {
			output, err := exec.Command(shell, "-init", os.DevNull, "-readonly", "-separator", " ", x.Path(), query).CombinedOutput()
			require.NoError(t, err, "%s: %s", question, output)
			assert.Equal(t, len(rows), strings.Count(string(output), "\n"), question)
		}
	}
	for _, view := range x.rows(`SELECT name FROM sqlite_schema WHERE name GLOB 'v_*'`) {
		assert.Contains(t, string(manual), "`"+view+"`")
		if shell != "" {
			output, err := exec.Command(shell, "-init", os.DevNull, "-readonly", x.Path(), "SELECT * FROM "+view).CombinedOutput()
			require.NoError(t, err, "%s: %s", view, output)
			assert.NotEmpty(t, output, view)
		}
	}
}

func cookbookIndex(t *testing.T) (testIndex, []string) {
	ctx, c := t.Context(), devnettest.Start(t, devnet.Options{Zoo: true})
	path := indextest.Build(t, c)

	_, err := c.UpgradeHook(ctx, c.Hooks["proxy-1967"], 100)
	require.NoError(t, err)
	twin, err := c.NewHook(ctx, "sell-block")
	require.NoError(t, err)
	withdrawals := c.HookAddress(uniswap.BeforeRemoveLiquidity)
	require.NoError(t, c.RPC(ctx, nil, "anvil_setCode", withdrawals, "0x00"))
	pools, err := c.NewPools(ctx,
		devnet.PoolSpec{A: c.Tokens["ETH"], B: c.Tokens["ZOO"], Fee: 500, Hook: twin.Address, DepthUSD: 1e6},
		devnet.PoolSpec{A: c.Tokens["ETH"], B: c.Tokens["ZOO"], Fee: 500, Hook: withdrawals, DepthUSD: 1e6})
	require.NoError(t, err)
	buys := make([]devnet.Trade, 51)
	for i := range buys {
		buys[i] = devnet.Trade{Pool: pools[0], ZeroForOne: true, AmountIn: big.NewInt(1e15)}
	}
	_, err = c.Trade(ctx, buys...)
	require.NoError(t, err)

	// A fee that jumps for an hour, and that differs by direction.
	jumpy := c.Pools["ETH/USDG v4 83"]
	for _, fee := range []uint32{0, 1000, 0} {
		require.NoError(t, c.Advance(ctx, time.Hour))
		require.NoError(t, c.SetProtocolFee(ctx, jumpy, fee, 0))
		_, err = c.Trade(ctx, devnet.Trade{Pool: jumpy, ZeroForOne: true, AmountIn: big.NewInt(1e15)}, devnet.Trade{Pool: jumpy, AmountIn: big.NewInt(1e6)})
		require.NoError(t, err)
	}
	_, err = c.Trade(ctx, buys[0])
	require.NoError(t, err)
	indextest.Update(t, c, path)
	indextest.AddTokenPassports(t, c, path)

	s, err := store.OpenReader(ctx, path, c.Profile)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	hook := func(name string) string { return text.Hex(c.Hooks[name].Address) }
	return testIndex{ingest.Into(s), t}, []string{
		`24h ` + hook("plain") + ` \d+ \d+ \d+ 0`,
		hook("input-fee") + ` \d[\d.]* \d[\d.]* 100 0`,
		hook("wash") + ` [3-9]\d \d `,
		hook("young") + ` 20\d\d-\S+ \S+ \d+`,
		text.Hex(twin.Address) + ` \S+ very-high ` + hook("sell-block"),
		hook("proxy-1967") + ` 20\d\d-`,
		`^([\d.]+ ){2}[1-9][\d.]* [1-9][\d.]*$`,
		pools[0].String() + ` \S+ 52 0 1`,
		text.Hex(twin.Address) + ` 500 500 500`,
		jumpy.String() + ` <nil> \S+ \S+ 83 1083`,
		jumpy.String() + ` <nil> 1 1083`,
		`^` + hook("custom-curve") + ` \d+ \d+$`,
		hook("gas-price") + ` [^\n]*gas price`,
		text.Hex(c.Owner.Address) + ` \d+ \d+ \d+`,
		`^` + text.Hex(withdrawals) + ` 4$`,
		`^0 1 \d+ \d+\n1 \d+ \d+ \d+$`,
	}
}
