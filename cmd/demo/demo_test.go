package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/trade"
)

// usersEnv has settings that would break the demo if it read them. Its temporary
// folder, index and ledger are all in one folder, which must end up empty.
func usersEnv(t *testing.T) cmdtest.Env {
	cmdtest.Build(t, "demo")
	dir := t.TempDir()
	t.Cleanup(func() {
		left, err := os.ReadDir(dir)
		assert.NoError(t, err)
		assert.Empty(t, left)
	})
	return cmdtest.NewEnv(t).With(
		"TMPDIR="+dir, "TMP="+dir, "XDG_DATA_HOME="+dir,
		"HOOKLINE_DB="+filepath.Join(dir, "index.db"), "ZHOOK_LEDGER_FILE="+filepath.Join(dir, "ledger"),
		"HOOKLINE_POLICY_FILE=absent.json", "ZHOOK_POOLS_FILE=absent.json", "ZHOOK_RPC_URLS=not-a-url", "HOOKLINE_LOG=debug",
	)
}

func find(t *testing.T, pattern, s string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(s)
	require.NotNil(t, match, "no %s in:\n%s", pattern, s)
	return match[1]
}

func TestTheDemoTradesAndLeavesNothing(t *testing.T) {
	var stderr bytes.Buffer
	cmd := usersEnv(t).Command(t, "demo")
	cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	assert.Empty(t, stderr.String())

	out := string(stdout)
	assert.LessOrEqual(t, strings.Count(out, "\n"), 90, "about two screens")
	assert.NotRegexp(t, `.{101}`, out)
	assert.Contains(t, out, "5% execution gap")
	t.Log("\n" + out)
	assert.Regexp(t, `(?s)needs_approval.*sent.*sent.*ready.*sent`, out)

	words := strings.Join(strings.Fields(out), " ")
	cheat, bought := find(t, `hook (0x\w{8})\w{32} usually has the best price`, words), find(t, `500 USDG buys (2\.7\d+) NVDA`, words)
	victim := find(t, `before swap (0x\w{8})`, words)
	for _, want := range []string{
		"takes 6% on about 1 block in 50, by the block number",
		"left out hook " + cheat,
		"found " + victim,
		"-500 USDG, +" + bought + " NVDA",
		"trade_status success: 500 USDG for " + bought + " NVDA",
		"refused Sellable: MOON",
		"refused Per-trade cap",
		"NVDA " + bought,
	} {
		assert.Contains(t, words, want)
	}
	assert.Regexp(t, `take 2\d\d\.\d+ USDG, or 9%`, words)
}

func TestStayServesUntilInterrupted(t *testing.T) {
	env := usersEnv(t)
	var stderr bytes.Buffer
	cmd := env.Command(t, "demo", "--stay")
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	var out string
	for lines := bufio.NewScanner(stdout); !strings.Contains(out, "Ctrl-C") && lines.Scan(); {
		out += lines.Text() + "\n"
	}

	var config struct{ MCPServers map[string]clientEntry }
	require.NoError(t, json.Unmarshal([]byte(find(t, `(?s)\n(\{.*\})\n`, out)), &config))
	entry := config.MCPServers["hookline-demo"]
	assert.True(t, sameFile(t, cmdtest.Build(t, "demo"), entry.Command))
	client := env.Stdio(t, "demo", entry.Args...)
	var stocks trade.StockTokensResult
	client.Call("stock_tokens", nil, &stocks)
	require.NotEmpty(t, stocks.Tokens)
	var built trade.Result
	client.Call("build_swap", cmdtest.Args{
		"tokenIn": "ETH", "tokenOut": stocks.Tokens[0].Address, "amount": "0.1", "from": find(t, `wallet +(0x\w{40})`, out),
	}, &built)
	assert.Equal(t, trade.StatusReady, built.Status)

	rpcURL := find(t, `RPC +(\S+)`, out)
	node, err := ethclient.Dial(rpcURL)
	require.NoError(t, err)
	defer node.Close()
	head, err := node.BlockNumber(t.Context())
	require.NoError(t, err)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		var indexed struct{ Rows [][]uint64 }
		client.Call("query", cmdtest.Args{"sql": "SELECT head_block FROM meta"}, &indexed)
		if indexed.Rows[0][0] > head {
			break
		}
		require.True(t, time.Now().Before(deadline), "no new block was indexed")
	}
	client.Close()

	printed := regexp.MustCompile(`HOOKLINE_\w+=.+`).FindAllString(out, -1)
	doctor := cmdtest.NewEnv(t).With(printed...).Run(t, "indexer", "doctor")
	assert.Zero(t, doctor.Code, doctor.Stdout)
	assert.Regexp(t, `(?s)Local chain.*\$1,000 a trade.*2 trades.*37 pools`, doctor.Stdout)

	explorerURL := find(t, `explorer +(http://127\.0\.0\.1:\d+)`, out)
	reply, err := http.Get(explorerURL)
	require.NoError(t, err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	assert.Contains(t, string(page), find(t, `\n(0x\w{8})…`, out))

	if runtime.GOOS == "windows" { // which cannot interrupt one process
		require.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait()
		require.NoError(t, os.RemoveAll(entry.Args[1]))
		return
	}
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.NoError(t, cmd.Wait(), stderr.String())
	assert.Contains(t, env.Run(t, "demo", entry.Args...).Stderr, "that demo has ended")
}

func sameFile(t *testing.T, a, b string) bool {
	first, err := os.Stat(a)
	require.NoError(t, err)
	second, err := os.Stat(b)
	require.NoError(t, err)
	return os.SameFile(first, second)
}

func TestWithoutNodeItSaysWhatToInstall(t *testing.T) {
	env := usersEnv(t).With("PATH=" + t.TempDir())
	result := env.Run(t, "demo")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, `^demo: .*needs Node.js.*\n$`, result.Stderr)
	assert.Contains(t, env.Run(t, "demo", "--version").Stdout, "demo version")
}
