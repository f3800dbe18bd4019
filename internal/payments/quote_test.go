package payments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func TestQuoteRanksRoutesWithTheirCosts(t *testing.T) {
	for path, options := range map[string][]option{"/relay/quote/v3": nil, "/relay/quote/v2": {keyless}} {
		w := start(t, options...)
		q, err := w.quote(funding())
		require.NoError(t, err)
		require.Len(t, q.Routes, 2)
		relay, near := q.Routes[0], q.Routes[1]
		assert.Equal(t, []string{"relay", "100", "99.9", "98.901", "100"}, []string{relay.Provider, relay.AmountIn, relay.AmountOut, relay.MinAmountOut, relay.MaxAmountIn})
		assert.Equal(t, []provider.Fee{{Name: "Relay's fee", Amount: "0.1", Symbol: "USDC", USD: 0.1, Included: true}}, relay.Fees)
		assert.Equal(t, []int{10, 20}, []int{*relay.CostBps, *near.CostBps})
		assert.Equal(t, "0.0001", near.Fees[0].Amount)
		assert.Equal(t, 1, w.calls(path))
		assert.Equal(t, options != nil, strings.Contains(fmt.Sprint(relay.Notes), "2027-02-23"))
		assert.Empty(t, w.orders())
	}
}

func TestTheBetterProviderComesFirst(t *testing.T) {
	w := start(t)
	w.Edit(func(e *standin.Exchange) {
		if e.Path == "/relay/quote/v3" && e.Body["tradeType"] == "EXACT_INPUT" {
			standin.Set(e.Reply, "details.currencyOut.amount", "99000000")
		} else if e.Path == "/relay/quote/v3" {
			standin.Set(e.Reply, "details.currencyIn.amount", "120000000")
		}
	})
	swap := funding()
	q, err := w.quote(swap)
	require.NoError(t, err)
	assert.Equal(t, "near", q.Routes[0].Provider)

	swap.Amount, swap.AmountOut = "", "99.8"
	q, err = w.quote(swap)
	require.NoError(t, err)
	best := q.Routes[0]
	assert.Equal(t, []string{"near", "101.000001", "99.8", "exact"}, []string{best.Provider, best.MaxAmountIn, best.MinAmountOut, best.Delivery},
		"NEAR's amountIn already has the slippage in it")
}

func TestOneProviderFailsAndTheOtherAnswers(t *testing.T) {
	faults := map[string]struct {
		status   int
		body     any
		code     string
		attempts int
	}{
		"throttled":    {429, `{"message":"slow down"}`, "provider_rate_limited", 2},
		"down":         {503, "<html>", "provider_unavailable", 2},
		"declined":     {400, `{"message":"No liquidity available"}`, "no_route", 1},
		"cut short":    {200, `{"details":{`, "provider_bad_reply", 1},
		"empty object": {200, `{}`, "provider_bad_reply", 1},
		"null":         {200, `null`, "provider_bad_reply", 1},
		"wrong types":  {200, `{"details":7,"quote":[]}`, "provider_bad_reply", 1},
		"endless":      {200, strings.Repeat(" ", 9<<20), "provider_bad_reply", 1},
	}
	for name, fault := range faults {
		for failing, path := range map[string]string{"relay": "/relay/quote", "near": "/near/v0/quote"} {
			t.Run(failing+" "+name, func(t *testing.T) {
				t.Parallel()
				w := start(t)
				w.reply(path, fault.status, fault.body)
				q, err := w.quote(funding())
				require.NoError(t, err)
				require.Len(t, q.Routes, 1)
				require.Len(t, q.Unavailable, 1)
				assert.Equal(t, []string{failing, fault.code}, []string{q.Unavailable[0].Provider, q.Unavailable[0].Code})
				assert.Equal(t, fault.attempts, w.calls(path))
			})
		}
	}
}

func TestASilentProviderTimesOut(t *testing.T) {
	t.Parallel()
	w := start(t, impatient)
	w.Hang(func(e standin.Exchange) bool { return e.Path == "/relay/quote/v3" })
	q, err := w.quote(funding())
	require.NoError(t, err)
	assert.Equal(t, "near", q.Routes[0].Provider)
	assert.Equal(t, "Relay did not answer in time", q.Unavailable[0].Message)
}

func TestRelaySaysWhenAKeyIsNeeded(t *testing.T) {
	stock := funding()
	stock.ToToken = standin.Stock
	for _, status := range []int{401, 404, 410} {
		w := start(t, keyless)
		w.reply("/relay/quote/v2", status, "")
		_, err := w.quote(stock)
		requireCode(t, err, "key_required", "must set HOOKLINE_RELAY_API_KEY")
	}
}

func TestKeysReachNoOutput(t *testing.T) {
	w := start(t, func(_ *testing.T, c *payments.Config) {
		c.Near.Key = "a-wrong-secret" // which the stand-in echoes
		c.Relay.URL = strings.Replace(c.Relay.URL, "//", "//user:url-secret@", 1)
	})
	w.reply("/relay", 500, standin.Object{"message": "bad key " + standin.RelayKey})
	_, err := w.quote(funding())
	e := requireCode(t, err, "provider_unavailable", "rejected the key in HOOKLINE_NEAR_TOKEN")
	assert.NotContains(t, fmt.Sprint(e), "secret")
}

func TestQuoteRefusesBadInput(t *testing.T) {
	w := start(t)
	cases := []struct {
		change      func(*payments.QuoteInput)
		code, words string
	}{
		{func(in *payments.QuoteInput) { in.AmountRaw = "1" }, "invalid_request", "exactly one"},
		{func(in *payments.QuoteInput) { in.Amount = "" }, "invalid_request", "exactly one"},
		{func(in *payments.QuoteInput) { in.Amount = "0.0" }, "invalid_request", "more than zero"},
		{func(in *payments.QuoteInput) { in.Amount = "1e3" }, "invalid_request", "plain decimal"},
		{func(in *payments.QuoteInput) { in.Amount = "1.0000001" }, "invalid_request", "6 decimals"},
		{func(in *payments.QuoteInput) { in.Amount, in.AmountRaw = "", "1.0" }, "invalid_request", "whole number"},
		{func(in *payments.QuoteInput) { in.SlippageBps = new(1001) }, "invalid_request", "slippageBps"},
		{func(in *payments.QuoteInput) { in.ToChain, in.ToToken = "base", standin.BaseUSDC }, "invalid_request", "same token"},
		{func(in *payments.QuoteInput) { in.ToChain = "xrp" }, "unknown_chain", "list_chains"},
		{func(in *payments.QuoteInput) { in.FromToken = "USDC" }, "unknown_token", "search_tokens"},
		{func(in *payments.QuoteInput) { in.FromToken = mallory }, "unknown_token", "no provider knows"},
		{func(in *payments.QuoteInput) { in.Recipient = solWallet }, "invalid_address", "recipient must be an address on robinhood"},
		{func(in *payments.QuoteInput) { in.RefundTo = strings.Replace(alice, "5a", "5b", 1) }, "invalid_address", "checksum"},
		{func(in *payments.QuoteInput) { in.Recipient = standin.RobinhoodUSDG }, "invalid_address", "token's own address"},
		{func(in *payments.QuoteInput) { in.FromToken = standin.Impostor }, "no_route", "Relay takes no deposits"},
		{func(in *payments.QuoteInput) { in.Amount = "0.01" }, "amount_too_low", "try at least 1000000"},
	}
	for _, c := range cases {
		in := payments.QuoteInput{Swap: funding()}
		c.change(&in)
		_, err := w.Quote(t.Context(), in)
		requireCode(t, err, c.code, c.words)
	}
}

func TestAnUnverifiedTokenIsFlagged(t *testing.T) {
	q, err := start(t).quote(payments.Swap{FromChain: "bitcoin", ToChain: "base", ToToken: standin.Impostor, AmountRaw: "100000"})
	require.NoError(t, err)
	assert.Equal(t, "79.92", q.Routes[0].AmountOut)
	assert.Contains(t, q.Warnings[0], "impostor")
}

func TestConfig(t *testing.T) {
	for name, value := range map[string]string{
		"HOOKLINE_RELAY_URL": "secret.example", "HOOKLINE_PUBLIC_URL": "https://a:secret@example.com",
		"HOOKLINE_NEAR_SIGNING_KEY": "secret", "HOOKLINE_PROVIDER_TIMEOUT": "-1s",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			c, err := payments.ConfigFromEnv()
			if err == nil {
				_, err = payments.New(c)
			}
			require.ErrorContains(t, err, name)
			assert.NotContains(t, err.Error(), "secret")
		})
	}
}

func TestAKeyInAProvidersURLReachesNoOutput(t *testing.T) {
	w := start(t, func(_ *testing.T, c *payments.Config) { c.Relay.URL += "/a-proxy-secret" })
	w.Edit(func(e *standin.Exchange) {
		if e.Status == 404 {
			e.Reply = standin.Object{"message": "Cannot GET " + e.Path}
		}
	})
	chains, err := w.ListChains(t.Context(), payments.ChainsInput{})
	require.NoError(t, err)
	require.Len(t, chains.Unavailable, 1)
	assert.Contains(t, chains.Unavailable[0].Message, "Cannot GET /relay/[key]/chains")
}
