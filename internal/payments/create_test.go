package payments_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func TestQuoteCreateDepositAndPoll(t *testing.T) {
	swaps := map[string]payments.CreateInput{
		"exact input":  {Swap: funding(), Recipient: bob, RefundTo: alice},
		"exact output": {Swap: payments.Swap{FromChain: "solana", ToChain: "robinhood", AmountOut: "0.25"}, Recipient: bob, RefundTo: solWallet},
		"from bitcoin": {Swap: payments.Swap{FromChain: "bitcoin", ToChain: "solana", ToToken: standin.SolanaUSDC, AmountRaw: "50000"}, Recipient: solWallet, RefundTo: btcWallet},
	}
	for name, in := range swaps {
		for keys, options := range map[string][]option{" with keys": nil, " without keys": {keyless}} {
			t.Run(name+keys, func(t *testing.T) {
				w := start(t, options...)
				q, err := w.quote(in.Swap)
				require.NoError(t, err)
				require.Len(t, q.Routes, 2)
				for _, route := range q.Routes {
					in.Provider, in.MinAmountOut, in.MaxAmountIn = route.Provider, route.MinAmountOut, route.MaxAmountIn
					d := w.create(in)
					assert.Equal(t, "pending", w.status(d).Status)

					code, err := w.ReadCode(t.Context(), payments.CodeInput{Text: d.DepositURI})
					require.NoError(t, err)
					assert.Equal(t, d.From.Address, code.Request.Token)
					payTo, paid := w.Deposit(*code.Request.Recipient, *code.Request.AmountRaw)
					assert.Equal(t, []string{in.Recipient, route.AmountOutRaw}, []string{payTo, paid})

					done := w.status(d)
					assert.Equal(t, "success", done.Status)
					assert.Equal(t, []string{"0xbb"}, done.PayoutTxs)
					assert.Zero(t, done.PollAfterSeconds)
				}
				orders := w.orders()
				require.Len(t, orders, 2)
				assert.Equal(t, true, orders[0].Body["strict"])
				assert.Equal(t, []any{in.RefundTo, in.RefundTo}, []any{orders[0].Body["refundTo"], orders[1].Body["refundTo"]})
			})
		}
	}
}

func TestNearShowsTheRefundDeadlineNotTheLossDeadline(t *testing.T) {
	d := start(t).create(order("near"))
	assert.WithinDuration(t, time.Now().Add(30*time.Minute), d.Deadline, 10*time.Minute)
	assert.Contains(t, d.SignedQuote, `"signature":"ed25519:`)
}

func TestAShortDepositIsRefunded(t *testing.T) {
	w := start(t)
	near, relay := w.create(order("near")), w.create(order("relay"))
	w.Deposit(near.DepositAddress, "60000000")
	w.Deposit(relay.DepositAddress, "60000000")
	short := w.status(near)
	assert.Equal(t, "pending", short.Status)
	assert.Contains(t, short.Detail, "60 of 100 arrived")

	w.Expire()
	assert.Equal(t, "60", w.status(near).AmountRefunded)
	assert.Equal(t, []string{"refunded", "refunded"}, []string{w.status(near).Status, w.status(relay).Status})
}

func TestOnlyAKnownStatusIsFinal(t *testing.T) {
	w := start(t)
	for name, states := range map[string]map[string]string{
		"relay": {"failure": "failed", "SUCCESS": "pending", "settled": "pending", "": "pending"},
		"near":  {"FAILED": "failed", "success": "pending", "SETTLED": "pending", "": "pending"},
		"xmr":   {"overdue": "failed", "deleted": "failed", "error": "failed", "finished": "pending", "": "pending"},
	} {
		w.Edit(nil)
		d := w.create(order(name))
		for said, want := range states {
			w.reply("/", 200, standin.Object{"status": said})
			got := w.status(d)
			assert.Equal(t, want, got.Status, "%s says %q", name, said)
			assert.NotEmpty(t, got.Detail)
		}
	}
	w.Edit(nil)
	for _, name := range []string{"relay", "near", "xmr"} {
		_, err := w.Status(t.Context(), payments.StatusInput{Provider: name, ID: "../currencies~x"})
		requireCode(t, err, "not_found", name)
	}
}

func TestAMemoReachesTheUserAndTheStatusCall(t *testing.T) {
	w := start(t)
	w.tamper("/near", "quote.depositMemo", "12 34")
	d := w.create(order("near"))
	assert.Equal(t, "12 34", *d.Memo)
	assert.Empty(t, d.DepositURI, "a code without the memo would lose the deposit")
	w.status(d)
	traffic := w.Traffic()
	assert.Equal(t, "12 34", traffic[len(traffic)-1].Query.Get("depositMemo"))
}

func TestPriceMoved(t *testing.T) {
	for _, name := range []string{"relay", "near", "xmr"} {
		w := start(t)
		w.SetPrice("ETH", 2200)
		in := order(name)
		_, err := w.Create(t.Context(), in)
		e := requireCode(t, err, "price_moved", "below the confirmed 0.047")
		assert.Empty(t, w.orders())
		in.MinAmountOut = e.Route.MinAmountOut
		w.create(in)

		in.Amount, in.MinAmountOut, in.AmountOut, in.MaxAmountIn = "", "", "0.05", "105"
		_, err = w.Create(t.Context(), in)
		requireCode(t, err, "price_moved", "above the confirmed 105")
	}
}

func TestAnOrderThatDiffersIsRefused(t *testing.T) {
	cases := []struct {
		provider, path, field string
		value                 any
		code, words           string
	}{
		{"relay", "/relay", "details.recipient", mallory, "provider_mismatch", "recipient"},
		{"relay", "/relay", "details.currencyOut.currency.chainId", 1, "provider_mismatch", "output asset"},
		{"relay", "/relay", "details.currencyOut.currency.address", mallory, "provider_mismatch", "output asset"},
		{"relay", "/relay", "details.currencyIn.currency.decimals", 18, "provider_mismatch", "input asset"},
		{"relay", "/relay", "details.currencyIn.amount", "100000001", "provider_mismatch", "amount"},
		{"relay", "/relay", "details.currencyOut.minimumAmount", "1", "price_moved", "below the confirmed"},
		{"relay", "/relay", "details.currencyOut.minimumAmount", "-1", "outcome_unknown", "usable amounts"},
		{"relay", "/relay", "steps.depositAddress.type", "open", "provider_mismatch", "kind of deposit address"},
		{"relay", "/relay", "steps.depositAddress.address", solWallet, "provider_mismatch", "deposit address"},
		{"relay", "/relay", "steps.depositAddress", "", "outcome_unknown", "no deposit address"},
		{"near", "/near", "quoteRequest.recipient", mallory, "provider_mismatch", "recipient"},
		{"near", "/near", "quoteRequest.recipientType", "INTENTS", "provider_mismatch", "recipient"},
		{"near", "/near", "quoteRequest.virtualChainRecipient", mallory, "provider_mismatch", "recipient"},
		{"near", "/near", "quoteRequest.refundTo", mallory, "provider_mismatch", "refund address"},
		{"near", "/near", "quoteRequest.originAsset", "x", "provider_mismatch", "input asset"},
		{"near", "/near", "quoteRequest.destinationAsset", "x", "provider_mismatch", "output asset"},
		{"near", "/near", "quoteRequest.dry", true, "provider_mismatch", "kind of quote"},
		{"near", "/near", "quoteRequest.deadline", "2020-01-01T00:00:00Z", "provider_mismatch", "deadline"},
		{"near", "/near", "quote.amountIn", "100000001", "provider_mismatch", "amount"},
		{"near", "/near", "quote.depositAddress", "0x000000000000000000000000000000000000dead", "provider_mismatch", "burn address"},
		{"near", "/near", "quote.depositMemo", "1\n2", "provider_mismatch", "memo"},
		{"xmr", "/changenow", "payoutAddress", mallory, "provider_mismatch", "recipient"},
		{"xmr", "/changenow", "toNetwork", "eth", "provider_mismatch", "output asset"},
		{"xmr", "/changenow", "fromAmount", 9, "provider_mismatch", "amount"},
		{"xmr", "/changenow", "payinAddress", bob, "provider_mismatch", "Monero address"},
		{"xmr", "/changenow", "payinExtraId", "7", "provider_mismatch", "Monero address"},
		{"xmr", "/exolix", "withdrawalAddress", "4abc", "provider_mismatch", "recipient"},
		{"xmr", "/exolix", "refundAddress", mallory, "provider_mismatch", "refund address"},
		{"xmr", "/exolix", "coinFrom.network", "ETH", "provider_mismatch", "input asset"},
		{"xmr", "/exolix", "amount", 101, "provider_mismatch", "amount"},
		{"xmr", "/exolix", "amountTo", 0.2, "price_moved", "below the confirmed"},
	}
	for _, c := range cases {
		t.Run(fmt.Sprint(c.path[1:], " ", c.field, " ", c.value), func(t *testing.T) {
			w := start(t)
			w.tamper(c.path, c.field, c.value)
			d, err := w.Create(t.Context(), order(c.provider))
			requireCode(t, err, c.code, c.words)
			assert.Zero(t, d)
		})
	}
}

func TestAnExactOutputMayNotFallShort(t *testing.T) {
	w := start(t)
	w.tamper("/relay", "details.currencyOut.minimumAmount", "49999999999999999")
	in := order("relay")
	in.Amount, in.AmountOut, in.MaxAmountIn = "", "0.05", "200"
	_, err := w.Create(t.Context(), in)
	requireCode(t, err, "provider_mismatch", "amount")
}

func TestNearSignature(t *testing.T) {
	for _, field := range []string{"depositAddress", "depositaddress"} { // the second is outside the signature, and is decoded last
		w := start(t)
		w.Edit(func(e *standin.Exchange) {
			if e.Opens() {
				standin.Set(e.Reply, "quote."+field, mallory)
			}
		})
		_, err := w.Create(t.Context(), order("near"))
		requireCode(t, err, "provider_mismatch", "signature")
	}

	unknownSigner := start(t, func(_ *testing.T, c *payments.Config) { c.NearSigningKey = "" })
	_, err := unknownSigner.Create(t.Context(), order("near"))
	requireCode(t, err, "provider_mismatch", "signature")
	assert.Empty(t, unknownSigner.orders(), "another URL does not weaken the check")
}

func TestCreateRefusesBadInputBeforeAnyOrder(t *testing.T) {
	w := start(t)
	cases := []struct {
		change      func(*payments.CreateInput)
		code, words string
	}{
		{func(in *payments.CreateInput) { in.Provider = "other" }, "invalid_request", "relay, near or xmr"},
		{func(in *payments.CreateInput) { in.Privacy = "xmr" }, "invalid_request", "does not go with privacy"},
		{func(in *payments.CreateInput) { in.RefundTo = "" }, "invalid_request", "required"},
		{func(in *payments.CreateInput) { in.Recipient = " " }, "invalid_address", "recipient"},
		{func(in *payments.CreateInput) { in.Recipient = "0x000000000000000000000000000000000000dead" }, "invalid_address", "placeholder"},
		{func(in *payments.CreateInput) { in.RefundTo = "0x" + strings.Repeat("0", 40) }, "invalid_address", "placeholder"},
		{func(in *payments.CreateInput) { in.MinAmountOut, in.MaxAmountIn = "", "100" }, "invalid_request", "minAmountOut"},
		{func(in *payments.CreateInput) { in.FromToken, in.RefundTo = "", standin.BaseUSDC }, "invalid_address", `the token "USDC"`},
		{func(in *payments.CreateInput) { in.ToChain, in.Recipient = "robinhood", standin.RobinhoodUSDG }, "invalid_address", `the token "USDG"`},
		{func(in *payments.CreateInput) { in.MinAmountOut = "0" }, "invalid_request", "more than zero"},
		{func(in *payments.CreateInput) { in.Amount, in.AmountOut = "", "1" }, "invalid_request", "maxAmountIn"},
	}
	for _, c := range cases {
		in := order("relay")
		c.change(&in)
		_, err := w.Create(t.Context(), in)
		requireCode(t, err, c.code, c.words)
	}
	assert.Empty(t, w.orders())
}
