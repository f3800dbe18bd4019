package payments_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func (w world) read(code string) payments.Invoice {
	w.t.Helper()
	invoice, err := w.ReadCode(w.t.Context(), payments.CodeInput{Text: code})
	require.NoError(w.t, err)
	return invoice
}

func TestALinkHoldsItsWholeRequest(t *testing.T) {
	links := map[string]payments.LinkInput{
		"ethereum:" + standin.BaseUSDC + "@8453/transfer?address=" + bob + "&uint256=12500000": {Chain: "Base", Token: strings.ToLower(standin.BaseUSDC), Amount: "12.50", Recipient: strings.ToLower(bob), Label: "Tea & cake #2 + 5%"},
		"ethereum:" + bob + "@7777777?value=7":                                                 {Chain: "zora", AmountRaw: "7", Recipient: bob},
		"solana:" + solWallet + "?amount=0.5&spl-token=" + standin.SolanaUSDC:                  {Chain: "solana", Token: standin.SolanaUSDC, Amount: ".5", Recipient: solWallet},
		"bitcoin:" + btcWallet + "?amount=0.001&label=a%20b":                                   {Chain: "bitcoin", Amount: "0.001", Recipient: btcWallet, Label: "a b"},
		"ton://transfer/" + tonWallet + "?amount=2000000000":                                   {Chain: "ton", Amount: "2", Recipient: tonWallet},
	}
	maker, reader := start(t), start(t)
	for uri, in := range links {
		made, err := maker.CreateLink(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, uri, *made.DirectURI)
		assert.True(t, made.AnyCoin)
		assert.Empty(t, made.Warnings)
		assert.Equal(t, in.Label, made.Request.Label)
		assert.True(t, strings.HasPrefix(*made.URL, "https://pay.example/pay?"))
		assert.Equal(t, made, reader.read(*made.URL))
		assert.Equal(t, made.QuoteBody, reader.read(uri).QuoteBody)

		body := made.QuoteBody
		_, err = reader.Quote(t.Context(), payments.QuoteInput{Recipient: body.Recipient, Swap: payments.Swap{
			FromChain: "arbitrum", ToChain: body.ToChain, ToToken: body.ToToken, AmountOut: body.AmountOut,
		}})
		assert.Equal(t, in.AmountRaw == "", err == nil, "only 7 wei is too little: %v", err)
	}
}

func TestALinkForACoinThatNoProviderDelivers(t *testing.T) {
	w := start(t, func(_ *testing.T, c *payments.Config) { c.PublicURL = "" })
	made, err := w.CreateLink(t.Context(), payments.LinkInput{Chain: "base", Token: mallory, Amount: "5", Recipient: bob})
	require.NoError(t, err)
	assert.False(t, made.AnyCoin)
	assert.Nil(t, made.Request.AmountRaw, "its decimals must not be guessed")
	assert.Nil(t, made.DirectURI, "a code must not lose the amount")
	assert.Contains(t, fmt.Sprint(made.Warnings), "HOOKLINE_PUBLIC_URL")

	down := start(t)
	down.reply("/", 400, "")
	made, err = down.CreateLink(t.Context(), payments.LinkInput{Chain: "robinhood", Amount: "1", Recipient: bob})
	require.NoError(t, err)
	assert.False(t, made.AnyCoin)
	assert.Equal(t, "ethereum:"+bob+"@4663?value=1000000000000000000", *made.DirectURI)
}

func TestCreateLinkRefuses(t *testing.T) {
	w := start(t)
	for words, in := range map[string]payments.LinkInput{
		"exactly one":     {Chain: "base", Recipient: bob},
		"more than zero":  {Chain: "base", Amount: "0", Recipient: bob},
		"6 decimals":      {Chain: "base", Token: standin.BaseUSDC, Amount: "0.0000001", Recipient: bob},
		"checksum":        {Chain: "base", Amount: "1", Recipient: strings.Replace(bob, "fB", "fb", 1)},
		"address on base": {Chain: "base", Amount: "1", Recipient: solWallet},
		"list_chains":     {Chain: "", Amount: "1", Recipient: bob},
		"testnet":         {Chain: "46630", Amount: "1", Recipient: bob},
		"search_tokens":   {Chain: "base", Token: "USDC", Amount: "1", Recipient: bob},
	} {
		_, err := w.CreateLink(t.Context(), in)
		assert.ErrorContains(t, err, words)
	}
}

func TestReadingLeavesNullWhatACodeDoesNotSay(t *testing.T) {
	w := start(t)
	bare := w.read(bob)
	assert.Equal(t, payments.Request{Recipient: new(bob)}, bare.Request)
	assert.Nil(t, bare.URL)

	noChain := w.read("ethereum:" + bob + "?value=2.014e18")
	assert.Equal(t, payments.Request{Recipient: new(bob), AmountRaw: new("2014000000000000000")}, noChain.Request)
	assert.Empty(t, w.Traffic())

	named := w.read("ethereum:shop.eth@8453?value=1e18")
	assert.Nil(t, named.Request.Recipient)
	assert.Nil(t, named.DirectURI)
	assert.Equal(t, "1", *named.Request.Amount)

	mistyped := w.read("ethereum:" + strings.Replace(bob, "fB", "fb", 1) + "@8453")
	assert.Nil(t, mistyped.URL)
	assert.Contains(t, mistyped.Warnings[0], "checksum")

	testnet := w.read("ethereum:" + bob + "@84532?value=1")
	assert.Nil(t, testnet.QuoteBody)
	assert.Contains(t, testnet.Warnings[0], "testnet")
}

func TestAnAmountWithoutItsCoinIsNotQuoted(t *testing.T) {
	const shop = "TLa2f6VPqDgRE67v1736s7bJ8Ray5wYjU7"
	invoice := start(t).read(shop + "?amount=12.5")
	assert.Equal(t, payments.Request{Chain: new("tron"), ChainName: "Tron", Recipient: new(shop), Amount: new("12.5")}, invoice.Request)
	assert.Equal(t, &payments.QuoteBody{ToChain: "tron", Recipient: shop}, invoice.QuoteBody)
	assert.Nil(t, invoice.URL)
}

func TestABareAddressNamesNoCoinWhereThereAreTokens(t *testing.T) {
	w := start(t)
	for _, wallet := range []string{"TLa2f6VPqDgRE67v1736s7bJ8Ray5wYjU7", solWallet, tonWallet} {
		invoice := w.read(wallet)
		assert.Empty(t, invoice.Request.Symbol, wallet)
		assert.Nil(t, invoice.URL, wallet)
		assert.Equal(t, wallet, invoice.QuoteBody.Recipient)
	}
	assert.Equal(t, "BTC", w.read(btcWallet).Request.Symbol)
}

func TestWhatASwapCannotCarry(t *testing.T) {
	w := start(t)
	for _, uri := range []string{"ton://transfer/" + tonWallet + "?amount=5&text=order%2042", "solana:" + solWallet + "?amount=1&memo=order%2042"} {
		invoice := w.read(uri)
		assert.Nil(t, invoice.QuoteBody)
		assert.False(t, invoice.AnyCoin)
		assert.Equal(t, uri, *w.read(*invoice.URL).DirectURI, "the link keeps the memo")
	}
	referenced := w.read("solana:" + solWallet + "?amount=1&reference=" + standin.SolanaUSDC)
	assert.Nil(t, referenced.QuoteBody)
	assert.Contains(t, referenced.Warnings[0], "reference")

	for code, words := range map[string]string{
		"ton://transfer/" + tonWallet + "?exp=1000":                                 "expired",
		"solana:" + solWallet + "?amount=0.0000001&spl-token=" + standin.SolanaUSDC: "6 decimals",
		"https://pay.example/pay?chain=base&memo=1&recipient=" + bob:                "cannot carry",
		"ethereum:" + bob + "@8453?value=1e18&amount=0.5":                           "two amounts",
		w.URL + "/relay/chains":                                                     "not fetched",
	} {
		_, err := w.ReadCode(t.Context(), payments.CodeInput{Text: code})
		requireCode(t, err, "invalid_request", words)
	}
}

func TestAMemoThatCannotBeShownExactlyIsFlagged(t *testing.T) {
	w := start(t)
	for memo, altered := range map[string]bool{"12%2034": false, "12%20%2034": true, "12%0A34": true, "%2012": true} {
		invoice, err := w.ReadCode(t.Context(), payments.CodeInput{Text: "ton://transfer/" + tonWallet + "?text=" + memo})
		require.NoError(t, err)
		assert.Contains(t, *invoice.DirectURI, "text="+memo)
		assert.Equal(t, altered, slices.ContainsFunc(invoice.Warnings, func(s string) bool { return strings.Contains(s, "cannot be shown exactly") }), memo)
	}
}
