package explorer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/store"
)

func TestChartsKeepUnpricedApartFromIdle(t *testing.T) {
	const day = 20_000 * 24 * hour
	p, head := periods["7d"], uint64(day+10*hour)
	assert.EqualValues(t, day+12*hour-7*24*hour, p.start(head))

	c := newCharts(p.buckets([]store.Hour{
		{Time: day + hour, Swaps: 3, VolumeUSD: new(150.0)},
		{Time: day + 2*hour, Swaps: 1, UnpricedSwaps: 1},
		{Time: day + 6*hour, Swaps: 2, UnpricedSwaps: 2},
		{Time: day + 10*hour, Swaps: 1, VolumeUSD: new(75.0)},
	}, head))
	require.NotNil(t, c.Volume)
	assert.Equal(t, []bar{
		{"0.0", "100.0", "Oct 4, 00:00 UTC: 4 swaps, $150+", false},
		{"100.0", "0.0", "Oct 4, 03:00 UTC: 0 swaps", false},
		{"0.0", "100.0", "Oct 4, 06:00 UTC: 2 swaps, unpriced", true},
		{"50.0", "50.0", "Oct 4, 09:00 UTC: 1 swap, $75.00", false},
	}, c.Volume.Bars)
}

func TestAmountsKeepSixDigitsThatCount(t *testing.T) {
	usdg := token{Token: store.Token{Decimals: 9}, Known: true}
	for raw, want := range map[string]string{
		"0": "0", "-1": "-0.000000001", "1234567": "0.00123456", "-1234567890": "-1.23456", "1000000100": "1", "1234567890123456": "1234567",
	} {
		assert.Equal(t, want, newAmount(raw, usdg).Rounded, raw)
	}
}

func TestAPriceChartsAxesMatchItsCandles(t *testing.T) {
	const day = 20_000 * 24 * hour
	c := newPriceChart("X", "$", []store.Candle{
		{Time: day + 20*hour, Open: 1, High: 1, Low: 1, Close: 1}, {Time: day + 22*hour, Open: 10, High: 100, Low: 10, Close: 100},
	}, periods["24h"], day+23*hour+5)
	assert.Equal(t, []string{"$100.00", "$10.000", "$1.0000"}, c.Levels)
	assert.Equal(t, []string{minute(day), minute(day + 12*hour), minute(day + 24*hour)}, c.Times)
	assert.Equal(t, "M20.5 96.0H22.5V4.0", c.Closes)
}
