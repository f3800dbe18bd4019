package chain_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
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

func TestAProfileNeedsNoMulticall3(t *testing.T) {
	without := chain.Robinhood()
	without.Contracts.Multicall3 = chain.Contract{}
	content, err := json.Marshal(without)
	require.NoError(t, err)
	require.NotContains(t, string(content), "multicall3")
	p, err := load(t, string(content))
	require.NoError(t, err)
	assert.Equal(t, without, p)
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
		{`"maxBlockAgeSeconds"`, `"max_block_age"`, "expected maxBlockAgeSeconds"},
		{`"priceFeeds"`, `"pirceFeeds"`, "expected priceFeeds"},
		{`"stockTokens"`, `"stockToken"`, "expected stockTokens"},
		{`"maxBlockAgeSeconds": 60`, `"maxBlockAgeSeconds": -1`, "maxBlockAgeSeconds must be a whole number"},
		{`"priceFeeds": {`, `"priceFeeds": {"NVDA": "",`, `priceFeeds: a key must be "ETH" or a token's address`},
		{`"priceFeeds": {`, `"priceFeeds": {"eth": "",`, "twice"},
		{`0x78f3556b67e17df817d51ef5a990cdaf09e8d3a9`, ``, "is missing or zero"},
		{`"rateLimits": {`, `"rateLimits": {"https://host/SECRET": 5,`, "rateLimits must map a host"},
		{`https://sourcify.dev`, `sourcify.dev/SECRET`, "sourcifyUrl is not an http"},
	} {
		_, err := load(t, strings.Replace(builtIn(t), c.old, c.new, 1))
		require.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, "chain.json")
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestWETHSharesTheFeedOfETH(t *testing.T) {
	p := chain.Robinhood()
	for _, token := range []common.Address{{}, p.Contracts.WETH.Address} {
		feed, ok := p.PriceFeed(token)
		assert.True(t, ok)
		assert.Equal(t, common.HexToAddress("0x78F3556b67E17Df817D51Ef5a990cDaF09E8d3A9"), feed)
	}
	_, ok := p.PriceFeed(common.Address{1})
	assert.False(t, ok)
}

func TestBlockAgeIsLimitedBothWays(t *testing.T) {
	p, head := chain.Robinhood(), chain.Header{Number: 7, Time: 1_800_000_000}
	at := func(offset time.Duration) time.Time { return time.Unix(1_800_000_000, 0).Add(offset) }
	assert.NoError(t, p.CheckBlockAge(head, at(time.Minute)))
	assert.NoError(t, p.CheckBlockAge(head, at(-time.Minute)))
	for _, offset := range []time.Duration{61 * time.Second, -61 * time.Second, 72 * time.Hour} {
		err := p.CheckBlockAge(head, at(offset))
		require.ErrorIs(t, err, chain.ErrBlockAge)
		assert.ErrorContains(t, err, "RPC endpoint")
		assert.ErrorContains(t, err, "this machine's clock")
	}
	p.MaxBlockAgeSeconds = 0
	assert.NoError(t, p.CheckBlockAge(head, at(72*time.Hour)))
}
