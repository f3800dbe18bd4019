package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/cmd/indexer/internal/doctor"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
)

const providerKey = "s3cr3t0123456789abcdef"

// patient is a sound setup on the local chain, for a test to break.
type patient struct {
	*testing.T
	chain   *devnet.Chain
	profile chain.Profile
	env     cmdtest.Env
	index   string
}

func (p *patient) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	p.Cleanup(server.Close)
	return server.URL + "/" + providerKey
}

func (p *patient) behind(providers ...fakechain.Faults) {
	p.profile.RPCURLs = nil
	for _, faults := range providers {
		p.profile.RPCURLs = append(p.profile.RPCURLs, p.serve(fakechain.NewProxy(p.chain.URL, faults)))
	}
}

func (p *patient) setFile(variable, content string) {
	p.env = p.env.With(variable + "=" + cmdtest.WriteFile(p, "file", content))
}

func (p *patient) files() map[string]string {
	entries, err := os.ReadDir(filepath.Dir(p.index))
	require.NoError(p, err)
	files := map[string]string{}
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(p, err)
		files[entry.Name()] = fmt.Sprint(info.Size(), info.ModTime())
	}
	return files
}

// examine also requires that no file changes and that no key shows.
func (p *patient) examine(args ...string) cmdtest.Result {
	profile, err := json.Marshal(&p.profile)
	require.NoError(p, err)
	p.setFile("HOOKLINE_CHAIN_FILE", string(profile))
	before := p.files()
	result := p.env.Run(p, "indexer", append([]string{"doctor", "--db", p.index}, args...)...)
	assert.Equal(p, before, p.files())
	assert.NotContains(p, result.Stdout+result.Stderr, providerKey)
	return result
}

type faults = fakechain.Faults

var ailments = []struct {
	name  string
	cause func(*patient)
	code  int
	want  []string // patterns of "status name: detail"
}{
	{"none", func(p *patient) { p.behind(fakechain.Official()) }, 0, []string{
		"ok logs", "ok features", "ok sourcify", "ok blockscout: it is off.*blockscoutUrl", "ok policy", "ok ledger", "ok index", "ok coverage: 34 pools", `disk: .*B free`,
		"ok contracts: .*poolManager.*stockTokenBeacon", `ok quote: 0.001 ETH buys [23]\.\d+ USDG`, "ok replay",
	}},
	{"no old state", func(p *patient) { p.behind(faults{KeepState: 1}) }, 0, []string{"warning replay: .*no longer has the state"}},
	{"every service down", func(p *patient) {
		p.behind(faults{Hang: true}, faults{Down: true})
		p.profile.SourcifyURL = p.serve(fakechain.NewProxy(p.chain.URL, faults{Down: true}))
	}, 1, []string{"(failure endpoint.*\n){2}", "warning sourcify: .*not be reached", "skipped quote", "ok index"}},
	{"a good endpoint makes up for poor ones", func(p *patient) { p.behind(faults{Down: true}, faults{NoLogs: true}, faults{}) }, 0,
		[]string{"warning endpoint: .*cannot be used", "warning logs: .*no logs", "ok quote"}},
	{"before the first run", func(p *patient) { require.NoError(p, os.Remove(p.index)) }, 0,
		[]string{"warning coverage: nothing", "ok contracts", "(ok|warning) quote"}},
	{"another chain", func(p *patient) { p.behind(faults{ChainID: 1}, faults{}) }, 1, []string{"failure endpoint: .*chain 1", "ok quote"}},
	{"no URL", func(p *patient) { p.env = p.env.With("HOOKLINE_RPC_URLS=" + providerKey) }, 1, []string{"failure endpoint"}},
	{"no logs", func(p *patient) { p.behind(faults{NoLogs: true}) }, 1, []string{"failure logs: .*no logs"}},
	{"pruned", func(p *patient) { p.behind(faults{KeepBlocks: 5}) }, 1, []string{"failure logs"}},
	{"a free plan", func(p *patient) { p.behind(faults{MaxRange: 10, MaxBatch: 1, IgnoreOverrides: true}) }, 0,
		[]string{"warning logs: .*only 10 blocks", "warning features: .*batches", "warning features: .*overrides", "ok quote"}},
	{"a wrong profile", func(p *patient) {
		p.profile.Contracts.UniversalRouter.Codehash[0]++
		p.profile.Contracts.PositionManager.Address[0]++
		p.profile.SourcifyURL = p.serve(http.NotFoundHandler())
	}, 1, []string{"failure contracts: universalRouter", "failure contracts: positionManager has no code", "warning sourcify: .*404"}},
	{"broken files", func(p *patient) {
		p.setFile("HOOKLINE_POLICY_FILE", `{"perTradeUsd": `)
		p.setFile("HOOKLINE_LEDGER_FILE", "not a ledger")
		p.setFile("HOOKLINE_POOLS_FILE", "[")
	}, 1, []string{"failure policy", "failure ledger", "failure settings"}},
	{"a stale index", func(p *patient) { p.alterIndex(`UPDATE meta SET checked_at = 1, head_block = head_block - 1`) }, 0,
		[]string{"warning coverage: .*stale"}},
	{"a newer index", func(p *patient) { p.alterIndex(`PRAGMA user_version = 99`) }, 1, []string{"failure index: .*upgrade", "skipped quote"}},
	{"a damaged index", func(p *patient) {
		content, err := os.ReadFile(p.index)
		require.NoError(p, err)
		copy(content[len(content)-8192:], bytes.Repeat([]byte{0xff}, 8192))
		require.NoError(p, os.WriteFile(p.index, content, 0o600))
	}, 1, []string{"failure index: .*(damaged|malformed)"}},
}

func (p *patient) alterIndex(statement string) {
	db, err := sql.Open("sqlite", p.index)
	require.NoError(p, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(p, err)
}

func TestDoctor(t *testing.T) {
	c := devnettest.Shared(t)
	index, err := os.ReadFile(indextest.Build(t, c))
	require.NoError(t, err)
	admit := func(t *testing.T) *patient {
		return &patient{t, c, *c.Profile, cmdtest.NewEnv(t), cmdtest.WriteFile(t, "index.db", string(index))}
	}
	for _, ailment := range ailments {
		t.Run(ailment.name, func(t *testing.T) {
			t.Parallel()
			p := admit(t)
			ailment.cause(p)
			result := p.examine("--json")
			var found doctor.Report
			require.NoError(t, json.Unmarshal([]byte(result.Stdout), &found), result.Stderr)
			var lines strings.Builder
			for _, check := range found.Checks {
				fmt.Fprintf(&lines, "%s %s: %s\n", check.Status, check.Name, check.Detail)
				assert.Equal(t, check.Status == doctor.Warning || check.Status == doctor.Failure, check.Fix != "", check)
			}
			t.Log(lines.String())
			assert.Equal(t, ailment.code, result.Code)
			assert.Equal(t, ailment.code == 0, found.OK)
			for _, want := range ailment.want {
				assert.Regexp(t, want, lines.String())
			}
		})
	}
	t.Run("for a person", func(t *testing.T) {
		p := admit(t)
		p.behind(faults{NoLogs: true, MaxBatch: 1})
		result := p.examine()
		assert.Regexp(t, `(?s)^Passed\n.*\nWarnings\n.*no batches\n +-> .*\nFailures\n  logs .*\n +-> .*\n1 failure, \d warnings?\.\n$`, result.Stdout)
		assert.Equal(t, "indexer: 1 check failed\n", result.Stderr)
	})
}
