package adapt

const (
	// MaxSpan is the widest range ever asked for, and the official endpoint's cap.
	MaxSpan = 10_000_000
	// firstSpan holds any local chain whole, and is the official endpoint's cap
	// for a filter with several topics.
	firstSpan = 100_000
	// fullPage leaves room for bursts under the usual cap of 10,000 logs.
	fullPage = 7_000
	// maxGrowth takes a sparse filter from firstSpan to MaxSpan in one step.
	maxGrowth = 128
	// enoughLogs in a narrow range say something about a wide one.
	enoughLogs = 50
)

// Density estimates how many blocks of one filter's logs fill a reply.
type Density struct {
	span     uint64
	aim      uint64 // the logs to aim for now
	most     uint64 // what aim recovers to
	growth   uint64 // the most by which one answer may multiply span
	measured bool
}

// NewDensity starts with no knowledge of the filter.
func NewDensity() *Density {
	return &Density{span: firstSpan, aim: fullPage, most: fullPage, growth: maxGrowth}
}

// Span is how many blocks to ask for now.
func (d *Density) Span() uint64 { return d.span }

// Served records that a range of blocks held so many logs.
func (d *Density) Served(blocks uint64, logs int) {
	estimate := min(max(blocks*d.aim/uint64(max(logs, 1)), 1), MaxSpan)
	if blocks*4 < d.span {
		// Polls of the head are this narrow, and must not upset a backfill's estimate.
		if logs > 0 && uint64(logs) >= d.aim/4 || !d.measured && logs >= enoughLogs {
			d.span, d.measured = min(d.span, estimate), true
		}
		return
	}
	d.span, d.measured = min(estimate, max(d.span, blocks*d.growth)), true
	d.growth = min(d.growth*2, maxGrowth)
	d.aim = min(d.aim+d.aim/32+1, d.most)
}

// Overflowed records that a range of blocks held too many logs. The endpoint's
// stated cap on logs and the span that it suggests are zero if it gave none.
func (d *Density) Overflowed(blocks, stated, suggested uint64) {
	if stated != 0 {
		d.most = min(max(stated*7/10, 1), fullPage)
		d.aim = min(d.aim, d.most)
	}
	if blocks > d.span {
		return // sent before the last refusal was known
	}
	if stated == 0 && d.measured {
		d.aim = max(d.aim/2, 1) // the cap is unknown, and may be below the aim
	}
	d.span, d.growth = Shrink(blocks), 2
	if suggested != 0 && suggested < blocks {
		d.span = max(suggested*3/4, 1)
	}
}
