package lookalike_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/token/lookalike"
)

func TestKey(t *testing.T) {
	for genuine, fakes := range map[string][]string{
		"USDG":          {"usdg", "U5DG", "U$DG", "$USDG", "USDG.", "U\u0405D\u050c", "ＵＳＤＧ", "𝐔𝐒𝐃𝐆", "US\u200bDG", "US\ufffdDG", "ÚSDG", " U S D G"},
		"ETH":           {"\u0415\u0422\u041d", "\u0395\u03a4\u0397", "\u0435th"},
		"AAPL":          {"AAPI", "AAP1", "aapl", "\u0410\u0410\u0420L"},
		"COIN":          {"C0IN", "coin", "COlN"},
		"AMZN":          {"amzn", "arnzn"},
		"Global Dollar": {"GLOBAL  DOLLAR", "G1obal-Dollar"},
	} {
		for _, fake := range fakes {
			assert.Equal(t, lookalike.Key(genuine), lookalike.Key(fake), "%+q", fake)
		}
	}
	for _, other := range []string{"USDC", "USD", "USDG2", "sUSDG", "美元"} {
		assert.NotEqual(t, lookalike.Key("USDG"), lookalike.Key(other))
	}
	assert.Empty(t, lookalike.Key("🚀 ..."))
}
