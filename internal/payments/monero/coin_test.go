package monero

import (
	"encoding/json"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var ether = coin{decimals: 18}

func TestNumbersNeverPassThroughAFloat(t *testing.T) {
	for n, want := range map[json.Number]string{
		"1234567.123456789012345678": "1234567123456789012345678",
		"1e-7":                       "100000000000",
		"0.0000000000000000019":      "1",
		"-1":                         "0",
		"1e999999999":                "0",
		"":                           "0",
	} {
		assert.Equal(t, want, ether.read(n).String(), n)
	}
}

func TestRoundUp(t *testing.T) {
	assert.EqualValues(t, 20_000_000_000, ether.roundUp(big.NewInt(10_000_000_001)).Int64())
	assert.EqualValues(t, 10_000_000_000, ether.roundUp(big.NewInt(10_000_000_000)).Int64())
	assert.EqualValues(t, 7, coin{decimals: 6}.roundUp(big.NewInt(7)).Int64())
}

func FuzzRead(f *testing.F) {
	f.Add("2.5e-3")
	f.Fuzz(func(t *testing.T, s string) {
		require.GreaterOrEqual(t, ether.read(json.Number(s)).Sign(), 0)
	})
}
