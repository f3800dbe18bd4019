package chain_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
)

func load(t *testing.T, content string) (*chain.Profile, error) {
	path := filepath.Join(t.TempDir(), "chain.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return chain.LoadProfile(path)
}

func builtIn(t *testing.T) string {
	data, err := json.MarshalIndent(chain.Robinhood(), "", " ")
	require.NoError(t, err)
	return string(data)
}

func TestProfileReadsBackAsPeopleSaveIt(t *testing.T) {
	content := "\uFEFF" + strings.NewReplacer("\n", "\r\n", "0x8366a39cc", "0X8366A39CC", "/server", "/server/").Replace(builtIn(t))
	p, err := load(t, content)
	require.NoError(t, err)
	assert.Equal(t, chain.Robinhood(), p)
	assert.EqualValues(t, 4663, p.ChainID)
	for key, contract := range p.Contracts.All() {
		assert.Contains(t, content, `"`+key+`"`)
		assert.NotZero(t, contract.Address, key)
	}
}

func TestProfileErrorsNameTheField(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"chainId": 4663`, `"chainId": "4663"`, "line 3, column 18: chainId must be a whole number"},
		{`"chainId": 4663,`, ``, "chainId is missing"},
		{`"usdg"`, `"usdc"`, "contracts.usdg is missing"},
		{`0x8366a39cc`, `0x8366a39c`, "contracts.poolManager.address: "},
		{`0xbd3881180b547f5fe817545743cfb4343e96b1bc6640dcd70c106b0066e95626`, ``, "contracts.poolManager.codehash is missing"},
		{`"codehash"`, `"codeHash"`, `contracts.poolManager has the unknown key "codeHash"`},
		{`0xe10b6f6b275de231345c20d14ab812db62151b00`, ``, "stockTokens needs both"},
		{`https://robinhood-rpc.publicnode.com`, `wss://host/SECRET`, "rpcUrls[1] is a WebSocket URL"},
		{`https://sourcify.dev`, `sourcify.dev/SECRET`, "sourcifyUrl is not an http"},
	} {
		_, err := load(t, strings.Replace(builtIn(t), c.old, c.new, 1))
		require.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, "chain.json")
		assert.NotContains(t, err.Error(), "SECRET")
	}
}
