package payments_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func TestMoneroIsOffWithoutBothKeys(t *testing.T) {
	w := start(t, keyless)
	options, err := w.PrivacyOptions(t.Context(), struct{}{})
	require.NoError(t, err)
	assert.False(t, options.Modes[1].Available)

	swap := order("xmr").Swap
	swap.Privacy = "xmr"
	_, err = w.quote(swap)
	requireCode(t, err, "privacy_unavailable", "HOOKLINE_EXOLIX_API_KEY")
	assert.Empty(t, w.Traffic(), "it must not fall back to a public route")
}

func TestPayThroughMonero(t *testing.T) {
	w := start(t)
	swap := payments.Swap{FromChain: "base", FromToken: standin.BaseUSDC, ToChain: "solana", ToToken: standin.SolanaUSDC, AmountOut: "100", Privacy: "xmr"}
	q, err := w.Quote(t.Context(), payments.QuoteInput{Swap: swap, Recipient: solWallet, RefundTo: alice})
	require.NoError(t, err)
	require.Len(t, q.Routes, 1)
	route := q.Routes[0]
	assert.Equal(t, []string{"xmr", "at_least", "100", "102.999999"}, []string{route.Provider, route.Delivery, route.MinAmountOut, route.AmountOut})
	assert.Equal(t, 199, *route.CostBps)

	d := w.create(payments.CreateInput{Swap: swap, Provider: "xmr", Recipient: solWallet, RefundTo: alice, MaxAmountIn: route.MaxAmountIn})
	assert.Equal(t, "exolix: wait", w.status(d).ProviderStatus)
	between, xmr := w.Deposit(d.DepositAddress, d.AmountInRaw)
	halfway := w.status(d)
	assert.Equal(t, []string{"pending", "changenow: waiting"}, []string{halfway.Status, halfway.ProviderStatus})
	payTo, paid := w.Deposit(between, xmr)
	assert.Equal(t, []string{solWallet, route.AmountOutRaw}, []string{payTo, paid})
	assert.Equal(t, "success", w.status(d).Status)

	for _, e := range w.Traffic() {
		sent := fmt.Sprint(e.Query, e.Body)
		if e.Path != "/changenow/exchange" {
			assert.NotContains(t, sent, solWallet, e.Path)
		}
		if e.Path != "/exolix/transactions" {
			assert.NotContains(t, sent, alice, e.Path)
		}
	}

	for said, want := range map[string]string{"verifying": "pending", "failed": "failed", "refunded": "refunded", "new thing": "pending"} {
		w.reply("/changenow", 200, standin.Object{"status": said})
		got := w.status(d)
		assert.Equal(t, want, got.Status)
		assert.Contains(t, got.Detail, "ChangeNOW")
	}
}

func TestMoneroExactInputKeepsItsCushion(t *testing.T) {
	d := start(t).create(order("xmr"))
	assert.Equal(t, []string{"0.049005", "0.04753485"}, []string{d.AmountOut, d.MinAmountOut})
}

func TestMoneroRefuses(t *testing.T) {
	w := start(t)
	for words, c := range map[string]struct {
		swap payments.Swap
		code string
	}{
		"about $50":                  {payments.Swap{FromChain: "base", ToChain: "bitcoin", Amount: "0.01"}, "amount_too_low"},
		"at most 8 decimals":         {payments.Swap{FromChain: "base", ToChain: "bitcoin", Amount: "1.000000001"}, "no_route"},
		"ChangeNOW does not deliver": {payments.Swap{FromChain: "base", ToChain: "robinhood", Amount: "1"}, "no_route"},
	} {
		c.swap.Privacy = "xmr"
		_, err := w.quote(c.swap)
		requireCode(t, err, c.code, words)
	}

	w.reply("/exolix/currencies", 200, `{"data":[{"code":"USDC","networks":[{"network":"BASE","contract":null}]}]}`)
	_, err := w.Create(t.Context(), order("xmr"))
	requireCode(t, err, "no_route", "Exolix does not take") // a symbol alone proves nothing
}
