package paycode

import (
	"flag"
	"fmt"
	"maps"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btcsuite/btcd/btcutil/base58"
	"github.com/btcsuite/btcd/btcutil/bech32"
	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/text/units"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

func bytesOf(t *rapid.T, n int) []byte { return rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "bytes") }

func words(t *rapid.T) string {
	return rapid.OneOf(rapid.StringN(0, 30, -1), rapid.StringMatching(`[ +&=?#%/:a]{0,12}`)).Draw(t, "words")
}

// positive returns a number of up to size bytes.
func positive(t *rapid.T, size int) *big.Int {
	v := new(big.Int).SetBytes(bytesOf(t, rapid.IntRange(0, size).Draw(t, "size")))
	return v.SetBit(v, 0, 1)
}

func maybe(t *rapid.T, s string) string { return rapid.SampledFrom([]string{"", s}).Draw(t, "maybe") }

var generators = map[string]func(*rapid.T) Code{
	"base": func(t *rapid.T) Code {
		account := func() string { return common.BytesToAddress(bytesOf(t, 20)).Hex() }
		return Code{Chain: "eip155:8453", Recipient: account(), Token: maybe(t, account()), AmountRaw: positive(t, 32)}
	},
	"bitcoin": func(t *rapid.T) Code {
		program, _ := bech32.ConvertBits(bytesOf(t, 32), 8, 5, true)
		taproot, _ := bech32.EncodeM("bc", append([]byte{1}, program...))
		recipient := rapid.SampledFrom([]string{taproot, base58.CheckEncode(bytesOf(t, 20), 5)}).Draw(t, "recipient")
		return Code{Chain: "bitcoin", Recipient: recipient, Amount: maybe(t, units.Format(positive(t, 6), 8)), Label: words(t), Message: words(t)}
	},
	"solana": func(t *rapid.T) Code {
		account := func() string { return base58.Encode(bytesOf(t, 32)) }
		c := Code{
			Chain: "solana", Recipient: account(), Token: maybe(t, account()), Amount: maybe(t, units.Format(positive(t, 8), 9)),
			Label: words(t), Message: words(t), Memo: words(t),
		}
		for range rapid.IntRange(0, 3).Draw(t, "references") {
			c.References = append(c.References, account())
		}
		return c
	},
	"ton": func(t *rapid.T) Code {
		account := func() string {
			s, _ := address.TON.Check(fmt.Sprintf("0:%x", bytesOf(t, 32)))
			return s
		}
		expires := time.Unix(rapid.Int64Range(0, 1<<35).Draw(t, "expires"), 0).UTC()
		return Code{Chain: "ton", Recipient: account(), Token: maybe(t, account()), AmountRaw: positive(t, 15), Memo: words(t), Expires: expires}
	},
}

func TestRoundTrip(t *testing.T) {
	for key, generate := range generators {
		n, _ := network.Named(key)
		t.Run(key, rapid.MakeCheck(func(t *rapid.T) {
			code := generate(t)
			got, err := Parse(code.URI(n))
			require.NoError(t, err)
			require.Equal(t, code, got)

			got, err = Parse(code.Link("https://pay.example/"))
			require.NoError(t, err)
			code.IsLink = true
			require.Equal(t, code, got)
		}))
	}
}

func TestScientificNotationIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, exponent := positive(t, 32), rapid.Uint8Range(0, 90).Draw(t, "exponent")
		got, err := Parse(fmt.Sprintf("ethereum:%s@1?value=%se%d", payee, units.Format(want, exponent), exponent))
		require.NoError(t, err)
		require.Equal(t, want, got.AmountRaw)
	})
}

// fuzz requires that whatever is read after a prefix can be written and read again unchanged.
func fuzz(f *testing.F, prefix string) {
	for _, s := range slices.Concat(slices.Collect(maps.Keys(readable)), slices.Collect(maps.Keys(doubtful)), slices.Collect(maps.Keys(refused))) {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			f.Add(rest)
		}
	}
	f.Fuzz(func(t *testing.T, rest string) {
		code, err := Parse(prefix + rest)
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
			return
		}
		n, known := network.Named(code.Chain)
		written := code.URI(n)
		if code.IsLink {
			written = code.Link("https://pay.example")
		} else if !known || code.Recipient == "" || written == "" || code.Amount != "" && code.AmountRaw != nil {
			return
		}
		if len(written) > MaxLength { // escapes made it longer
			return
		}
		again, err := Parse(written)
		require.NoError(t, err)
		essence := func(c Code) []any {
			on, _ := network.Named(c.Chain)
			return []any{on.Key, c.Token, c.Recipient, c.Amount, c.rawText(), c.Memo, c.References, c.Expires}
		}
		require.Equal(t, essence(code), essence(again))
	})
}

func FuzzEthereum(f *testing.F) { fuzz(f, "ethereum:") }
func FuzzBitcoin(f *testing.F)  { fuzz(f, "bitcoin:") }
func FuzzSolana(f *testing.F)   { fuzz(f, "solana:") }
func FuzzTON(f *testing.F)      { fuzz(f, "ton:") }
func FuzzLink(f *testing.F)     { fuzz(f, "https://a.example/") }
func FuzzAnyText(f *testing.F)  { fuzz(f, "") }
