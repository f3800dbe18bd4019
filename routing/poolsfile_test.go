package routing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

var spell = strings.NewReplacer(
	"ETH", `"0x0000000000000000000000000000000000000000"`,
	"USDG", `"0x5FC5360D0400a0Fd4f2af552ADD042D716F1d168"`,
	"HOOK", `"0x66622f77b797d506e5376f7798b67ab288966080"`,
).Replace

const bothForms = `[
	[ETH, USDG, 100, 1, "", 3, "12000000000000000000000", 7],
	{"key": {"currency0": ETH, "currency1": USDG, "fee": 8388608, "tickSpacing": 10, "hooks": HOOK}}
]`

func TestReadPoolsFile(t *testing.T) {
	for _, content := range []string{
		bothForms, `{"generatedAt": 1, "pools": ` + bothForms + `}`, "\ufeff" + strings.ReplaceAll(bothForms, "\n", "\r\n"),
	} {
		path := filepath.Join(t.TempDir(), "pools.json")
		require.NoError(t, os.WriteFile(path, []byte(spell(content)), 0o600))
		pools, err := ReadPoolsFile(path)
		require.NoError(t, err)
		require.Len(t, pools, 2)
		assert.Equal(t, "0x24107d152f14a76d292123265ae3f3c71f863fc2f4ef7ba49d64e78d28ea379e", pools[0].String())
		assert.Equal(t, ExtraPool{Pool: pools[0].Pool, Positions: 3, Liquidity: 1.2e22, Swaps: 7, Source: SourceFile}, pools[0])
		assert.Equal(t, uniswap.PoolKey{
			Currency1: chain.Robinhood().Contracts.USDG.Address, Fee: uniswap.DynamicFee, TickSpacing: 10,
			Hooks: common.HexToAddress("0x66622f77b797d506e5376f7798b67ab288966080"),
		}, pools[1].Key)
	}
	_, err := ReadPoolsFile(filepath.Join(t.TempDir(), "absent.json"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

var brokenPools = map[string]string{
	`[[ETH, USDG, 1, 1],`:                  "line 1",
	`{"pool": []}`:                         "expected an array of pools",
	`[5]`:                                  `pool 1: expected an array, or an object with a "key"`,
	`[[ETH, USDG, 1, 1], [ETH]]`:           "pool 2: currency1 is missing",
	`[[USDG, ETH, 1, 1]]`:                  "currency0 must be a lower address",
	`[[ETH, "0x12", 1, 1]]`:                "currency1: ",
	`[[ETH, USDG, 0.5, 1]]`:                `fee: "0.5" is not a whole number`,
	`[[ETH, USDG, 4294967396, 1]]`:         "fee: ",
	`[[ETH, USDG, 1, 0]]`:                  "tick spacing 0",
	`[[ETH, USDG, 1, 1, "", 0, "NaN", 0]]`: "liquidity: ",
}

func TestABrokenPoolsFileNamesThePoolAndTheField(t *testing.T) {
	for content, want := range brokenPools {
		_, err := parsePools([]byte(spell(content)))
		assert.ErrorContains(t, err, want, content)
	}
}

func FuzzParsePools(f *testing.F) {
	f.Add([]byte(spell(bothForms)))
	for content := range brokenPools {
		f.Add([]byte(spell(content)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		pools, err := parsePools(data)
		if err != nil {
			assert.NotContains(t, err.Error(), "\n")
		}
		for _, p := range pools {
			assert.NoError(t, p.Key.Validate())
		}
	})
}

func FuzzRevertReason(f *testing.F) {
	for selector := range knownErrors() {
		f.Add(append(selector[:], make([]byte, 160)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		assert.NotContains(t, revertReason(&chain.RevertError{Data: data, Message: "reverted"}), "\n")
	})
}
