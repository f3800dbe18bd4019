package address

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// valid has addresses from EIP-55, BIP173 and BIP350, and well-known public ones.
var valid = map[Format][]string{
	EVM:    {"0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"},
	Solana: {"EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"},
	Bitcoin: {
		"1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", "3J98t1WpEZ73CNmQviecrnyiWrnqRhWNLy", "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4",
		"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0",
	},
	Litecoin: {"LVg2kJoFNg45Nbpy53h7Fe1wKyeXVRhMH9", "ltc1qw508d6qejxtdg4y5r3zarvary0c5xw7kgmn4n9"},
	Dogecoin: {"DH5yaieqoZN36fDVciNyRueRGvGLR3mr7L"},
	Tron:     {"TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t"},
	TON:      {"EQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_sDs"},
	Monero: {
		"44AFFq5kSiGBoZ4NMDwYtN18obc8AemS33DBLWs3H7otXft3XjrpDtQGv7SqSsaBYBb98uNbr2VBBEt7f2wfn3RVGQBEP3A",
		"888tNkZrPN6JsEgekjMnABU4TBzc2Dt29EPAvkRxbANsAnjyPbb3iQ1YBRk1UXcdRsiKc9dhwMVgN5S9cQUiyoogDavup3H",
	},
}

func TestAnAddressFitsOnlyItsOwnFormat(t *testing.T) {
	for format, list := range valid {
		for _, s := range append(list, sinks[format]...) {
			for other := range checks {
				usual, err := other.Check(" " + s + "\n")
				if assert.Equal(t, other == format, err == nil, "%s as %s: %v", s, other, err) && err == nil {
					assert.Equal(t, s, usual)
				}
			}
		}
		assert.Equal(t, format != Monero, format.IsSink(format.Placeholder()), format)
	}
}

func TestAnyMistypedCharacterIsCaught(t *testing.T) {
	for format, list := range valid {
		if format == Solana { // it has no checksum
			continue
		}
		for _, s := range list {
			for i := range s {
				typo := s[:i] + map[bool]string{true: "7", false: "2"}[s[i] == '2'] + s[i+1:]
				_, err := format.Check(typo)
				assert.Error(t, err, typo)
			}
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	for _, c := range []struct {
		format       Format
		given, usual string
	}{
		{EVM, strings.ToLower(valid[EVM][0]), valid[EVM][0]},
		{EVM, strings.ToUpper(valid[EVM][0]), valid[EVM][0]},
		{Bitcoin, strings.ToUpper(valid[Bitcoin][2]), valid[Bitcoin][2]},
		{TON, strings.ReplaceAll(valid[TON][0], "_", "/"), valid[TON][0]},
		{TON, "0:b113a994b5024a16719f69139328eb759596c38a25f59028b146fecdc3621dfe", "UQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_p0p"},
	} {
		usual, err := c.format.Check(c.given)
		require.NoError(t, err)
		assert.Equal(t, c.usual, usual)
		assert.True(t, c.format.Same(c.given, c.usual))
	}
	assert.True(t, TON.Same(valid[TON][0], "UQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_p0p"))
	assert.False(t, Solana.Same(valid[Solana][0], strings.ToLower(valid[Solana][0])))
	assert.False(t, Bitcoin.Same("", valid[Bitcoin][0]))
}

func TestAddressesThatWouldLoseMoney(t *testing.T) {
	for why, s := range map[string]string{
		"testnet segwit":           "tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx",
		"testnet base58":           "mipcBbFg9gMiCh81Kj8tqqdgoZub1ZJRfn",
		"future witness version":   "bc1zw508d6qejxtdg4y5r3zarvaryvaxxpcs",
		"taproot with bech32":      "bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqh2y7hd",
		"segwit with bech32m":      "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kemeawh",
		"TON testnet":              "kQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_ntm",
		"no 0x":                    valid[EVM][0][2:],
		"a Solana address, halved": valid[Solana][0][:30],
		"far too long":             strings.Repeat("z", 1<<20),
	} {
		_, _, err := Detect(s)
		assert.Error(t, err, why)
	}
	_, err := TON.Check("kQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_ntm")
	assert.ErrorIs(t, err, errTestnet)
}

func FuzzCheck(f *testing.F) {
	for _, list := range valid {
		f.Add(list[0])
	}
	f.Fuzz(func(t *testing.T, s string) {
		fits := 0
		for format := range checks {
			if usual, err := format.Check(s); err == nil {
				fits++
				again, err := format.Check(usual)
				require.NoError(t, err)
				require.Equal(t, usual, again)
			}
		}
		require.LessOrEqual(t, fits, 1)
	})
}
