package onchain

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

func TestTheEmbeddedCodeAndABIsMatchTheirSource(t *testing.T) {
	for file, name := range map[string]string{"reader": "PoolReader", "trial": "Trial", "wallet": "Wallet"} {
		artifact, err := devnet.Compile(t.Context(), name+".sol:"+name)
		require.NoError(t, err)
		assert.Equal(t, artifact.Runtime, load(file).code, "run go generate for %s", name)
		description, err := artifacts.ReadFile(file + ".abi.json")
		require.NoError(t, err)
		assert.JSONEq(t, string(artifact.ABI), string(description), "run go generate for %s", name)
	}
}

func FuzzReplies(f *testing.F) {
	oneTick := make([]byte, 3*word)
	oneTick[word+3] = 1
	f.Add(oneTick)
	f.Add(oneTick[:2*word])
	f.Fuzz(func(t *testing.T, data []byte) {
		if state, rest, err := parseState(uniswap.Pool{Protocol: uniswap.V4}, data); err == nil {
			assert.Len(t, data, (2+len(state.Ticks))*word+len(rest))
		}
		assert.LessOrEqual(t, len(parseFills(data))*fillSize, len(data))
	})
}
