package payments_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func TestChainsAreMergedAndCached(t *testing.T) {
	w := start(t)
	out, err := w.ListChains(t.Context(), payments.ChainsInput{})
	require.NoError(t, err)
	byKey, keys := map[string]payments.Chain{}, []string{}
	for _, c := range out.Chains {
		byKey[c.Key], keys = c, append(keys, c.Key)
	}
	assert.Equal(t, []string{"arbitrum", "base", "bitcoin", "robinhood", "solana", "ton", "zora"}, keys, "XRP's addresses cannot be checked")
	assert.Equal(t, []string{"relay", "near"}, byKey["robinhood"].Providers)
	assert.Equal(t, "svm", byKey["solana"].VM)
	assert.False(t, byKey["zora"].CanSend)
	assert.True(t, byKey["zora"].CanReceive)

	for _, query := range []string{"ROBIN", "4663", "hood"} {
		out, err = w.ListChains(t.Context(), payments.ChainsInput{Query: query})
		require.NoError(t, err)
		assert.Equal(t, []payments.Chain{byKey["robinhood"]}, out.Chains)
	}
	assert.Len(t, w.Traffic(), 2)
}

func TestAnEmptyListIsAFailureAndIsNotCached(t *testing.T) {
	w := start(t)
	w.reply("/", 200, "[]")
	_, err := w.ListChains(t.Context(), payments.ChainsInput{})
	requireCode(t, err, "provider_bad_reply", "NEAR Intents lists no usable tokens")

	w.reply("/relay", 200, `{"chains":[]}`)
	out, err := w.ListChains(t.Context(), payments.ChainsInput{Query: "zora"})
	require.NoError(t, err)
	assert.Empty(t, out.Chains)
	assert.Equal(t, "relay", out.Unavailable[0].Provider)
	_, err = w.SearchTokens(t.Context(), payments.TokensInput{Chain: "zora"})
	requireCode(t, err, "provider_bad_reply", "Relay lists no usable chains")

	w.Edit(nil)
	_, err = w.SearchTokens(t.Context(), payments.TokensInput{Chain: "zora"})
	assert.NoError(t, err)
}

func TestAListedChainCannotTakeAKnownKey(t *testing.T) {
	w := start(t)
	w.reply("/relay/chains", 200, `{"chains":[
		{"id":999,"name":"base","vmType":"evm","currency":{"symbol":"X","decimals":18,"address":"0x0000000000000000000000000000000000000000"}},
		{"id":84532,"name":"base-sepolia","vmType":"evm","currency":{"symbol":"ETH","decimals":18}},
		{"id":1,"name":"ethereum","vmType":"evm","disabled":true}]}`)
	out, err := w.ListChains(t.Context(), payments.ChainsInput{})
	require.NoError(t, err)
	for _, c := range out.Chains {
		assert.Equal(t, c.Key == "eip155:999", c.Providers[0] == "relay", c.Key)
	}
}

func TestSearchTokens(t *testing.T) {
	w := start(t)
	search := func(chain, q string) []payments.ListedToken {
		out, err := w.SearchTokens(t.Context(), payments.TokensInput{Chain: chain, Query: q})
		require.NoError(t, err)
		return out.Tokens
	}
	found := search("base", "usdc")
	require.Len(t, found, 2)
	assert.Equal(t, payments.Token{Address: new(standin.BaseUSDC), Symbol: "USDC", Decimals: 6, Verified: true}, found[0].Token)
	assert.False(t, found[1].Verified)
	assert.False(t, found[1].CanSend)

	assert.Equal(t, found[:1], search("base", strings.ToUpper(standin.BaseUSDC)))
	assert.Empty(t, search("base", "nothing"))

	defaults := search("robinhood", "")
	require.Len(t, defaults, 2, "NEAR's HOOD is the native ether")
	assert.Equal(t, payments.Token{Symbol: "ETH", Decimals: 18, Verified: true}, defaults[0].Token)
	assert.Equal(t, []string{"relay", "near"}, defaults[0].Providers)
}

func TestTokenNamesAreSanitize(t *testing.T) {
	w := start(t)
	w.reply("/relay/currencies", 200, []standin.Object{
		{"chainId": 8453, "address": standin.Impostor, "decimals": 6, "symbol": "A\n\x1b[2J\u202eB", "name": strings.Repeat("x", 5000)},
		{"chainId": 8453, "address": standin.Stock, "symbol": "no decimals"},
		{"chainId": 1, "address": standin.Stock, "decimals": 6, "symbol": "another chain"},
	})
	out, err := w.SearchTokens(t.Context(), payments.TokensInput{Chain: "base", Query: "zzz"})
	require.NoError(t, err)
	require.Len(t, out.Tokens, 1)
	assert.Equal(t, "A \ufffd[2J\ufffdB", out.Tokens[0].Symbol)
	assert.Less(t, len(out.Tokens[0].Name), 60)
}

func TestDisputedDecimalsAreRefused(t *testing.T) {
	w := start(t)
	w.reply("/near/v0/tokens", 200, []standin.Object{{"assetId": "x", "blockchain": "base", "symbol": "USDC", "decimals": 18, "contractAddress": standin.BaseUSDC}})
	_, err := w.quote(funding())
	requireCode(t, err, "provider_mismatch", "disagree on the decimals")
}
