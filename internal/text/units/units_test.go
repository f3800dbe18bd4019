package units_test

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/text/units"
)

func TestParse(t *testing.T) {
	for input, want := range map[string]string{
		"1": "1000000", "1.5": "1500000", ".000001": "1", "2.": "2000000", "0": "0", "1.0000000": "1000000", "007": "7000000",
	} {
		got, err := units.Parse(input, 6)
		require.NoError(t, err, input)
		assert.Equal(t, want, got.String(), input)
	}
	for input, want := range map[string]string{
		"": "plain decimal", ".": "plain decimal", "-1": "plain decimal", "1e3": "plain decimal", "1,5": "plain decimal", "0x10": "plain decimal",
		"0.0000001": "6 decimals", strings.Repeat("9", 75): "too large", strings.Repeat("9", 400): "longer than",
	} {
		_, err := units.Parse(input, 6)
		assert.ErrorContains(t, err, want, input)
	}
}

func TestFormat(t *testing.T) {
	assert.Equal(t, "0.000001", units.Format(big.NewInt(1), 6))
	assert.Equal(t, "-1.5", units.Format(big.NewInt(-1500000), 6))
	assert.Equal(t, "100", units.Format(big.NewInt(100), 0))
	assert.Equal(t, "0", units.Format(new(big.Int), 18))
	assert.InDelta(t, 1.5, units.Float(big.NewInt(1500000), 6), 0)
}

func FuzzParse(f *testing.F) {
	f.Add("1.50", uint8(6))
	f.Add(".1", uint8(255))
	f.Fuzz(func(t *testing.T, s string, decimals uint8) {
		if v, err := units.Parse(s, decimals); err == nil {
			again, err := units.Parse(units.Format(v, decimals), decimals)
			require.NoError(t, err)
			require.Zero(t, v.Cmp(again))
		}
	})
}

func TestParseDuration(t *testing.T) {
	for input, want := range map[string]time.Duration{"30d": 720 * time.Hour, "1.5D": 36 * time.Hour, "90m": 90 * time.Minute, "0": 0} {
		got, err := units.ParseDuration(input)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, input := range []string{"", "30", "-1h", "d", "999999d", "a week"} {
		_, err := units.ParseDuration(input)
		assert.ErrorContains(t, err, "such as 30d")
	}
}
