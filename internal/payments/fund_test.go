package payments_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func v1(network, amount string) string {
	return fmt.Sprintf(`{"x402Version":1,"accepts":[{"scheme":"exact","network":%q,"maxAmountRequired":%q,"asset":%q,"payTo":%q,
		"resource":"https://api.example/data","description":"","maxTimeoutSeconds":60}]}`, network, amount, standin.BaseUSDC, mallory)
}

// v2 asks for 5 USDC on each network.
func v2(networks ...string) string {
	var accepts []string
	for _, network := range networks {
		asset, payTo := standin.BaseUSDC, mallory
		if strings.HasPrefix(network, "solana") {
			asset, payTo = standin.SolanaUSDC, solWallet
		}
		accepts = append(accepts, fmt.Sprintf(`{"scheme":"exact","network":%q,"amount":"5000000","asset":%q,"payTo":%q,"maxTimeoutSeconds":60}`, network, asset, payTo))
	}
	return `{"x402Version":2,"resource":{"url":"https://api.example/data"},"accepts":[` + strings.Join(accepts, ",") + `]}`
}

const solanaMainnet = "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp"

func TestFundTheAgentsOwnWallet(t *testing.T) {
	header := base64.StdEncoding.EncodeToString([]byte(v2("eip155:84532", solanaMainnet, "eip155:8453")))
	for _, in := range []payments.FundInput{{Body: payments.Body(v1("base", "5000000"))}, {Header: header, Body: "{}"}} {
		w := start(t)
		in.Wallet, in.FromChain, in.FromToken = alice, "robinhood", standin.RobinhoodUSDG
		out, err := w.Fund(t.Context(), in)
		require.NoError(t, err)
		assert.True(t, out.FundingNeeded)
		assert.Equal(t, []string{"base", "5", mallory}, []string{out.Requirement.Chain, out.Requirement.Amount, out.Requirement.PayTo})
		assert.Equal(t, &payments.QuoteBody{
			FromChain: "robinhood", FromToken: standin.RobinhoodUSDG, ToChain: "base", ToToken: standin.BaseUSDC, AmountOut: "5", Recipient: alice,
		}, out.QuoteBody)
		assert.Equal(t, "5.005006", out.Quote.Routes[0].MaxAmountIn)
		assert.Empty(t, w.orders())
		assert.NotContains(t, strings.ToLower(fmt.Sprint(w.Traffic())), strings.ToLower(mallory))
	}
}

func TestFundBelowTheMinimum(t *testing.T) {
	out, err := start(t).Fund(t.Context(), payments.FundInput{Body: payments.Body(v1("base", "1000")), Wallet: alice, FromChain: "solana"})
	require.NoError(t, err)
	assert.Equal(t, []string{"0.001", "1.03", "1.03"}, []string{out.Requirement.Amount, out.QuoteBody.AmountOut, out.Quote.Routes[0].AmountOut})
	assert.Contains(t, out.Warnings[0], "minimum plus 3%")
}

func TestFundPrefersWhatTheWalletHolds(t *testing.T) {
	out, err := start(t).Fund(t.Context(), payments.FundInput{
		Body: payments.Body(v2("eip155:42161", "eip155:8453")), Wallet: alice, FromChain: "base", FromToken: strings.ToLower(standin.BaseUSDC),
	})
	require.NoError(t, err)
	assert.False(t, out.FundingNeeded)
	assert.Nil(t, out.Quote)
}

func TestFundRefuses(t *testing.T) {
	w := start(t)
	for _, c := range []struct{ body, wallet, code, words string }{
		{v1("base-sepolia", "1"), alice, "testnet", "faucet"},
		{v2("eip155:46630"), alice, "testnet", "faucet"},
		{v1("base", "0.01"), alice, "invalid_request", "whole number"},
		{v1("flare", "1"), alice, "unknown_chain", "eip155:14"},
		{v1("base", "5000000"), strings.ToLower(mallory), "invalid_address", "payTo"},
		{v1("base", "5000000"), solWallet, "invalid_address", "wallet must be an address on base"},
		{"https://api.example/data", alice, "invalid_request", "not x402 JSON"},
		{"", alice, "invalid_request", "body or"},
	} {
		_, err := w.Fund(t.Context(), payments.FundInput{Body: payments.Body(c.body), Wallet: c.wallet, FromChain: "solana"})
		requireCode(t, err, c.code, c.words)
	}
}
