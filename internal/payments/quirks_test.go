package payments_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func fromBitcoin(name string) payments.CreateInput {
	return payments.CreateInput{
		Swap:     payments.Swap{FromChain: "bitcoin", ToChain: "base", Amount: "0.01"},
		Provider: name, Recipient: bob, RefundTo: btcWallet, MinAmountOut: "0.39",
	}
}

func TestNearHasTwoIDsForBitcoin(t *testing.T) {
	toBitcoin := payments.CreateInput{
		Swap:     payments.Swap{FromChain: "base", ToChain: "bitcoin", Amount: "1"},
		Provider: "near", Recipient: btcWallet, RefundTo: bob, MinAmountOut: "0.02",
	}
	for field, in := range map[string]payments.CreateInput{"originAsset": fromBitcoin("near"), "destinationAsset": toBitcoin} {
		w := start(t)
		assert.Contains(t, w.create(in).SignedQuote, "1cs_v1:btc:native:coin")

		w.Edit(func(e *standin.Exchange) { standin.Set(e.Reply, "quoteRequest."+field, "nep141:btc.omft.near") }) // after signing
		assert.NotEmpty(t, w.create(in).DepositAddress, "one id is echoed and the other signed")

		w.tamper("/near", "quoteRequest."+field, "nep141:nbtc.bridge.near")
		_, err := w.Create(t.Context(), in)
		requireCode(t, err, "provider_mismatch", "asset")
	}
}

func TestNearLeavesAnUnfundedOrderOpen(t *testing.T) {
	w := start(t)
	d := w.create(order("near"))
	assert.Equal(t, "pending", w.status(d).Status)
	w.Expire()
	lapsed := w.status(d)
	assert.Equal(t, []string{"failed", "PENDING_DEPOSIT"}, []string{lapsed.Status, lapsed.ProviderStatus})
	assert.Zero(t, lapsed.PollAfterSeconds)

	w.Edit(func(e *standin.Exchange) { standin.Set(e.Reply, "swapDetails.depositedAmount", "100000000") })
	assert.Equal(t, "pending", w.status(d).Status, "money has arrived")
	w.Edit(func(e *standin.Exchange) { standin.Set(e.Reply, "status", "INCOMPLETE_DEPOSIT") })
	assert.Contains(t, w.status(d).Detail, "send nothing more")
}

func TestRelayTakesBitcoinWithAFreshRefundAddress(t *testing.T) {
	w := start(t)
	w.create(fromBitcoin("relay"))
	sent := w.orders()[0].Body
	assert.Equal(t, []any{btcWallet, bob}, []any{sent["refundTo"], sent["recipient"]})
}

func TestARefundThatRelayCouldNotSendIsNoRefund(t *testing.T) {
	w := start(t)
	d := w.create(order("relay"))
	for reason, want := range map[string]string{"MANUAL_REFUND_REQUIRED": "failed", "N/A": "refunded", "": "refunded"} {
		w.reply("/relay/intents", 200, standin.Object{"status": "refund", "failReason": "SLIPPAGE", "refundFailReason": reason})
		s := w.status(d)
		assert.Equal(t, want, s.Status)
		assert.Contains(t, s.Detail, "SLIPPAGE")
		assert.NotContains(t, s.Detail, "N/A")
	}
}

func TestChangeNOWHasTwoNamesForAvalanche(t *testing.T) {
	for _, name := range []string{"avaxc", "cchain"} {
		w := start(t)
		w.Edit(func(e *standin.Exchange) {
			switch e.Path {
			case "/near/v0/tokens":
				e.Reply = []standin.Object{{"assetId": "x", "blockchain": "avax", "symbol": "AVAX", "decimals": 18}}
			case "/changenow/exchange/currencies":
				e.Reply = []standin.Object{{"ticker": "avax", "network": "xchain", "buy": true}, {"ticker": "avax", "network": name, "buy": true}}
			case "/changenow/exchange/estimated-amount":
				assert.Equal(t, name, e.Query.Get("toNetwork"))
				e.Status, e.Reply = 200, standin.Object{"toAmount": 5}
			}
		})
		q, err := w.quote(payments.Swap{FromChain: "base", ToChain: "avalanche", Amount: "1", Privacy: "xmr"})
		require.NoError(t, err)
		assert.Equal(t, "5", q.Routes[0].AmountOut)
	}
}

func TestExolixMayListTONAsGRAM(t *testing.T) {
	w := start(t)
	w.Edit(func(e *standin.Exchange) {
		switch {
		case e.Path == "/exolix/currencies" && e.Query.Get("search") == "GRAM":
			e.Reply = standin.Object{"data": []standin.Object{{"code": "GRAM", "networks": []standin.Object{{"network": "TON"}}}}}
		case e.Path == "/exolix/rate":
			assert.Equal(t, "GRAM", e.Query.Get("coinFrom"))
			e.Status, e.Reply = 200, standin.Object{"fromAmount": 100, "toAmount": 1}
		}
	})
	q, err := w.quote(payments.Swap{FromChain: "ton", ToChain: "base", Amount: "100", Privacy: "xmr"})
	require.NoError(t, err)
	assert.Equal(t, "100", q.Routes[0].AmountIn)
}

func TestAnOddItemDoesNotSpoilAList(t *testing.T) {
	w := start(t)
	const odd = `[{"id":"1","decimals":"6","code":7,"network":7,"hash":7},7,null,`
	opening := regexp.MustCompile(`\[([{"])`)
	w.Edit(func(e *standin.Exchange) {
		if raw, _ := json.Marshal(e.Reply); !strings.Contains(e.Path, "/quote") {
			e.Reply = opening.ReplaceAllString(string(raw), odd+"$1")
		}
	})
	for _, name := range []string{"relay", "near", "xmr"} {
		d := w.create(order(name))
		if w.Deposit(d.DepositAddress, "100000000"); name != "xmr" {
			assert.Equal(t, []string{"0xbb"}, w.status(d).PayoutTxs)
		}
	}
	found, err := w.SearchTokens(t.Context(), payments.TokensInput{Chain: "robinhood", Query: "AAPL"})
	require.NoError(t, err)
	assert.Len(t, found.Tokens, 1)
}
