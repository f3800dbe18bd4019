package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

// terminal is the built command on the local chain's index.
type terminal struct {
	cmdtest.Env
	*devnet.Chain
}

func (c terminal) output(t *testing.T, args ...string) string {
	t.Helper()
	result := c.Run(t, "indexer", args...)
	require.Zero(t, result.Code, result.Stderr)
	return result.Stdout
}

func decoded[T any](t *testing.T, c terminal, args ...string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(c.output(t, append(args, "--json")...)), &v))
	return v
}

type jsonRows = []map[string]any

func (c terminal) hook(name string) string { return text.Hex(c.Hooks[name].Address) }

func TestTerminal(t *testing.T) {
	t.Parallel()
	local := devnettest.Start(t)
	c := terminal{cmdtest.NewEnv(t).With("HOOKLINE_DB="+indextest.Build(t, local), "HOOKLINE_CHAIN_FILE="+devnettest.ProfileFile(t, local)), local}
	t.Run("status", c.testStatus)
	t.Run("hooks", c.testHooks)
	t.Run("partial figures", c.testPartialFigures)
	t.Run("passport", c.testPassport)
	t.Run("sql", c.testSQL)
	t.Run("import", c.testImport)
	t.Run("completion", c.testCompletion)
	t.Run("pin", c.testPin)
}

func (c terminal) testStatus(t *testing.T) {
	head, err := c.Head(t.Context())
	require.NoError(t, err)
	status := decoded[map[string]any](t, c, "status")
	assert.Subset(t, status, map[string]any{
		"headBlock": float64(head.Number.Uint64()), "hooks": float64(len(c.Hooks)), "pools": float64(len(c.Pools)), "historySeconds": 172800.0,
	})
	assert.Positive(t, status["fileBytes"])
	assert.Regexp(t, `(?s)kept for 2d.*v4_pools +100%.*provisional +\d+ to `+head.Number.String(), c.output(t, "status"))
}

func (c terminal) testHooks(t *testing.T) {
	for flags, names := range map[string][]string{
		"--limit 2":                        {"wash", "fee"},
		"--limit 1 --organic":              {"fee"},
		"--limit 1 --sort pools":           {"proxy-1967"},
		"--token nvda --limit 0":           {"dynamic"},
		"--rating very-high --sort volume": {"gas-price", "sell-block"},
		"--flag afterSwap --window all":    {"fee", "proxy-1967", "gas-price"},
		"--flag afterSwap,beforeSwap":      {},
	} {
		want, got := []any{}, []any{}
		for _, name := range names {
			want = append(want, c.hook(name))
		}
		for _, row := range decoded[jsonRows](t, c, strings.Fields("hooks "+flags)...) {
			got = append(got, row["hook"])
		}
		assert.Equal(t, want, got, flags)
	}
	assert.Regexp(t, `2  `+c.hook("fee")+`  FeeHook .* 1/1  0.25%  match`, c.output(t, "hooks"))
	assert.Regexp(t, "^rank,hook,name,window,swaps,volumeUsd,unpricedSwaps,fewAccountSwaps,activePools,pools,totalSwaps,firstBlock,"+
		"pinStatus,score,rating,takeBps,executionGapBps,sellBlocked,flags,tvlUsd,takeUsd,lpFeesUsd,auditedTakeUsd,unknownTakeSwaps,ownSwaps,costBps\n1,"+c.hook("fee")+",FeeHook,24h,.*,25,0,false,afterSwap afterSwapReturnDelta(,[0-9.]+){4},0,0,55\n$",
		c.output(t, "hooks", "--organic", "--limit", "1", "--csv"))
}

func (c terminal) testPartialFigures(t *testing.T) {
	const short, partial = "`indexer run --history 7d`", "counts and volumes are partial"
	assert.Contains(t, c.Run(t, "indexer", "hooks", "--window", "7d", "--csv").Stderr, short)
	for _, window := range []string{"24h", "all"} {
		assert.NotRegexp(t, "--history|partial", c.Run(t, "indexer", "hooks", "--window", window).Stderr)
	}

	week := filepath.Join(t.TempDir(), "week.db")
	c.output(t, "run", "--once", "--history", "7d", "--db", week)
	assert.NotRegexp(t, "--history|partial", c.Run(t, "indexer", "hooks", "--window", "7d", "--db", week).Stderr)

	db, err := sql.Open("sqlite", week)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`DELETE FROM coverage WHERE stream = 'swaps'; UPDATE coverage SET from_block = to_block WHERE stream = 'provisional'`)
	require.NoError(t, err)
	assert.Contains(t, c.Run(t, "indexer", "hooks", "--db", week).Stderr, partial)
}

func (c terminal) testPassport(t *testing.T) {
	p := decoded[passport.Passport](t, c, "passport", strings.ToUpper(c.hook("gas-price")))
	assert.Equal(t, passport.VeryHigh, p.Risk.Rating)
	assert.Contains(t, c.output(t, "passport", c.hook("gas-price")), "Execution gap  5% less in a transaction")

	live := c.Run(t, "indexer", "passport", "0x"+strings.Repeat("12", 20))
	assert.Contains(t, live.Stdout, "not-a-hook")
	assert.Contains(t, live.Stderr, "built from the chain")
}

func (c terminal) testSQL(t *testing.T) {
	const exact = `SELECT 9007199254740993 AS big, '-18446744073709551617' AS amount, -5 AS n, NULL AS usd`
	assert.Equal(t, jsonRows{{"big": "9007199254740993", "amount": "-18446744073709551617", "n": -5.0, "usd": nil}}, decoded[jsonRows](t, c, "sql", exact))
	assert.Equal(t, "big,amount,n,usd\n9007199254740993,-18446744073709551617,-5,\n", c.output(t, "sql", "--csv", exact))

	hostile := `SELECT symbol, name FROM v_tokens WHERE symbol LIKE '=%'`
	assert.Regexp(t, `\n'=1\+1<b>.*,"'=HYPERLINK.*\n$`, c.output(t, "sql", "--csv", hostile))
	for _, format := range []string{"--csv", "--json", "--json=false"} {
		assert.NotRegexp(t, "[\x1b\a\r\u202e]", c.output(t, "sql", format, hostile))
	}

	const many = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) SELECT i, hex(zeroblob(50)) FROM n`
	assert.Equal(t, 20001, strings.Count(c.output(t, "sql", "--csv", many), "\n"))
	for cause, args := range map[string][]string{
		"raise --max-rows": {many, "--max-rows", "19999"}, "raise --max-output": {many, "--max-output", "1"},
		"raise --timeout": {`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n`, "--timeout", "50ms"},
		"only read":       {`DELETE FROM swaps`}, "no such table": {`SELECT * FROM v_nothing`},
	} {
		result := c.Run(t, "indexer", append([]string{"sql"}, args...)...)
		assert.Equal(t, 1, result.Code, cause)
		assert.Contains(t, result.Stderr, cause)
		assert.Empty(t, result.Stdout, cause)
	}

	piped := c.Command(t, "indexer", "sql", "--csv", "-")
	piped.Stdin = strings.NewReader("\ufeff-- how many\r\nSELECT count(*) AS n\r\nFROM v_hooks;\r\n")
	out, err := piped.Output()
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("n\n%d\n", len(c.Hooks)), string(out))
}

func (c terminal) testImport(t *testing.T) {
	list := fmt.Sprintf(`[{"hook": {"address": %q, "chainId": %d, "name": "@SUM(1)\u001b[2J"}}, {"hook": {"chainId": 1}}]`, c.hook("wash"), c.Profile.ChainID)
	assert.Contains(t, c.output(t, "import", "hooklist", cmdtest.WriteFile(t, "hooklist.json", list)), "Imported 1 hook of")
	assert.Contains(t, c.output(t, "hooks"), c.hook("wash")+"  @SUM(1)\ufffd[2J")
	assert.Contains(t, c.output(t, "hooks", "--csv"), ",'@SUM(1)")
}

func (c terminal) testCompletion(t *testing.T) {
	assert.Contains(t, c.output(t, "__complete", "hooks", "--rating", ""), "very-high\n")
	assert.Contains(t, c.output(t, "__complete", "hooks", "--token", ""), "NVDA\n")
	assert.Equal(t, c.hook("fee")+"\n:4\n", c.output(t, "__complete", "passport", c.hook("fee")[:8]))
}

func (c terminal) testPin(t *testing.T) {
	implementation, err := c.UpgradeHook(t.Context(), c.Hooks["proxy-1967"], 3)
	require.NoError(t, err)
	c.output(t, "run", "--once")
	changed := decoded[jsonRows](t, c, "pin", "list", "--status", "changed")
	require.Len(t, changed, 1)
	assert.Subset(t, changed[0], map[string]any{"address": c.hook("proxy-1967"), "kind": "hook", "proxy": "eip1967"})

	reviewed := decoded[jsonRows](t, c, "pin", "accept", c.hook("proxy-1967"), "--dry-run")[0]["fingerprint"].(string)
	assert.Len(t, decoded[jsonRows](t, c, "pin", "list", "--status", "changed"), 1, "a dry run accepts nothing")
	assert.Regexp(t, `(?s)^Accepted.*Old code +`+text.Hex(c.Hooks["proxy-1967"].Implementation)+`.*New code +`+text.Hex(implementation)+`.*match: it is trusted`,
		c.output(t, "pin", "accept", c.hook("proxy-1967"), "--code", reviewed))
	assert.Equal(t, "No pin matches.\n", c.output(t, "pin", "list", "--status", "changed"))
	assert.Contains(t, c.output(t, "pin", "accept", c.hook("gas-price")), "new: it failed a probe")
}

func TestWithoutAnIndex(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	env, address := cmdtest.NewEnv(t).With("HOOKLINE_DB="+filepath.Join(dir, "new", "index.db")), "0x"+strings.Repeat("ab", 20)
	for line, want := range map[string]cmdtest.Result{
		"status":                {Stdout: "`indexer run`"},
		"status --json":         {Stdout: `"ok": false`},
		"hooks":                 {Code: 1, Stderr: "`indexer run`"},
		"pin list":              {Code: 1, Stderr: "`indexer run`"},
		"sql VALUES(1)":         {Code: 1, Stderr: "`indexer run`"},
		"passport " + address:   {Code: 1, Stderr: "`indexer run`"},
		"pin accept " + address: {Code: 1, Stderr: "`indexer run`"},
		"verify --repair":       {Code: 1, Stderr: "there is no index at"},
		"export --out " + dir:   {Code: 1, Stderr: "there is no index at"},
		"run --archive main.go": {Code: 1, Stderr: "--archive"},
		"import hooklist none":  {Code: 1, Stderr: "none"},
		"passport 0x12":         {Code: 2, Stderr: "not an address"},
		"hooks --sort fame":     {Code: 2, Stderr: "swaps, volume, pools"},
		"hooks --limit -1":      {Code: 2, Stderr: "--limit"},
		"hooks --json --csv":    {Code: 2, Stderr: "csv"},
		"pin list --status x":   {Code: 2, Stderr: "no-code"},
		"sql x --max-rows 0":    {Code: 2, Stderr: "above 0"},
		"serve --listen 99999":  {Code: 2, Stderr: "--listen"},
	} {
		got := env.Run(t, "indexer", strings.Fields(line)...)
		assert.Equal(t, want.Code, got.Code, line)
		assert.Contains(t, got.Stdout, want.Stdout, line)
		assert.Contains(t, got.Stderr, want.Stderr, line)
	}
	created, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, created)
}
