package devnet_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

func TestOtherPeoplesClientsLoad(t *testing.T) {
	node := exec.CommandContext(t.Context(), "node", "-p", `[
		require("@modelcontextprotocol/sdk/client/index.js").Client,
		require("@uniswap/universal-router-sdk").CommandParser,
	].map((c) => typeof c).join()`)
	node.Env = append(os.Environ(), "NODE_PATH="+devnettest.NodeModules(t))
	out, err := node.Output()
	require.NoError(t, err)
	require.Equal(t, "function,function\n", string(out))
}

func BenchmarkStart(b *testing.B) {
	for name, opts := range map[string]devnet.Options{"bare": bare, "market": {}, "zoo": zoo} {
		b.Run(name, func(b *testing.B) {
			devnettest.Start(b, opts).Close() // fills the caches
			for b.Loop() {
				devnettest.Start(b, opts).Close()
			}
		})
	}
}
