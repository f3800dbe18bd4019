package payments_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/payments/standin"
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
