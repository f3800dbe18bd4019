package payments_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

// FuzzReplies replaces a piece of text in every reply. Whatever the providers then
// say, an order is either refused with a code or meets the confirmed terms.
func FuzzReplies(f *testing.F) {
	for _, seed := range [][2]string{
		{`"amount"`, `"x"`}, {`:"1`, `:"0`}, {`:"`, `:"-`}, {`"decimals":`, `"decimals":9`}, {`"toAmount":`, `"toAmount":0,"x":`},
		{`"amountTo":0`, `"amountTo":1e99,"x":0`}, {`"price":`, `"price":1e308,"x":`}, {`"id"`, `"id":null,"x"`}, {`"0x`, `"`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, old, replacement string) {
		w := start(t)
		w.Edit(func(e *standin.Exchange) {
			raw, _ := json.Marshal(e.Reply)
			e.Reply = strings.Replace(string(raw), old, replacement, 100)
		})
		for _, name := range []string{"relay", "near", "xmr"} {
			d, err := w.Create(t.Context(), order(name))
			if err != nil {
				require.ErrorAs(t, err, new(*payments.Error))
				continue
			}
			require.Equal(t, "100", d.AmountIn)
			require.Regexp(t, `^0x[0-9a-fA-F]{40}$`, d.DepositAddress)
			_, err = json.Marshal(d)
			require.NoError(t, err)
		}
	})
}

func TestRelayMayLeaveOutWhatItsTypesMakeOptional(t *testing.T) {
	exactOutput := order("relay")
	exactOutput.Amount, exactOutput.AmountOut, exactOutput.MaxAmountIn = "", "0.05", "200"
	for _, in := range []payments.CreateInput{order("relay"), exactOutput} {
		w := start(t)
		whole := w.create(in)
		w.Edit(func(e *standin.Exchange) {
			if !strings.HasPrefix(e.Path, "/relay/quote") {
				return
			}
			for _, field := range []string{"fees", "details.recipient", "details.timeEstimate", "details.currencyOut.minimumAmount", "details.currencyOut.amountUsd"} {
				standin.Set(e.Reply, field, nil)
			}
			if e.Opens() {
				standin.Set(e.Reply, "steps.depositAddress.type", nil)
			}
		})
		bare := w.create(in)
		require.Equal(t, whole.MinAmountOut, bare.MinAmountOut)
		require.Empty(t, whole.Notes)
		require.Contains(t, strings.Join(bare.Notes, " "), "does not repeat the recipient")
	}
}

func TestNearMayGiveAStatusInBaseUnits(t *testing.T) {
	w := start(t)
	d := w.create(order("near"))
	says := func(status string, details standin.Object) payments.Status {
		w.Edit(func(e *standin.Exchange) {
			standin.Set(e.Reply, "status", status)
			standin.Set(e.Reply, "swapDetails", details)
		})
		return w.status(d)
	}
	require.Contains(t, says("INCOMPLETE_DEPOSIT", standin.Object{"depositedAmount": "60500000"}).Detail, "60.5 of 100 arrived")
	require.Equal(t, "60.5", says("REFUNDED", standin.Object{"refundedAmount": "60500000", "amountOut": nil}).AmountRefunded)
	require.Equal(t, "0.05", says("SUCCESS", standin.Object{"amountOut": "50000000000000000"}).AmountOut)
}

func TestOnlyTheRealCoinIsSentAsNativeThroughRelay(t *testing.T) {
	w := start(t)
	chain := func(id int, name, coin string) standin.Object {
		gas := standin.Object{"address": coin, "symbol": "GAS", "decimals": 6}
		return standin.Object{"id": id, "name": name, "vmType": "evm", "currency": gas, "solverCurrencies": []standin.Object{gas}}
	}
	w.reply("/relay/chains", 200, standin.Object{"chains": []standin.Object{
		chain(777, "tokengas", mallory), chain(534352, "scroll", "0x"+strings.Repeat("0", 40)),
	}})
	found, err := w.SearchTokens(t.Context(), payments.TokensInput{Chain: "tokengas"})
	require.NoError(t, err)
	require.Len(t, found.Tokens, 1)
	require.Equal(t, new(mallory), found.Tokens[0].Address, "gas that is paid in a token is sent by transfer")

	found, err = w.SearchTokens(t.Context(), payments.TokensInput{Chain: "scroll"})
	require.NoError(t, err)
	require.Empty(t, found.Tokens, "ether has 18 decimals, whatever a list says")
}

func TestRelaysFeeIsShownOnceWithOrWithoutItsParts(t *testing.T) {
	w := start(t, keyless)
	itemised := w.create(order("relay")).Fees
	w.tamper("/relay", "fees.relayerService", nil)
	summed := w.create(order("relay")).Fees
	require.Len(t, itemised, 1)
	require.Len(t, summed, 1)
	require.Equal(t, "0.1", summed[0].Amount)
}
