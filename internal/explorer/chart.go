package explorer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/store"
)

const hour = 3600

// period is how far back a chart goes, and how much one of its bars holds.
type period struct {
	hours, step uint64
	stepName    string
}

var (
	periodNames = []string{"24h", "7d", "30d"}
	periods     = map[string]period{"24h": {24, 1, "an hour"}, "7d": {7 * 24, 3, "3 hours"}, "30d": {30 * 24, 12, "12 hours"}}
)

// start is the time of the first bar, so that the last holds the head.
func (p period) start(head uint64) uint64 {
	step := p.step * hour
	end := head/step*step + step
	return end - min(end, p.hours*hour)
}

// bucket is the trading that one bar shows.
type bucket struct {
	time uint64
	store.Activity
}

// buckets begins at the first indexed hour, since nothing is known of those before.
func (p period) buckets(hours []store.Hour, head uint64) (all []bucket) {
	if len(hours) == 0 {
		return nil
	}
	step := p.step * hour
	first := hours[0].Time / step * step
	for t := first; t <= max(head, hours[len(hours)-1].Time); t += step {
		all = append(all, bucket{time: t})
	}
	for _, h := range hours {
		b := &all[(h.Time-first)/step]
		b.Swaps, b.UnpricedSwaps = b.Swaps+h.Swaps, b.UnpricedSwaps+h.UnpricedSwaps
		if h.VolumeUSD != nil {
			b.VolumeUSD = new(b.usd() + *h.VolumeUSD)
		}
	}
	return all
}

func (b bucket) swaps() float64 { return float64(b.Swaps) }

func (b bucket) usd() float64 {
	if b.VolumeUSD == nil {
		return 0
	}
	return *b.VolumeUSD
}

func (b bucket) unpriced() bool { return b.Swaps > 0 && b.VolumeUSD == nil }

// heights scales a figure of each bucket to at most 100, and leaves none too low to see.
func heights(buckets []bucket, figure func(bucket) float64) (scaled []float64, peak float64) {
	for _, b := range buckets {
		peak = max(peak, figure(b))
	}
	scaled = make([]float64, len(buckets))
	for i, b := range buckets {
		if figure(b) > 0 {
			scaled[i] = max(3, 100*figure(b)/peak)
		}
	}
	return scaled, peak
}

// sparkline is an SVG path of bars, one unit apart, in a box that is Bars wide and 100 high.
type sparkline struct {
	Bars int
	Path string
}

func newSparkline(buckets []bucket) sparkline {
	var path strings.Builder
	scaled, _ := heights(buckets, bucket.swaps)
	for x, height := range scaled {
		if height > 0 {
			fmt.Fprintf(&path, "M%d 100v-%.0fh.75V100z", x, height)
		}
	}
	return sparkline{max(1, len(buckets)), path.String()}
}

// charts are the volume and the swaps of a hook or a pool.
type charts struct {
	Periods        []choice
	Step, From, To string
	// Both are nil if there was no swap, and Volume if none was priced.
	Volume, Swaps *chart
	SomeUnpriced  bool
}

type chart struct {
	Title, Peak string
	Bars        []bar
}

// bar stands in a box 100 high. An unpriced one is a band of full height.
type bar struct {
	Top, Height, Tip string
	Unpriced         bool
}

// period is the one that the visitor chose, and the links to the others.
func (v *visit) period() (period, []choice, error) {
	name, err := report.Choose("period", v.query.Get("period"), periodNames, "7d")
	if err != nil {
		return period{}, nil, badRequest(err)
	}
	return periods[name], v.choices("period", name, periodNames...), nil
}

func (v *visit) charts(read func(since uint64) ([]store.Hour, error)) (charts, error) {
	p, choices, err := v.period()
	if err != nil {
		return charts{}, err
	}
	hours, err := read(p.start(v.status.HeadTime))
	c := newCharts(p.buckets(hours, v.status.HeadTime))
	c.Periods, c.Step, c.To = choices, p.stepName, minute(v.status.HeadTime)
	return c, err
}

func newCharts(buckets []bucket) charts {
	if !slices.ContainsFunc(buckets, func(b bucket) bool { return b.Swaps > 0 }) {
		return charts{}
	}
	swaps, mostSwaps := heights(buckets, bucket.swaps)
	volume, mostUSD := heights(buckets, bucket.usd)
	c := charts{
		From: minute(buckets[0].time), SomeUnpriced: slices.ContainsFunc(buckets, bucket.unpriced),
		Swaps: &chart{Title: "Swaps", Peak: report.Count(int64(mostSwaps))}, Volume: &chart{Title: "Volume", Peak: report.USD(&mostUSD)},
	}
	for i, b := range buckets {
		tip := minute(b.time) + " UTC: " + report.Plural(b.Swaps, "swap")
		if b.Swaps > 0 {
			tip += ", " + report.Volume(b.Activity)
		}
		c.Swaps.Bars = append(c.Swaps.Bars, newBar(swaps[i], tip, false))
		c.Volume.Bars = append(c.Volume.Bars, newBar(volume[i], tip, b.unpriced()))
	}
	if !slices.ContainsFunc(buckets, func(b bucket) bool { return b.VolumeUSD != nil }) {
		c.Volume = nil
	}
	return c
}

func newBar(height float64, tip string, unpriced bool) bar {
	if unpriced {
		height = 100
	}
	return bar{fmt.Sprintf("%.1f", 100-height), fmt.Sprintf("%.1f", height), tip, unpriced}
}
