package ingest

import "math"

// hourSums is a row of pool_hours, or a change to one.
type hourSums struct {
	swaps, blind, sold0, depth int64
	feeMin, feeMax             int64
	volume, paid, fees         [2]amount
	// candle is of the swaps that were added, and removed of those taken out.
	candle, removed       candle
	firstBlock, lastBlock int64

	table swapTable
	// recount is set when what cannot be subtracted must be read again from the raw rows.
	recount bool
}

func newHourSums(table swapTable) *hourSums {
	return &hourSums{table: table, feeMin: math.MaxInt64, firstBlock: math.MaxInt64, candle: noCandle, removed: noCandle}
}

// count adds a swap when sign is +1, and takes it out again when it is -1.
func (h *hourSums) count(s *swapRow, sign int64) {
	h.swaps += sign
	h.depth += sign * s.depth
	switch sign0, sign1 := s.amounts[0].Sign(), s.amounts[1].Sign(); {
	case sign0 == 0 && sign1 == 0:
		h.blind += sign
	case sign0 < 0 || sign1 > 0: // either amount alone may be zero
		h.sold0 += sign
	}
	for i := range s.amounts {
		size := s.amounts[i].magnitude()
		h.volume[i].add(size, sign)
		if s.amounts[i].Sign() < 0 {
			h.paid[i].add(size, sign)
			h.fees[i].add(size.millionths(s.fee), sign)
		}
	}
	h.feeMin, h.feeMax = min(h.feeMin, s.fee), max(h.feeMax, s.fee)
	h.firstBlock, h.lastBlock = min(h.firstBlock, s.block), max(h.lastBlock, s.block)
	if sign > 0 {
		h.candle.add(s.price, s.order())
	} else {
		h.removed.add(s.price, s.order())
		h.recount = true
	}
}

// candle is the same in whatever order its prices are added.
type candle struct {
	open, high, low, close float64
	openAt, closeAt        int64
}

var noCandle = candle{low: math.MaxFloat64, openAt: math.MaxInt64}

func (c *candle) add(price float64, at int64) {
	if price <= 0 {
		return
	}
	c.high, c.low = max(c.high, price), min(c.low, price)
	if at < c.openAt {
		c.open, c.openAt = price, at
	}
	if at >= c.closeAt {
		c.close, c.closeAt = price, at
	}
}

// withAgedOut completes the candle of an hour's raw rows where its first swaps
// have aged out. They live on in the stored candle, apart from an extreme that a
// removed swap had outdone.
func (c candle) withAgedOut(stored, removed candle) candle {
	if stored.openAt >= removed.openAt {
		return c
	}
	c.add(stored.open, stored.openAt)
	if stored.high != removed.high {
		c.high = max(c.high, stored.high)
	}
	if stored.low != removed.low {
		c.low = min(c.low, stored.low)
	}
	return c
}
