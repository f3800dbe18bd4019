package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
)

// serveHTTP starts the binary on a free port and returns its URL. An interrupt
// at the end of the test must stop it cleanly.
func serveHTTP(t *testing.T, env cmdtest.Env, flags ...string) string {
	cmd := env.Command(t, "mcp", append(flags, "--http", "0")...)
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	}
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	log := bufio.NewReader(stderr)
	for {
		line, err := log.ReadString('\n')
		require.NoError(t, err, line)
		if match := regexp.MustCompile(`url=(http://127\.0\.0\.1:\d+)/api/mcp`).FindStringSubmatch(line); match != nil {
			rest := make(chan []byte, 1)
			go func() { all, _ := io.ReadAll(log); rest <- all }()
			t.Cleanup(func() {
				logged := <-rest
				_ = cmd.Wait() // reports the cancelled context even after a clean exit
				assert.True(t, cmd.ProcessState.Success() || runtime.GOOS == "windows", "%s", logged)
			})
			return match[1]
		}
	}
}

// fetch is a GET, or with a body a POST.
func fetch(url, body string, authorization ...string) (status int, content string) {
	request, _ := http.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header["Authorization"] = authorization
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer reply.Body.Close()
	all, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(all)
}

func TestAPublicPaymentServer(t *testing.T) {
	capped := strings.Replace(smallPolicy, `"exportedBy": "an app"`, `"payments": {"dailyUsd": 10}`, 1)
	env := cmdtest.NewEnv(t).With("HOOKLINE_PUBLIC_URL=https://pay.example.com", "HOOKLINE_POLICY="+capped)
	url := serveHTTP(t, env, "--tools", "trade,payments", "--rate-limit", "read=1")
	for _, c := range []struct {
		path, body string
		status     int
		want       string
	}{
		{"/pay", "", 400, "<html"},
		{"/api/v1/payments/swaps", "{}", 401, "HOOKLINE_HTTP_TOKEN"},
		{"/api/v1/build", "{}", 401, "HOOKLINE_HTTP_TOKEN"},
		{"/api/v1/portfolio", "", 401, "HOOKLINE_HTTP_TOKEN"},
		{"/api/v1/trades", "", 401, "HOOKLINE_HTTP_TOKEN"},
		{"/api/v1/trades/0x1", "", 401, "HOOKLINE_HTTP_TOKEN"},
		{"/api/v1/status", "", 200, "indexer run"},
		{"/api/v1/status", "", 429, "rate_limited"},
	} {
		status, content := fetch(url+c.path, c.body)
		assert.Equal(t, c.status, status, c.path)
		assert.Contains(t, content, c.want, c.path)
	}
}

func TestAPaymentCapAddedLaterIsPrivateAtOnce(t *testing.T) {
	file := cmdtest.WriteFile(t, "policy.json", smallPolicy)
	url := serveHTTP(t, cmdtest.NewEnv(t).With("HOOKLINE_PUBLIC_URL=https://pay.example.com", "HOOKLINE_POLICY_FILE="+file), "--tools", "payments")
	status, _ := fetch(url+"/api/v1/payments/swaps", "{}")
	assert.Equal(t, http.StatusBadRequest, status)
	capped := strings.Replace(smallPolicy, `"exportedBy": "an app"`, `"payments": {"dailyUsd": 10}`, 1)
	require.NoError(t, os.WriteFile(file, []byte(capped), 0o600))
	status, _ = fetch(url+"/api/v1/payments/swaps", "{}")
	assert.Equal(t, http.StatusUnauthorized, status)
}

func TestAQuoteShowsTheCapsOnlyWithTheToken(t *testing.T) {
	const token = "a-token-of-enough-length"
	c := devnettest.Shared(t)
	env := onChain(t, c).With("HOOKLINE_DB="+indextest.Build(t, c), "HOOKLINE_HTTP_TOKEN="+token)
	file := cmdtest.WriteFile(t, "private.json", `{"perTradeUsd": 250, "dailyUsd": 1000, "maxSlippageBps": 50, "maxPriceImpactPct": 1, "allowlist": ["ETH", "USDG"]}`)
	url := serveHTTP(t, env.With("HOOKLINE_POLICY_FILE="+file))
	order := fmt.Sprintf(`{"tokenIn": "ETH", "tokenOut": %q, "amount": "0.01"}`, address(c, "USDG"))
	for path, body := range map[string]string{
		"/api/v1/quote": order,
		"/api/mcp":      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"quote","arguments":` + order + `}}`,
	} {
		_, public := fetch(url+path, body)
		assert.Contains(t, public, "private, and not checked here", path)
		assert.NotContains(t, public, "a cap of", path)
		_, private := fetch(url+path, body, "Bearer "+token)
		assert.Contains(t, private, "a cap of", path)
	}

	require.NoError(t, os.Remove(file))
	_, public := fetch(url+"/api/v1/quote", order)
	assert.Contains(t, public, `{"rule":"Policy file","ok":false`)
	assert.NotContains(t, public, "private.json")
}

func TestFiftyClientsGetNoErrorBut429(t *testing.T) {
	c := devnettest.Shared(t)
	env := onChain(t, c).With("HOOKLINE_DB=" + indextest.Build(t, c))
	url := serveHTTP(t, env)
	order := fmt.Sprintf(`{"tokenIn": "ETH", "tokenOut": %q, "amount": "0.01"}`, address(c, "USDG"))

	ranking := env.HTTP(t, url+"/api/mcp").Call("list_hook_pools", args{"limit": 3}, nil)
	_, overREST := fetch(url+"/api/v1/hooks?limit=3", "")
	assert.JSONEq(t, ranking, overREST)

	var mu sync.Mutex
	statuses := map[int]int{}
	var clients sync.WaitGroup
	for i := range 50 {
		clients.Go(func() {
			requests := [][2]string{
				{"/api/v1/hooks"},
				{"/api/v1/tokens?query=usdg"},
				{"/api/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"index_status"}}`},
				{"/api/v1/query", `{"sql": "SELECT hook, count(*) FROM v_swaps GROUP BY 1"}`},
			}
			if i%10 == 0 {
				requests[3] = [2]string{"/api/v1/quote", order}
			}
			for j := range requests {
				request := requests[(i+j)%len(requests)]
				status, content := fetch(url+request[0], request[1])
				assert.True(t, status == 429 || (status == 200 && !strings.Contains(content, "isError")), "%d %s", status, content)
				mu.Lock()
				statuses[status]++
				mu.Unlock()
			}
		})
	}
	clients.Wait()
	// 50 of the quote group, and what the two calls above left of the 120 reads.
	assert.GreaterOrEqual(t, statuses[200], 50+118)
}
