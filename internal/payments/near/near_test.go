package near

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments/provider"
)

func TestOnlyTheRealCoinCountsAsNative(t *testing.T) {
	for listed, want := range map[listedToken]bool{
		{AssetID: "nep141:hood.omft.near", Blockchain: "hood", Symbol: "HOOD", Decimals: new(18)}:                              true,
		{AssetID: "nep245:v2_1.omni.hot.tg:1117_", Blockchain: "ton", Symbol: "GRAM", Decimals: new(9)}:                        true,
		{AssetID: "1cs_v1:btc:native:coin", Blockchain: "btc", Symbol: "BTC(OMNI)", ContractAddress: "coin", Decimals: new(8)}: true,
		{AssetID: "nep141:other", Blockchain: "btc", Symbol: "BTC", ContractAddress: "coin", Decimals: new(8)}:                 false,
		{AssetID: "nep141:other", Blockchain: "sol", Symbol: "GRAM", Decimals: new(9)}:                                         false,
		{AssetID: "nep245:x:56", Blockchain: "bsc", Symbol: "BNB", Decimals: new(18)}:                                          true,
		{AssetID: "nep141:other", Blockchain: "hood", Symbol: "USDe", Decimals: new(18)}:                                       false,
		{AssetID: "nep141:other", Blockchain: "hood", Symbol: "ETH", Decimals: new(6)}:                                         false,
		{AssetID: "nep141:other", Blockchain: "", Symbol: "ETH", Decimals: new(18)}:                                            false,
	} {
		_, _, ok := listed.token()
		assert.Equal(t, want, ok, listed)
	}
}

func TestMinimum(t *testing.T) {
	for message, want := range map[string]string{
		"Amount is too low for bridge, try at least 150000":  "150000",
		"Amount is too low for bridge, try at least 150000.": "150000",
		"Amount is too low for bridge, try at least 1.5":     "<nil>",
		"Amount is too low": "<nil>",
	} {
		var e provider.Error
		explain(400, provider.Reason{Message: message}, &e)
		assert.Equal(t, provider.AmountTooLow, e.Code)
		assert.Equal(t, want, e.Minimum.String(), message)
	}
}

func FuzzNoReplyPassesUnsigned(f *testing.F) {
	f.Add(`{"signature":"ed25519:11","timestamp":"t","quoteRequest":{"dry":false,"referral":{}},"quote":{"depositMemo":""}}`)
	key, err := parseKey(publishedKey)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, raw string) {
		var reply quoteReply
		_ = json.Unmarshal([]byte(raw), &reply)
		require.False(t, verify([]byte(raw), reply, key))
	})
}
