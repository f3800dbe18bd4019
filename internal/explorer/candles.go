package explorer

import (
	"fmt"
	"math"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/store"
)

// priceChart is candles in a box that is Slots wide and 100 high.
type priceChart struct {
	Title, Last, High, Low string
	Slots                  int
	Candles                []candle
	// Closes is a path that joins the candles across the times without a swap.
	Closes string
	// Levels are the prices at the top, the middle and the bottom, and Times those at the left, the middle and the right.
	Levels, Times []string
}

// candle has a wick from High to Low and a body, measured from the top of the box.
type candle struct {
	Slot                        int
	High, Low, Top, Height, Tip string
	Falls                       bool
}

// newPriceChart draws hourly candles on the period's steps, or returns nil for none.
// Its scale is logarithmic, since a new coin's price moves by multiples.
func newPriceChart(title, unit string, hours []store.Candle, p period, head uint64) *priceChart {
	step := p.step * hour
	joined := store.Join(hours, step)
	if len(joined) == 0 {
		return nil
	}
	first, last := joined[0], joined[len(joined)-1]
	low, high := first.Low, first.High
	for _, c := range joined {
		low, high = min(low, c.Low), max(high, c.High)
	}
	const minSpan, minBody, minSlots = 0.01, 1.5, 24
	middle, span := (math.Log(high)+math.Log(low))/2, max(math.Log(high/low), minSpan)
	y := func(price float64) float64 { return 50 - 92*(math.Log(price)-middle)/span }
	spell := func(price float64) string { return unit + report.Price(price) }

	slots := int((max(head, last.Time)-first.Time)/step) + 1
	chart := &priceChart{Title: title, Last: spell(last.Close), High: spell(high), Low: spell(low), Slots: max(slots, minSlots)}
	chart.Levels = []string{spell(math.Exp(middle + span/2)), spell(math.Exp(middle)), spell(math.Exp(middle - span/2))}
	left, width := first.Time-uint64(chart.Slots-slots)*step, uint64(chart.Slots)*step
	chart.Times = []string{minute(left), minute(left + width/2), minute(left + width)}
	for _, c := range joined {
		slot := int((c.Time - left) / step)
		if c == first {
			chart.Closes = fmt.Sprintf("M%d.5 %.1f", slot, y(c.Close))
		} else {
			chart.Closes += fmt.Sprintf("H%d.5V%.1f", slot, y(c.Close))
		}
		chart.Candles = append(chart.Candles, candle{
			Slot: slot, Falls: c.Close < c.Open,
			High: fmt.Sprintf("%.1f", y(c.High)), Low: fmt.Sprintf("%.1f", y(c.Low)),
			Top: fmt.Sprintf("%.1f", y(max(c.Open, c.Close))), Height: fmt.Sprintf("%.1f", max(minBody, math.Abs(y(c.Open)-y(c.Close)))),
			Tip: fmt.Sprintf("%s UTC: open %s, high %s, low %s, close %s", minute(c.Time), spell(c.Open), spell(c.High), spell(c.Low), spell(c.Close)),
		})
	}
	return chart
}

// prices is a price chart with the choice of its period.
type prices struct {
	Periods []choice
	Step    string
	Chart   *priceChart
}

func (v *visit) prices(title, unit string, read func(since uint64) ([]store.Candle, error)) (prices, error) {
	p, choices, err := v.period()
	if err != nil {
		return prices{}, err
	}
	hours, err := read(p.start(v.status.HeadTime))
	return prices{choices, p.stepName, newPriceChart(title, unit, hours, p, v.status.HeadTime)}, err
}

// poolPrices quotes the lesser-known token of a pool in the other, as traders do.
func (v *visit) poolPrices(pool poolRow) (prices, error) {
	base, quote, inverse := pool.Token0, pool.Token1, false
	if v.moneyness(base) > v.moneyness(quote) {
		base, quote, inverse = quote, base, true
	}
	return v.prices(base.Label()+" in "+quote.Label(), "", func(since uint64) ([]store.Candle, error) {
		candles, err := v.index.PoolCandles(v.ctx(), pool.ID(), since)
		for i := 0; inverse && i < len(candles); i++ {
			candles[i] = candles[i].Inverse()
		}
		return candles, err
	})
}

// moneyness orders USDG, ETH, Stock Tokens and the rest by how readily prices are given in them.
func (v *visit) moneyness(t token) int {
	switch {
	case t.Address == v.profile.Contracts.USDG.Address:
		return 3
	case t.IsStock:
		return 1
	case t.Genuine:
		return 2
	}
	return 0
}
