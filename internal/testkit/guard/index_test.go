package guard

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/passport"
)

// indexFacts is kept beside an index, and says what it held when it was written.
type indexFacts struct {
	Profile json.RawMessage
	Hooks   map[string]common.Address // by their name on the local chain
	Answers map[string]string         // each query's digest
}

// lasting is what no conversion of an index may change.
var lasting = map[string]string{
	"v_status":     "chain_id, head_block, head_time, pools, swaps",
	"v_coverage":   "stream, from_block, to_block",
	"v_swaps":      "block_number, log_index, tx_hash, pool_id, sender, amount0, amount1, fee, hook",
	"v_pools":      "pool_id, protocol, currency0, currency1, fee, tick_spacing, hook, created_block, swaps",
	"v_pool_hours": "pool_id, swaps",
	"v_pins":       "address, status, codehash, implementation, proxy",
	"v_pin_events": "id, address, block_number, event, codehash, implementation",
	"v_probes":     "hook, block_number, outcome, take_bps, execution_gap_bps, sell_blocked",
	"v_passports":  "hook, score, rating, name, owner, upgradeable",
}

func digest(t *testing.T, file, statement string) string {
	lines := query(t, file, statement)
	require.NotEmpty(t, lines, statement)
	return fmt.Sprintf("%d rows, %.8x", len(lines), sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

func factsName(fixture string) string { return strings.TrimSuffix(fixture, ".db.gz") + ".json" }

func writeIndexFixture(t *testing.T) {
	c := devnettest.Shared(t)
	file := indextest.Build(t, c)
	profile := *c.Profile
	profile.RPCURLs, profile.SourcifyURL = []string{"http://rpc.invalid"}, ""
	encoded, err := json.Marshal(&profile)
	require.NoError(t, err)
	facts := indexFacts{encoded, map[string]common.Address{}, map[string]string{}}
	for name, hook := range c.Hooks {
		facts.Hooks[name] = hook.Address
	}
	for view, columns := range lasting {
		statement := "SELECT json_array(" + columns + ") FROM " + view + " ORDER BY 1"
		facts.Answers[statement] = digest(t, file, statement)
	}
	encoded, err = json.MarshalIndent(facts, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(factsName(pack(t, "index", file)), append(encoded, '\n'), 0o644))
}

func TestKeptIndexesOpen(t *testing.T) {
	if updatingFixtures() {
		writeIndexFixture(t)
	}
	fresh := filepath.Join(t.TempDir(), "index.db")
	openIndex(t, fresh, chain.Robinhood())
	for _, name := range kept(t, "index") {
		t.Run(filepath.Base(name), func(t *testing.T) {
			var facts indexFacts
			require.NoError(t, json.Unmarshal([]byte(read(t, factsName(name))), &facts))
			profile, err := chain.LoadProfile(cmdtest.WriteFile(t, "chain.json", string(facts.Profile)))
			require.NoError(t, err)
			file := unpack(t, name)
			index := openIndex(t, file, profile)

			want, got := shape(t, fresh), shape(t, file)
			assert.Empty(t, slices.Concat(without(want, got), without(got, want)), changedShape)
			require.NotEmpty(t, facts.Answers)
			for statement, want := range facts.Answers {
				assert.Equal(t, want, digest(t, file, statement), statement)
			}
			down := fakechain.NewServer(fakechain.New(fakechain.Config{}), fakechain.Faults{Down: true})
			checkTrust(t, passport.NewInspector(fakechain.Connect(profile, chain.Options{}, down), profile, index, passport.Options{}), facts.Hooks)
		})
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// checkTrust reads what the local chain's hooks are known to do from the index alone.
func checkTrust(t *testing.T, inspector *passport.Inspector, hooks map[string]common.Address) {
	standing := func(name string) passport.Standing {
		s, err := inspector.Standing(t.Context(), hooks[name])
		require.NoError(t, err)
		return s
	}
	assert.EqualValues(t, "match", standing("fee").Status)
	assert.Equal(t, new(25), standing("fee").TakeBps)
	assert.NotEqualValues(t, "match", standing("gas-price").Status)
	assert.Equal(t, new(true), standing("sell-block").SellBlocked)

	p, err := inspector.Passport(t.Context(), hooks["proxy-1967"])
	require.NoError(t, err)
	assert.EqualValues(t, "eip1967", p.Proxy.Kind)
	assert.Equal(t, new("FeeHook"), p.Source.Name)
}
