package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

// buildUntilKilled sends one request again and again, and kills the server
// partway through the last, judging by how long the one before took.
func buildUntilKilled(t *testing.T, cmd *exec.Cmd, request string, times int, partway float64) (replies []string) {
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if !assert.NoError(t, inErr) || !assert.NoError(t, outErr) || !assert.NoError(t, cmd.Start()) {
		return nil
	}
	lines := bufio.NewReader(stdout)
	var took time.Duration
	for i := range times {
		began := time.Now()
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`+"\n", i, request)
		if i == times-1 {
			time.Sleep(time.Duration(partway * float64(took)))
			assert.NoError(t, cmd.Process.Kill())
		}
		if reply, err := lines.ReadString('\n'); err == nil {
			replies = append(replies, reply)
		}
		took = time.Since(began)
	}
	assert.Error(t, cmd.Wait())
	return replies
}

func TestFourServersKilledWhileRacingKeepToOneCap(t *testing.T) {
	const dailyUSD, spentByZerohook = 150, 30
	c := devnettest.Start(t, devnet.Options{Bare: true})
	usdg, wallet := c.Tokens["USDG"], c.Wallets[0].Address
	pool, err := c.NewPool(t.Context(), devnet.PoolSpec{A: c.Tokens["ETH"], B: usdg, Fee: 500, DepthUSD: 1e6})
	require.NoError(t, err)
	require.NoError(t, c.Approve(t.Context(), usdg.Address, wallet))
	env := onChain(t, c).With(
		"ZHOOK_POOLS_FILE="+cmdtest.WriteFile(t, "pools.json",
			fmt.Sprintf(`[["%s", "%s", 500, %d, "", 1, "1", 1]]`, pool.Key.Currency0, pool.Key.Currency1, pool.Key.TickSpacing)),
		"ZHOOK_LEDGER_FILE="+cmdtest.WriteFile(t, "ledger.json", fmt.Sprintf(`[{"at": %d, "usd": %d}]`, time.Now().UnixMilli(), spentByZerohook)),
		fmt.Sprintf(`ZHOOK_POLICY={"perTradeUsd": 1, "dailyUsd": %d, "maxSlippageBps": 50, "maxPriceImpactPct": 1,
			"allowlist": [{"address": "ETH"}, {"address": "%s"}]}`, dailyUSD, usdg.Address),
	)
	oneDollar := fmt.Sprintf(`{"name":"build_swap","arguments":{"tokenIn":"%s","tokenOut":"ETH","amount":"1","from":"%s"}}`, usdg.Address, wallet)
	cmdtest.Build(t, "mcp")

	var (
		handedOut, cutShort atomic.Int64
		seats               sync.WaitGroup
	)
	for seat := range uint64(4) {
		seats.Go(func() {
			random := rand.New(rand.NewPCG(seat, 2))
			for _, builds := range []int{5, 10, 15, 20} {
				replies := buildUntilKilled(t, env.Command(t, "mcp"), oneDollar, builds, 0.5+0.6*random.Float64())
				cutShort.Add(int64(builds - len(replies)))
				for _, reply := range replies {
					if strings.Contains(reply, `"status":"ready"`) {
						handedOut.Add(1)
					} else {
						assert.Contains(t, reply, "on top of $150 spent", "only a full cap may refuse")
						assert.NotContains(t, reply, `"tx"`)
					}
				}
			}
		})
	}
	seats.Wait()

	var allowed []ledger.Decision
	require.NoError(t, json.Unmarshal([]byte(env.Run(t, "mcp", "ledger", "--json", "--outcome", "allowed", "--limit", "999").Stdout), &allowed))
	t.Logf("of 200 builds %d were handed out, %d recorded and %d cut short", handedOut.Load(), len(allowed), cutShort.Load())
	assert.Len(t, allowed, dailyUSD-spentByZerohook)
	assert.LessOrEqual(t, handedOut.Load(), int64(len(allowed)))
	assert.GreaterOrEqual(t, handedOut.Load()+cutShort.Load(), int64(len(allowed)), "only a killed build is recorded and not handed out")
}
