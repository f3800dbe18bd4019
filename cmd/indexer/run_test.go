//go:build unix

package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/uniswap"
)

// service is the built command, set up for a synthetic chain behind a keyed URL.
type service struct {
	cmdtest.Env
	t      *testing.T
	chain  *fakechain.Chain
	server *fakechain.Server
	db     string
}

const rpcKey = "k3y0123456789abcdef"

func newService(t *testing.T, cfg fakechain.Config, faults fakechain.Faults) service {
	c := fakechain.New(cfg)
	s := service{t: t, chain: c, server: fakechain.NewServer(c, faults), db: filepath.Join(t.TempDir(), "index.db")}
	endpoint := httptest.NewServer(s.server)
	t.Cleanup(endpoint.Close)
	profile := c.Profile()
	profile.RPCURLs, profile.SourcifyURL = []string{endpoint.URL + "/v2/" + rpcKey}, ""
	file, err := json.Marshal(profile)
	require.NoError(t, err)
	s.Env = cmdtest.NewEnv(t).With("HOOKLINE_DB="+s.db, "HOOKLINE_CHAIN_FILE="+cmdtest.WriteFile(t, "chain.json", string(file)))
	return s
}

// value is a query's one value, or "" while the index does not exist.
func (s service) value(query string) (v string) {
	db, err := sql.Open("sqlite", "file:"+s.db+"?mode=ro&_pragma=busy_timeout(10000)")
	require.NoError(s.t, err)
	defer db.Close()
	_ = db.QueryRow(query).Scan(&v)
	return v
}

func (s service) await(condition string) {
	require.Eventually(s.t, func() bool { return s.value(`SELECT `+condition) == "1" }, time.Minute, 5*time.Millisecond, condition)
}

func (s service) trueSwaps(from, to uint64) (n int) {
	for _, log := range s.chain.Logs(chain.Filter{}, from, to) {
		if log.Topics[0] == uniswap.TopicSwap {
			n++
		}
	}
	return n
}

// requireSound checks that the file is whole, and that rows, rollups and coverage agree.
func (s service) requireSound() {
	require.Equal(s.t, "ok", s.value(`PRAGMA integrity_check`))
	var ranges [][2]uint64
	require.NoError(s.t, json.Unmarshal([]byte(s.value(
		`SELECT json_group_array(json_array(from_block, to_block)) FROM v_coverage WHERE stream IN ('swaps', 'provisional')`)), &ranges))
	covered := 0
	for _, r := range ranges {
		covered += s.trueSwaps(r[0], r[1])
	}
	for _, query := range []string{`count(*) FROM v_swaps`, `total(swaps) FROM v_pools`, `total(swaps) FROM v_pool_hours`} {
		require.Equal(s.t, fmt.Sprint(covered), s.value(`SELECT CAST((SELECT `+query+`) AS INTEGER)`), query)
	}
}

func (s service) requireComplete() {
	result := s.Run(s.t, "indexer", "run", "--once")
	require.Zero(s.t, result.Code, result.Stderr)
	assert.Empty(s.t, result.Stdout)
	assert.Contains(s.t, result.Stderr, "backfill=done")
	s.requireSound()
	require.Equal(s.t, fmt.Sprint(s.trueSwaps(0, s.chain.Head())), s.value(`SELECT count(*) FROM v_swaps`))
}

var busyChain = fakechain.Config{Blocks: 20_000, Pools: 200, Swaps: 20_000}

func TestKillLosesNothingCommitted(t *testing.T) {
	t.Parallel()
	s := newService(t, busyChain, fakechain.Faults{MaxLogs: 500, Latency: 20 * time.Millisecond})
	for _, swaps := range []int{1, 4000, 9000} {
		cmd := s.Command(t, "indexer", "run")
		require.NoError(t, cmd.Start())
		s.await(fmt.Sprintf(`swaps >= %d FROM v_status`, swaps))
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		s.requireSound()
		s.await(fmt.Sprintf(`count(*) >= %d FROM v_swaps`, swaps))
	}
	s.requireComplete()
}

func TestAFullDiskLosesNothingCommitted(t *testing.T) {
	t.Parallel()
	s := newService(t, busyChain, fakechain.Faults{MaxLogs: 500})
	// A limit on file size fails writes as a full disk does.
	limited := exec.Command("bash", "-c", `trap "" XFSZ; ulimit -f 1500; exec "$0" run --once`, cmdtest.Build(t, "indexer"))
	limited.Env = s.Env
	output, err := limited.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "could not catch up: store logs")
	s.requireSound()
	s.await(`count(*) > 0 FROM v_swaps`)
	s.requireComplete()
}

func TestTheServiceIsAloneAndStopsCleanly(t *testing.T) {
	t.Parallel()
	s := newService(t, fakechain.Config{Blocks: 2000, Pools: 30, Swaps: 500}, fakechain.Faults{})
	var stderr strings.Builder
	cmd := s.Command(t, "indexer", "run", "--history", "30d")
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	s.await(`head_block = 2000 FROM v_status`)

	second := s.Run(t, "indexer", "run", "--history", "1h")
	assert.Equal(t, 1, second.Code)
	assert.Contains(t, second.Stderr, "another indexer is already running")
	assert.Equal(t, "2592000", s.value(`SELECT history_seconds FROM v_status`))

	s.await(fmt.Sprintf(`head_block = %d FROM v_status`, s.chain.Mine(30)))
	verify := s.Run(t, "indexer", "verify")
	assert.Equal(t, cmdtest.Result{Stdout: "The index agrees with the chain.\n"}, verify)

	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, cmd.Wait(), stderr.String())
	assert.NoFileExists(t, s.db+"-wal")
	assert.NotContains(t, stderr.String(), "\r")
	s.requireSound()
}

func TestFailuresNameTheirCauseAndNoKey(t *testing.T) {
	t.Parallel()
	s := newService(t, fakechain.Config{Blocks: 100}, fakechain.Faults{ChainID: 46630})
	for line, want := range map[string]cmdtest.Result{
		"run":                    {Code: 1, Stderr: "46630"},
		"run --history soon":     {Code: 2, Stderr: "such as 30d"},
		"run --history 5m":       {Code: 2, Stderr: "at least 30m"},
		"run --trust-age x":      {Code: 2, Stderr: "--trust-age"},
		"verify":                 {Code: 1, Stderr: "`indexer run`"},
		"verify --from 2 --to 1": {Code: 2, Stderr: "--from is past --to"},
	} {
		got := s.Run(t, "indexer", strings.Fields(line)...)
		assert.Equal(t, want.Code, got.Code, line)
		assert.Contains(t, got.Stderr, want.Stderr, line)
		assert.NotContains(t, got.Stderr, rpcKey)
	}
}
