package guard

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/text"
)

var installed = flag.String("installed", "", "a `folder` of binaries for TestTheMainJob (default: build them)")

// binary finds a command under the name that go install or a release gives it.
func binary(t *testing.T, name string) string {
	if *installed == "" {
		return cmdtest.Build(t, name)
	}
	path, err := exec.LookPath(filepath.Join(*installed, name))
	if err != nil {
		path, err = exec.LookPath(filepath.Join(*installed, "hookline-"+name))
	}
	require.NoError(t, err)
	return path
}

// TestTheMainJob indexes, quotes and trades in an empty folder, with the default index and policy.
func TestTheMainJob(t *testing.T) {
	indexer, mcp, trader := binary(t, "indexer"), binary(t, "mcp"), binary(t, "trader")
	c := devnettest.Isolated(t)
	env := cmdtest.NewEnv(t).With("HOOKLINE_CHAIN_FILE=" + devnettest.ProfileFile(t, c))
	t.Chdir(t.TempDir())

	once := exec.CommandContext(t.Context(), indexer, "run", "--once")
	once.Env = env
	out, err := once.CombinedOutput()
	require.NoError(t, err, "%s", out)

	wallet, usdg := c.Wallets[0], c.Tokens["USDG"].Address
	var quoted struct{ Policy struct{ WouldAllow bool } }
	answer := env.StdioAt(t, mcp).Call("quote", cmdtest.Args{"tokenIn": "ETH", "tokenOut": text.Hex(usdg), "amount": "0.005"}, &quoted)
	assert.True(t, quoted.Policy.WouldAllow, answer)

	before, err := c.Balance(t.Context(), usdg, wallet.Address)
	require.NoError(t, err)
	agent := env.With("HOOD_MCP_ENABLE_TRADING=1", "ROBINHOOD_CHAIN_PRIVATE_KEY="+wallet.KeyHex()).StdioAt(t, trader)
	for _, confirm := range []bool{false, true} {
		answer = agent.Call("execute_swap", cmdtest.Args{"tokenIn": "ETH", "tokenOut": text.Hex(usdg), "amountIn": "0.005", "confirm": confirm}, nil)
	}
	after, err := c.Balance(t.Context(), usdg, wallet.Address)
	require.NoError(t, err)
	assert.Positive(t, after.Cmp(before), answer)
}
