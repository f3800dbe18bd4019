package x402

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func body(version int, scheme, network, amount string) string {
	field := map[int]string{1: "maxAmountRequired", 2: "amount"}[version]
	return fmt.Sprintf(`{"x402Version":%d,"error":"???>>>","accepts":[{"scheme":%q,"network":%q,%q:%q,"asset":"A","payTo":"P"}]}`, version, scheme, network, field, amount)
}

func TestOptions(t *testing.T) {
	for _, c := range []struct{ scheme, network, amount, chain, problem string }{
		{"exact", "base", "1", "eip155:8453", ""},
		{"upto", "eip155:4663", "1", "eip155:4663", ""},
		{"exact", "solana", "1", "solana", ""},
		{"exact", solanaMainnet, "1", "solana", ""},
		{"exact", "base-sepolia", "1", "", "testnet"},
		{"exact", "solana-devnet", "1", "", "testnet"},
		{"exact", "eip155:046630", "1", "", "testnet"},
		{"exact", "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1", "1", "", "testnet"},
		{"exact", "solana:other", "1", "", "not a known mainnet"},
		{"exact", "eip155:99999999999999999999", "1", "", "not a known mainnet"},
		{"stream", "base", "1", "eip155:8453", "scheme"},
		{"exact", "base", "0", "eip155:8453", "positive"},
		{"exact", "base", "-1", "eip155:8453", "positive"},
		{"exact", "base", "$0.01", "eip155:8453", "positive"},
	} {
		demand, err := ParseBody([]byte("\ufeff" + body(2, c.scheme, c.network, c.amount)))
		require.NoError(t, err)
		assert.Equal(t, c.chain, demand.Options[0].Chain)
		if c.problem == "" {
			assert.NoError(t, demand.Options[0].Err)
		} else {
			assert.ErrorContains(t, demand.Options[0].Err, c.problem)
		}
	}
}

var refused = map[string]string{
	`{}`:                             "x402Version",
	`{"x402Version":3}`:              "x402Version",
	`{"x402Version":1,"accepts":[]}`: "between 1 and 1024",
	`{"x402Version":2,"accepts":[{}],"accepts":[{}]}`:                     "given twice",
	`{"x402Version":1,"accepts":[{}` + strings.Repeat(",{}", 1024) + `]}`: "between 1 and 1024",
}

func TestRefusals(t *testing.T) {
	for s, words := range refused {
		_, err := ParseBody([]byte(s))
		assert.ErrorContains(t, err, words)
	}
	_, err := ParseHeader("{not base64}")
	assert.ErrorContains(t, err, "not base64")
	_, err = ParseHeader(strings.Repeat("A", MaxLength+1))
	assert.ErrorContains(t, err, "longer than")
}

func TestAnOddOptionSpoilsOnlyItself(t *testing.T) {
	for _, odd := range []string{`{"amount":1}`, `{"amount":"1","amount":"9"}`, `{"asset":{}}`, `"exact"`, `null`, `[]`} {
		demand, err := ParseBody([]byte(strings.Replace(body(2, "exact", "base", "5"), "[", "["+odd+",", 1)))
		require.NoError(t, err, odd)
		assert.Error(t, demand.Options[0].Err, odd)
		assert.Equal(t, big.NewInt(5), demand.Options[1].Amount, odd)
	}
}

func TestRoundTrip(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		version := rapid.IntRange(1, 2).Draw(t, "version")
		amount, _ := new(big.Int).SetString(rapid.StringMatching(`[1-9][0-9]{0,70}`).Draw(t, "amount"), 10)
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		name := rapid.SampledFrom([]string{"", "PAYMENT-REQUIRED: "}).Draw(t, "name")

		got, err := ParseHeader(name + encoding.EncodeToString([]byte(body(version, "exact", "eip155:1", amount.String()))) + "\r\n")
		require.NoError(t, err)
		want := Option{Scheme: "exact", Network: "eip155:1", Chain: "eip155:1", Asset: "A", PayTo: "P", Amount: amount}
		require.Equal(t, Demand{version, []Option{want}}, got)
	})
}

func FuzzParse(f *testing.F) {
	f.Add(body(1, "exact", "base", "1000"))
	f.Add(base64.StdEncoding.EncodeToString([]byte(body(2, "upto", solanaMainnet, "1"))))
	f.Fuzz(func(t *testing.T, s string) {
		fromBody, _ := ParseBody([]byte(s))
		fromHeader, _ := ParseHeader(s)
		for _, o := range append(fromBody.Options, fromHeader.Options...) {
			if o.Err == nil {
				require.NotEmpty(t, o.Chain)
				require.Positive(t, o.Amount.Sign())
				require.LessOrEqual(t, o.Amount.BitLen(), 256)
			}
		}
	})
}
